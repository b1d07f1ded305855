//! The `[commands]` section of `config.ini`.

use std::collections::HashSet;

use devkit_proto::files::v1::Command;
use devkit_workspace::Config;

use crate::error::Error;

const SECTION: &str = "commands";

pub(super) fn names(config: &Config) -> Result<Vec<&str>, Error> {
    config.check_readable()?;
    let mut seen = HashSet::new();
    Ok(items(config.get(SECTION, "list"))
        .filter(|name| seen.insert(*name))
        .collect())
}

pub(super) fn describe(config: &Config, name: &str) -> Command {
    Command {
        name: name.to_owned(),
        arguments: items(setting(config, name, "arguments"))
            .map(str::to_owned)
            .collect(),
        description: setting(config, name, "description")
            .filter(|text| !text.is_empty())
            .map(str::to_owned),
    }
}

/// The program to run for a call, and all of its arguments.
pub(super) fn invocation(
    config: &Config,
    name: &str,
    given: Vec<String>,
) -> Result<(String, Vec<String>), Error> {
    let names = names(config)?;
    if !names.contains(&name) {
        let advice = match names[..] {
            [] => "none is configured, so ask the user to add one under [commands] in \
                   .nixdevkit/config.ini"
                .to_owned(),
            [first, ..] if first.starts_with(['"', '\'']) => "values in .nixdevkit/config.ini are \
                                                              literal, so ask the user to take \
                                                              the quotes off list"
                .to_owned(),
            _ => format!("use one of: {}", names.join(", ")),
        };
        return Err(Error::UnknownCommand {
            name: name.to_owned(),
            advice,
        });
    }
    let wanted = describe(config, name).arguments;
    if wanted.len() != given.len() {
        let wanted = match wanted.len() {
            0 => "no arguments".to_owned(),
            count => format!(
                "{count} argument{} ({})",
                if count == 1 { "" } else { "s" },
                wanted.join(", ")
            ),
        };
        return Err(Error::ArgumentCount {
            name: name.to_owned(),
            wanted,
            given: given.len(),
        });
    }
    if given.iter().any(|argument| argument.contains('\0')) {
        return Err(Error::Argument(
            "an argument holds a NUL, which no program can be given; leave it out",
        ));
    }
    let broken = |cause| Error::CommandLine {
        name: name.to_owned(),
        cause,
    };
    let mut words = split(setting(config, name, "cmdline").unwrap_or_default())
        .ok_or_else(|| broken("has an unclosed quote"))?
        .into_iter();
    Ok((
        words.next().ok_or_else(|| broken("is missing or empty"))?,
        words.chain(given).collect(),
    ))
}

/// `shell_words` would take `#` for a comment, so meanwhile a NUL, which no text file holds, stands
/// in for it.
fn split(line: &str) -> Option<Vec<String>> {
    Some(
        shell_words::split(&line.replace('#', "\0"))
            .ok()?
            .iter()
            .map(|word| word.replace('\0', "#"))
            .collect(),
    )
}

fn setting<'a>(config: &'a Config, name: &str, key: &str) -> Option<&'a str> {
    config.get(SECTION, &format!("{name}_{key}"))
}

fn items(list: Option<&str>) -> impl Iterator<Item = &str> {
    list.unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}
