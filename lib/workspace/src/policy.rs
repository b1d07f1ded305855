//! Which paths are hidden, which are secret, and which are protected, going by their names.

mod globs;
mod names;

use std::os::unix::ffi::OsStrExt;

use anyhow::{anyhow, ensure};
use devkit_text::Pattern;
use regex::bytes::Regex;

pub(crate) use self::globs::MAX_GLOB_BYTES;
use self::globs::{Globs, split_list};
pub(crate) use self::names::{is_client_folder, is_git, is_template};
use crate::error::clipped;
use crate::journal::{OWN_FOLDER, is_temporary};
use crate::relative::RelPath;
use crate::settings::Settings;

const MAX_IGNORE_BYTES: usize = 64 << 10;

/// The built-in names, and the flags that add to them or lift them.
#[derive(Debug)]
pub(crate) struct Policy {
    ignore: Option<Regex>,
    protect: Globs,
    allow_write: Globs,
    allow_secrets: Globs,
}

impl Policy {
    pub(crate) fn new(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self {
            ignore: settings
                .ignore
                .as_deref()
                .filter(|regex| !regex.is_empty())
                .map(parse_ignore)
                .transpose()?,
            protect: Globs::new("--protect", &settings.protect)?,
            allow_write: Globs::new("--allow-write", &settings.allow_write)?,
            allow_secrets: Globs::new("--allow-secrets", &settings.allow_secrets)?,
        })
    }

    /// Whether an entry is hidden, given that its folder is not.
    pub(crate) fn hides_entry(&self, path: &RelPath) -> bool {
        let name = path.name();
        names::is_named(name.as_bytes(), OWN_FOLDER)
            || is_temporary(name)
            || self
                .ignore
                .as_ref()
                .is_some_and(|regex| regex.is_match(path.as_bytes()))
    }

    pub(crate) fn hides(&self, path: &RelPath) -> bool {
        path.lineage().any(|path| self.hides_entry(&path))
    }

    pub(crate) fn protects(&self, path: &RelPath) -> bool {
        (names::is_protected(path) || self.protect.cover(path)) && !self.allows_write(path)
    }

    pub(crate) fn allows_write(&self, path: &RelPath) -> bool {
        self.allow_write.cover(path)
    }

    /// Whether a file with this path is secret.
    pub(crate) fn is_secret(&self, path: &RelPath) -> bool {
        names::is_secret(path) && !self.allows_secret(path)
    }

    pub(crate) fn allows_secret(&self, path: &RelPath) -> bool {
        self.allow_secrets.cover(path)
    }
}

fn parse_ignore(regex: &str) -> anyhow::Result<Regex> {
    ensure!(
        regex.len() <= MAX_IGNORE_BYTES,
        "--ignore is longer than {MAX_IGNORE_BYTES} bytes; shorten it"
    );
    let items: Vec<_> = split_list(regex).map(str::trim).collect();
    ensure!(
        items.len() == 1,
        "--ignore is one regex, so a list with commas would hide nothing; write '{}', or \\, for \
         a comma in a name",
        clipped(
            &items
                .into_iter()
                .filter(|item| !item.is_empty())
                .collect::<Vec<_>>()
                .join("|")
        )
    );
    // The error's last line is the cause, and the rest repeats the regex.
    let cause = |error: regex::Error| {
        error
            .to_string()
            .lines()
            .last()
            .unwrap_or_default()
            .replace("error: ", "")
    };
    // A name may hold a line break, which must not keep it from being hidden.
    Regex::new(Pattern::regex(&format!("(?s){regex}")).as_str()).map_err(|error| {
        anyhow!(
            "--ignore {} is not a usable regex: {}",
            clipped(regex),
            cause(error)
        )
    })
}
