//! A command that begins while an earlier one runs.
//!
//! Its index may show a file in the middle of the earlier command's work. If that command ends
//! first, its change starts from a version before this index. Taking such a change out of the file
//! would not lead back to the index but past it, and the earlier work would be recorded backwards.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::index::{Content, Index};
use crate::disk::Stamp;
use crate::journal::{COMMAND_TOOL, Journal, Position, Record, Rewrite, Step};
use crate::relative::RelPath;

/// The files that running commands had changed when a later one began, each with the stamp and the
/// mode that it had before.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct EarlierVersions(HashSet<(RelPath, Stamp, u32)>);

impl EarlierVersions {
    /// From where the `running` commands began, and the index of the `later` one.
    pub(super) fn new(
        journal: Journal<'_>,
        running: Vec<(Position, Index)>,
        later: &Index,
    ) -> Self {
        let mut versions = HashSet::new();
        for (position, index) in running {
            let Ok(records) = journal.records_since(position) else {
                continue;
            };
            // Such a file differs whether or not the command has touched it.
            let steps = records.iter().flat_map(|stored| &stored.record.steps);
            let by_others: HashSet<_> = steps.map(Step::path).collect();
            for (path, old) in index.0 {
                if let (Content::File(stamp), Some(new)) = (&old.content, later.0.get(&path))
                    && (&old.content, old.mode) != (&new.content, new.mode)
                    && !by_others.contains(&path)
                {
                    versions.insert((path, *stamp, old.mode));
                }
            }
        }
        Self(versions)
    }

    /// Whether a record's rewrite holds work from before the later command began.
    pub(super) fn began_earlier(&self, record: &Record, rewrite: &Rewrite) -> bool {
        let version = (rewrite.path.clone(), rewrite.old, rewrite.old_mode);
        record.tool == COMMAND_TOOL && self.0.contains(&version)
    }
}
