use std::ffi::OsStr;

use anyhow::{anyhow, ensure};
use globset::{GlobBuilder, GlobSet};
use regex::bytes::Regex;

use super::{MAX_GLOB_BYTES, RelPath};
use crate::error::clipped;
use crate::journal::{OWN_FOLDER, is_temporary};
use crate::settings::{MARKDOWN_SETTINGS_FILE, Settings};

const MAX_IGNORE_BYTES: usize = 64 << 10;

/// Which paths are hidden, and which are protected.
#[derive(Debug)]
pub(crate) struct Policy {
    ignore: Option<Regex>,
    allow_write: GlobSet,
}

impl Policy {
    pub(crate) fn new(settings: &Settings) -> anyhow::Result<Self> {
        let ignore = settings.ignore.as_deref().filter(|regex| !regex.is_empty()).map(parse_ignore).transpose()?;
        let mut allow_write = GlobSet::builder();
        for glob in settings.allow_write.iter().flat_map(|list| split_list(list)) {
            let glob = glob.trim().trim_start_matches("./").trim_matches('/');
            ensure!(glob.len() <= MAX_GLOB_BYTES, "--allow-write: a glob is longer than {MAX_GLOB_BYTES} bytes");
            let built = GlobBuilder::new(glob).literal_separator(true).build();
            allow_write.add(built.map_err(|error| anyhow!("--allow-write {}: {}", clipped(glob), error.kind()))?);
        }
        let allow_write = allow_write.build().map_err(|it| anyhow!("--allow-write: {}", clipped(&it.to_string())))?;
        Ok(Self { ignore, allow_write })
    }

    /// Whether an entry is hidden, given that its folder is not.
    pub(crate) fn hides_entry(&self, path: &RelPath) -> bool {
        let name = path.name();
        is_named(name, OWN_FOLDER)
            || is_temporary(name)
            || self.ignore.as_ref().is_some_and(|regex| regex.is_match(path.as_bytes()))
    }

    pub(crate) fn hides(&self, path: &RelPath) -> bool {
        path.lineage().any(|path| self.hides_entry(&path))
    }

    /// `--allow-write` lifts the protection of what it matches, and of all below that.
    pub(crate) fn protects(&self, path: &RelPath) -> bool {
        path.as_path().iter().any(|name| is_git(name) || is_named(name, MARKDOWN_SETTINGS_FILE))
            && !path.lineage().any(|path| self.allow_write.is_match(path.as_path()))
    }
}

pub(crate) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// A file system that ignores case also takes the Kelvin sign for `k`, and the long `ſ` for `s`.
fn is_named(name: &OsStr, lower_case: &str) -> bool {
    let folded = |name: &str| name.replace('\u{212A}', "k").replace('ſ', "s").eq_ignore_ascii_case(lower_case);
    name.eq_ignore_ascii_case(lower_case) || (!name.is_ascii() && name.to_str().is_some_and(folded))
}

fn parse_ignore(regex: &str) -> anyhow::Result<Regex> {
    ensure!(regex.len() <= MAX_IGNORE_BYTES, "--ignore is longer than {MAX_IGNORE_BYTES} bytes; shorten it");
    // The error's last line is the cause, and the rest repeats the regex.
    let cause = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    Regex::new(regex).map_err(|error| anyhow!("--ignore {} is not a usable regex: {}", clipped(regex), cause(error)))
}

/// Splits at the commas that are not inside a glob's braces.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    })
}
