use std::ffi::OsStr;

use anyhow::Context;
use globset::{GlobBuilder, GlobSet};
use regex::bytes::Regex;

use super::RelPath;
use crate::journal::{OWN_FOLDER, is_temporary};
use crate::settings::{MARKDOWN_SETTINGS_FILE, Settings};

/// Which paths are hidden, and which are protected.
#[derive(Debug)]
pub(crate) struct Policy {
    ignore: Option<Regex>,
    allow_write: GlobSet,
}

impl Policy {
    pub(crate) fn new(settings: &Settings) -> anyhow::Result<Self> {
        let ignore = settings.ignore.as_deref().filter(|regex| !regex.is_empty()).map(Regex::new);
        let mut allow_write = GlobSet::builder();
        for glob in settings.allow_write.iter().flat_map(|list| split_list(list)) {
            let glob = glob.trim().trim_start_matches("./").trim_matches('/');
            allow_write.add(GlobBuilder::new(glob).literal_separator(true).build().context("--allow-write")?);
        }
        Ok(Self { ignore: ignore.transpose().context("--ignore")?, allow_write: allow_write.build()? })
    }

    /// Whether an entry is hidden, given that its folder is not.
    pub(crate) fn hides_entry(&self, path: &RelPath) -> bool {
        let name = path.name();
        name.eq_ignore_ascii_case(OWN_FOLDER)
            || is_temporary(name)
            || self.ignore.as_ref().is_some_and(|regex| regex.is_match(path.as_bytes()))
    }

    pub(crate) fn hides(&self, path: &RelPath) -> bool {
        path.lineage().any(|path| self.hides_entry(&path))
    }

    /// `--allow-write` lifts the protection of what it matches, and of all below that.
    pub(crate) fn protects(&self, path: &RelPath) -> bool {
        path.as_path().iter().any(|name| is_git(name) || name.eq_ignore_ascii_case(MARKDOWN_SETTINGS_FILE))
            && !path.lineage().any(|path| self.allow_write.is_match(path.as_path()))
    }
}

pub(crate) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

/// Splits at the commas that are not inside a glob's braces.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    })
}
