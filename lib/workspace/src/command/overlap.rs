//! A command that begins while an earlier one runs.
//!
//! Its index may show a file in the middle of the earlier command's work. If that command ends
//! first, its change runs from before this index to after it, so taking that change out of the file
//! does not lead back to this index. Such a file is compared with the earlier command's index.

use std::io;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::index::{Content, Index};
use crate::journal::{Journal, Position};

/// A chain of commands that each overlap the next passes on the starts of this many.
const MAX_STARTS: usize = 128;

/// Where an earlier command began, as far as that differs from where a later one did.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EarlierStart {
    position: Position,
    files: Index,
}

/// What a running command may compare files with.
pub(super) struct Starts {
    pub(super) inherited: Vec<EarlierStart>,
    pub(super) position: Position,
    pub(super) index: Index,
}

impl Starts {
    /// All that name copies which the command may need.
    pub(super) fn indexes(&self) -> impl Iterator<Item = &Index> {
        let inherited = self.inherited.iter().map(|start| &start.files);
        inherited.chain([&self.index])
    }
}

/// The starts that a command with this `index` needs to know of, the oldest first. The `running`
/// commands come in that order too.
pub(super) fn earlier_starts(running: Vec<Starts>, index: &Index) -> Vec<EarlierStart> {
    let mut starts: Vec<EarlierStart> = Vec::new();
    for command in running {
        let own = EarlierStart {
            position: command.position,
            files: command.index,
        };
        for mut start in command.inherited.into_iter().chain([own]) {
            start.files.0.retain(|path, entry| {
                let now = index.0.get(path).map(|entry| &entry.content);
                let is_known = |known: &EarlierStart| {
                    known.position == start.position && known.files.0.get(path) == Some(entry)
                };
                matches!(entry.content, Content::File(_))
                    && now != Some(&entry.content)
                    && !starts.iter().any(is_known)
            });
            if !start.files.0.is_empty() {
                starts.push(start);
            }
        }
    }
    starts.split_off(starts.len().saturating_sub(MAX_STARTS))
}

impl EarlierStart {
    pub(super) fn baseline(&self, journal: Journal<'_>) -> io::Result<Baseline> {
        let records = journal.records_since(self.position)?;
        Ok(Baseline::new(self.files.clone(), records, Vec::new()))
    }
}
