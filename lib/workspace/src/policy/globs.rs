//! The lists of globs that flags take.

use anyhow::{anyhow, ensure};
use globset::{GlobBuilder, GlobSet};

use crate::error::clipped;
use crate::relative::RelPath;

pub(crate) const MAX_GLOB_BYTES: usize = 4096;

/// Root-relative globs, each of which stands for what it matches and for all below that.
#[derive(Debug)]
pub(super) struct Globs(GlobSet);

impl Globs {
    /// Reads the comma-separated `lists` that a `flag` was given.
    pub(super) fn new(flag: &str, lists: &[String]) -> anyhow::Result<Self> {
        let mut set = GlobSet::builder();
        for glob in lists.iter().flat_map(|list| split_list(list)) {
            let glob = glob.trim().trim_start_matches("./").trim_matches('/');
            ensure!(
                glob.len() <= MAX_GLOB_BYTES,
                "{flag}: a glob is longer than {MAX_GLOB_BYTES} bytes"
            );
            let built = GlobBuilder::new(glob).literal_separator(true).build();
            set.add(built.map_err(|error| anyhow!("{flag} {}: {}", clipped(glob), error.kind()))?);
        }
        set.build()
            .map(Self)
            .map_err(|error| anyhow!("{flag}: {}", clipped(&error.to_string())))
    }

    pub(super) fn cover(&self, path: &RelPath) -> bool {
        !self.0.is_empty() && path.lineage().any(|path| self.0.is_match(path.as_path()))
    }
}

/// Splits at the commas that are neither escaped nor inside braces or brackets, in a glob or in a
/// regex.
pub(super) fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let mut braces = 0_u32;
    let mut is_in_brackets = false;
    let mut is_escaped = false;
    list.split(move |character| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            ']' => is_in_brackets = false,
            _ if is_in_brackets => {}
            '[' => is_in_brackets = true,
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            ',' => return braces == 0,
            _ => {}
        }
        false
    })
}
