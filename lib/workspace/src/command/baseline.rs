//! What the root would hold if the command had done nothing: the index, and what tools and other
//! commands have put in the history meanwhile.

use std::collections::HashMap;

use super::index::{Content, Entry, Index};
use super::overlap::EarlierVersions;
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
    /// The files of the index that others have removed.
    removed: Vec<RemovedFile>,
    earlier_versions: EarlierVersions,
}

struct RemovedFile {
    path: RelPath,
    indexed: Stamp,
    /// Its place in the history.
    saved: RelPath,
}

/// Who has added an entry that is not in the index.
pub(super) enum Creator {
    Command,
    /// Somebody else, who left it with this stamp if that is known.
    Other(Option<Stamp>),
}

/// A file without the rewrites of others.
pub(super) enum Remainder {
    /// It is as an earlier command left it, whose change covers the time since the index.
    AlreadyRecorded,
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
}

impl Baseline {
    pub(super) fn new(
        index: Index,
        records: Vec<Stored>,
        earlier_versions: EarlierVersions,
    ) -> Self {
        let mut baseline = Self {
            index,
            records: Vec::new(),
            rewrites: HashMap::new(),
            added: HashMap::new(),
            folders: HashMap::new(),
            removed: Vec::new(),
            earlier_versions,
        };
        for (record, stored) in records.iter().enumerate() {
            for (index, step) in stored.record.steps.iter().enumerate() {
                if let (Step::Remove { .. }, Some((path, saved))) =
                    (step, step.ends(&stored.folder, index))
                {
                    baseline.note_removal(path, &saved);
                }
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

    /// The command's work that no step can hold: what others had added and it has removed, of which
    /// there is no copy, and what it had changed when others removed it.
    pub(super) fn lost_to_others(&self, disk: &Disk) -> impl Iterator<Item = &RelPath> {
        let is_gone = move |path: &&RelPath| matches!(disk.stat(path), Ok(None));
        let differs = move |file: &&RemovedFile| {
            let Ok((saved, found)) = disk.open(&file.saved) else {
                return false;
            };
            Stamp::of_stream(saved).is_ok_and(|stamp| {
                stamp != file.indexed && !self.earlier_versions.has(&file.path, stamp, found.mode)
            })
        };
        let changed = self.removed.iter().filter(differs).map(|file| &file.path);
        self.added.keys().filter(is_gone).chain(changed)
    }

    /// The entries of the index, where they are now, that no others have rewritten.
    pub(super) fn into_unrewritten(self) -> impl Iterator<Item = (RelPath, Entry)> {
        let entries = self.index.0.into_iter();
        entries.filter(move |(path, _)| !self.rewrites.contains_key(path))
    }

    pub(super) fn is_rewritten(&self, path: &RelPath) -> bool {
        self.rewrites.contains_key(path)
    }

    /// Takes the others' rewrites out of a file. One stays in if it began before the index or the
    /// command has changed its lines too, and is then undone with the command's change.
    pub(super) fn without_rewrites(
        &self,
        disk: &Disk,
        path: &RelPath,
        mut bytes: Vec<u8>,
        mut mode: u32,
    ) -> Remainder {
        let places = self.rewrites.get(path).map_or(&[][..], Vec::as_slice);
        let mut has_kept_one = false;
        for (count, &(record, index)) in places.iter().enumerate().rev() {
            let stored = &self.records[record];
            let Step::Replace(rewrite) = &stored.record.steps[index] else {
                continue;
            };
            if self.earlier_versions.began_earlier(&stored.record, rewrite) {
                // Only the first ends in what was on disk: the later have had rewrites taken out.
                let is_exact = count == 0 && !has_kept_one;
                if is_exact && (Stamp::of(&bytes), mode) == (rewrite.new, rewrite.new_mode) {
                    return Remainder::AlreadyRecorded;
                }
                has_kept_one = true;
            } else if let Ok(replaced) = stored.replaced(disk, index) {
                bytes = bytes_before(rewrite, &replaced, &bytes).unwrap_or(bytes);
                if mode == rewrite.new_mode {
                    mode = rewrite.old_mode;
                }
            }
        }
        Remainder::File { bytes, mode }
    }

    fn take(&mut self, step: &Step, place: (usize, usize)) {
        match step {
            Step::MakeFolder { path } => _ = self.folders.insert(path.clone(), ()),
            Step::SetMode { path, new_mode, .. } => {
                if let Some(folder) = self.index.0.get_mut(path) {
                    folder.mode = *new_mode;
                }
            }
            // An earlier command had made it when this one began, so there is a copy.
            Step::Create { path, new, .. } if self.has_copy(path, *new) => {}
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

    fn note_removal(&mut self, top: &RelPath, saved: &RelPath) {
        let entries: Vec<_> = match self.index.0.get_key_value(top) {
            Some((_, entry)) if entry.content == Content::Folder => self.index.0.iter().collect(),
            file => file.into_iter().collect(),
        };
        for (path, entry) in entries {
            if let (&Content::File(indexed), Some(rest)) = (&entry.content, path.below(top))
                && !self.rewrites.contains_key(path)
            {
                self.removed.push(RemovedFile {
                    path: path.clone(),
                    indexed,
                    saved: saved.join(rest),
                });
            }
        }
    }

    fn has_copy(&self, path: &RelPath, stamp: Stamp) -> bool {
        let entry = self.index.0.get(path);
        !self.is_rewritten(path) && entry.is_some_and(|entry| entry.content == Content::File(stamp))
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

fn bytes_before(rewrite: &Rewrite, replaced: &Replaced, bytes: &[u8]) -> Option<Vec<u8>> {
    match replaced {
        _ if Stamp::of(bytes) == rewrite.new => replaced.old_bytes(bytes, rewrite.old),
        Replaced::Lines(delta) => delta.revert_by_context(bytes),
        Replaced::Whole(_) => None,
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
