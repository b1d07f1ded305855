//! What the root would hold if the command had done nothing: the index, and what tools and other
//! commands have put in the history meanwhile.

use std::collections::HashMap;

use super::index::{Content, Index};
use crate::disk::{Disk, Stamp};
use crate::journal::{COMMAND_TOOL, Replaced, Rewrite, Step, Stored};
use crate::relative::RelPath;

pub(super) struct Baseline {
    pub(super) index: Index,
    records: Vec<Stored>,
    /// For each file of the index, the records and steps that have rewritten it, in order.
    rewrites: HashMap<RelPath, Vec<(usize, usize)>>,
    /// The entries that others have added, of which there is no copy. A file has the stamp that
    /// they left it with.
    added: HashMap<RelPath, Option<Stamp>>,
    /// The folders that others have made. It is a map so that its keys move as the others' do.
    folders: HashMap<RelPath, ()>,
}

/// Who has added an entry that is not in the index.
pub(super) enum Creator {
    Command,
    /// Somebody else, who left it with this stamp if that is known.
    Other(Option<Stamp>),
}

impl Baseline {
    pub(super) fn new(index: Index, records: Vec<Stored>) -> Self {
        let mut baseline = Self {
            index,
            records: Vec::new(),
            rewrites: HashMap::new(),
            added: HashMap::new(),
            folders: HashMap::new(),
        };
        for (record, stored) in records.iter().enumerate() {
            for (index, step) in stored.record.steps.iter().enumerate() {
                baseline.take(step, (record, index));
            }
        }
        Self {
            records,
            ..baseline
        }
    }

    /// The numbers of the changes that other commands have been given.
    pub(super) fn changes_of_commands(&self) -> Vec<u64> {
        let records = self.records.iter();
        let of_commands = records.filter(|stored| stored.record.tool == COMMAND_TOOL);
        of_commands.filter_map(Stored::number).collect()
    }

    pub(super) fn creator_of(&self, path: &RelPath) -> Creator {
        if self.folders.contains_key(path) {
            return Creator::Other(None);
        }
        let added = path.lineage().find_map(|place| self.added.get(&place));
        added.map_or(Creator::Command, |stamp| Creator::Other(*stamp))
    }

    pub(super) fn is_rewritten(&self, path: &RelPath) -> bool {
        self.rewrites.contains_key(path)
    }

    /// A file's bytes and mode without the others' rewrites. One stays in if the command has
    /// changed its lines too, and is then undone with the command's change.
    pub(super) fn without_rewrites(
        &self,
        disk: &Disk,
        path: &RelPath,
        mut bytes: Vec<u8>,
        mut mode: u32,
    ) -> (Vec<u8>, u32) {
        for &(record, index) in self.rewrites.get(path).into_iter().flatten().rev() {
            let stored = &self.records[record];
            let (Step::Replace(rewrite), Ok(replaced)) =
                (&stored.record.steps[index], stored.replaced(disk, index))
            else {
                continue;
            };
            let earlier = match &replaced {
                _ if Stamp::of(&bytes) == rewrite.new => replaced.old_bytes(&bytes, rewrite.old),
                Replaced::Lines(delta) => delta.revert_by_context(&bytes),
                Replaced::Whole(_) => None,
            };
            bytes = earlier.unwrap_or(bytes);
            if mode == rewrite.new_mode {
                mode = rewrite.old_mode;
            }
        }
        (bytes, mode)
    }

    fn take(&mut self, step: &Step, place: (usize, usize)) {
        match step {
            Step::MakeFolder { path } => _ = self.folders.insert(path.clone(), ()),
            Step::SetMode { path, new_mode, .. } => {
                if let Some(folder) = self.index.0.get_mut(path) {
                    folder.mode = *new_mode;
                }
            }
            Step::Create { path, new, .. } => self.add(path, Some(*new)),
            Step::MakeLink { path, .. } | Step::Restore { path, .. } => self.add(path, None),
            Step::Replace(Rewrite { path, new, .. }) => match self.added.get_mut(path) {
                Some(stamp) => *stamp = stamp.map(|_| *new),
                None => self.rewrites.entry(path.clone()).or_default().push(place),
            },
            Step::Remove { path, .. } => self.relocate(path, None),
            Step::Move { from, path, .. } => {
                // It comes from where walks do not look, or the command has made it.
                if !self.index.0.contains_key(from) && !self.added.contains_key(from) {
                    self.add(path, None);
                }
                self.relocate(from, Some(path));
            }
        }
    }

    fn add(&mut self, path: &RelPath, stamp: Option<Stamp>) {
        self.relocate(path, None);
        self.added.insert(path.clone(), stamp);
    }

    /// Moves what is known of an entry and of all below it, or else forgets that.
    fn relocate(&mut self, from: &RelPath, to: Option<&RelPath>) {
        let is_folder = self.folders.contains_key(from)
            || self
                .index
                .0
                .get(from)
                .is_some_and(|entry| entry.content == Content::Folder);
        move_keys(&mut self.index.0, from, to, is_folder);
        move_keys(&mut self.rewrites, from, to, is_folder);
        move_keys(&mut self.added, from, to, is_folder);
        move_keys(&mut self.folders, from, to, is_folder);
    }
}

/// Only for a folder are all keys looked at.
fn move_keys<T>(
    map: &mut HashMap<RelPath, T>,
    from: &RelPath,
    to: Option<&RelPath>,
    is_folder: bool,
) {
    let moved: Vec<_> = if is_folder {
        map.extract_if(|path, _| path.below(from).is_some())
            .collect()
    } else {
        map.remove_entry(from).into_iter().collect()
    };
    let rekeyed = |(path, value): (RelPath, T)| Some((to?.join(path.below(from)?), value));
    map.extend(moved.into_iter().filter_map(rekeyed));
}
