//! A command that begins while an earlier one runs.
//!
//! Its index may show a file in the middle of the earlier command's work. If that command ends
//! first, its change starts from a version before this index. Taking such a change out of the file
//! would not lead back to the index but past it, and the earlier work would be recorded backwards.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::index::{Content, Entry, Index};
use crate::disk::Stamp;
use crate::journal::{COMMAND_TOOL, Record, Rewrite};
use crate::relative::RelPath;

/// The files that running commands had changed when a later one began, each with the stamp and the
/// mode that it had before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct EarlierVersions(HashSet<(RelPath, Stamp, u32)>);

impl EarlierVersions {
    /// From the entries that the running commands began with, and the index of the `later` one.
    pub(super) fn new(entries: impl Iterator<Item = (RelPath, Entry)>, later: &Index) -> Self {
        let changed = entries.filter_map(|(path, old)| {
            let Content::File(stamp) = old.content else {
                return None;
            };
            let new = later.0.get(&path)?;
            ((&old.content, old.mode) != (&new.content, new.mode))
                .then_some((path, stamp, old.mode))
        });
        Self(changed.collect())
    }

    /// Whether an earlier command began with this version of a file.
    pub(super) fn has(&self, path: &RelPath, stamp: Stamp, mode: u32) -> bool {
        self.0.contains(&(path.clone(), stamp, mode))
    }

    /// Whether a record's rewrite holds work from before the later command began.
    pub(super) fn began_earlier(&self, record: &Record, rewrite: &Rewrite) -> bool {
        record.tool == COMMAND_TOOL && self.has(&rewrite.path, rewrite.old, rewrite.old_mode)
    }
}
