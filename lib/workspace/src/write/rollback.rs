//! Taking a pending change back. This one routine serves a failed write, recovery after a crash,
//! and undo.
//!
//! It decides from what is on disk, so it can itself be interrupted and run again. `prepare` looks,
//! and does all that needs space. `finish` then reverses the steps, the last first.
//!
//! | Step | What it finds | What that means | What it does |
//! | --- | --- | --- | --- |
//! | Any | The step's place has not been emptied by an earlier step | Not reached | Nothing |
//! | `Create`, `Replace` | The new bytes in the temporary file | Not renamed yet | Deletes that file |
//! | `Create` | The new bytes at the path | Taken | Deletes them |
//! | `Create` | Anything else | Not taken, or edited since | Nothing |
//! | `Replace` | [`Found::Old`] | Not taken, or restored | Nothing |
//! | `Replace` | [`Found::New`] | Taken | Restores, by a rename if it can |
//! | `Replace` | [`Found::Torn`] | Died while writing in place | Restores in place |
//! | `Replace` | [`Found::Other`] | A conflict | Puts the old bytes in `kept/` |
//! | `Move` | The entry at its new path, and the old one free | Taken | Renames it back |
//! | `Move` | Anything else | Not taken, or moved since | Nothing |
//! | `Remove` | No saved entry | Not taken, or restored | Nothing |
//! | `Remove` | A saved entry, and the path free | Taken | Renames it back |
//! | `Remove` | A saved entry, and its copy at the path | Restored from another file system | Nothing |
//! | `Remove` | A saved entry, and another at the path | A conflict | Leaves it in `kept/` |
//! | `MakeFolder` | An empty folder | Taken | Removes it |

use std::collections::HashMap;
use std::io::{self, ErrorKind};

use super::locks::FileLocks;
use crate::disk::{self, Barrier, Kind, Snapshot, Stamp};
use crate::journal::{Payload, Record, Slot, Step};
use crate::relative::RelPath;
use crate::workspace::Workspace;

pub(super) struct Rollback<'a> {
    workspace: &'a Workspace,
    record: &'a Record,
    progress: Vec<Progress>,
    file_locks: FileLocks,
    /// How each replaced file is to be put back, by its step.
    restores: HashMap<usize, Restore>,
    /// The paths that somebody else has changed since, with their steps. Their version stays.
    conflicts: Vec<(usize, &'a RelPath)>,
}

/// What is known of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    NotTaken,
    MaybeTaken,
}

/// What is at the path of a `Replace`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    /// The old bytes, with the old mode.
    Old,
    /// The new bytes, or the old ones with the new mode.
    New,
    /// A mix of both versions, which a write in place has left.
    Torn,
    /// Somebody else's version, or no file.
    Other,
}

#[derive(Clone, Copy)]
struct Restore {
    /// What the file held when this was prepared.
    expected: Stamp,
    method: Method,
}

#[derive(Clone, Copy)]
enum Method {
    /// The old bytes wait in the step's temporary file.
    Rename,
    InPlace {
        mode: u32,
    },
}

impl<'a> Rollback<'a> {
    /// For a change of which it is not known how far it got.
    pub(super) fn of_all(workspace: &'a Workspace, record: &'a Record) -> Self {
        Self::of_failure(
            workspace,
            record,
            vec![Progress::MaybeTaken; record.steps.len()],
            FileLocks::NotHeld,
        )
    }

    pub(super) fn of_failure(
        workspace: &'a Workspace,
        record: &'a Record,
        progress: Vec<Progress>,
        file_locks: FileLocks,
    ) -> Self {
        Self {
            workspace,
            record,
            progress,
            file_locks,
            restores: HashMap::new(),
            conflicts: Vec::new(),
        }
    }

    pub(super) fn run(mut self, slot: &mut Slot<'_>) -> io::Result<()> {
        self.prepare(slot).inspect_err(|_| drop(self.clean_up()))?;
        self.finish(slot).map(drop)
    }

    fn may_be_taken(&self, index: usize) -> bool {
        self.progress[index] == Progress::MaybeTaken
    }

    /// Rules out the steps whose file still waits to be renamed. If its content is in place too,
    /// somebody else put it there.
    fn rule_out_unrenamed(&mut self) {
        let disk = self.workspace.disk.batch();
        for (index, step) in self.record.steps.iter().enumerate() {
            let new = match step {
                Step::Create { new, .. } => new,
                // An interrupted rollback stages the old bytes under the same name.
                Step::Replace { old, new, .. } if old != new => new,
                _ => continue,
            };
            if self.may_be_taken(index)
                && disk.stamp(&self.record.temporary(index)).ok().flatten() == Some(*new)
            {
                self.progress[index] = Progress::NotTaken;
            }
        }
    }

    /// Rules out the steps that fill a place which an earlier step has not emptied, or has been
    /// given back. What is there is the original, however much it may look like what they were to
    /// make.
    fn rule_out_unreached(&mut self, slot: &Slot<'_>) -> io::Result<()> {
        let disk = &self.workspace.disk;
        let mut is_emptied = HashMap::new();
        for (index, step) in self.record.steps.iter().enumerate() {
            let is_blocked = step
                .path()
                .lineage()
                .any(|place| is_emptied.get(&place) == Some(&false));
            if is_blocked && !matches!(step, Step::Remove { .. }) {
                self.progress[index] = Progress::NotTaken;
            }
            match step {
                Step::Remove { path } => {
                    let is_gone = disk.exists(&slot.removed(index))?
                        || disk.exists(&self.record.temporary(index))?;
                    is_emptied.insert(path.clone(), is_gone);
                }
                Step::Move { from, path, .. } => {
                    is_emptied.insert(from.clone(), self.may_be_taken(index) && disk.exists(path)?);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Does all that needs space, and nothing that shows.
    pub(super) fn prepare(&mut self, slot: &Slot<'_>) -> io::Result<()> {
        self.rule_out_unrenamed();
        self.clean_up()?;
        self.rule_out_unreached(slot)?;
        if !self.progress.contains(&Progress::MaybeTaken) {
            return Ok(());
        }
        let disk = &self.workspace.disk;
        let record = self.record;
        let (_, payload) = slot.read_record()?;
        let journal_mount = disk.mount_of(slot.path())?;
        // A removed entry cannot be renamed back from another file system, so it is copied to its
        // side first.
        let needs_copy = |index, path: &RelPath| {
            let is_apart = disk
                .mount_of(&path.parent())
                .is_ok_and(|home| home != journal_mount);
            io::Result::Ok(
                is_apart
                    && !disk.exists(&record.temporary(index))?
                    && disk.exists(&slot.removed(index))?,
            )
        };
        let mut barrier = Barrier::default();
        for (index, step) in record.steps.iter().enumerate() {
            match step {
                _ if !self.may_be_taken(index) => {}
                Step::Replace { .. } => {
                    self.prepare_restore(index, slot, &payload, &mut barrier)?
                }
                Step::Remove { path } if needs_copy(index, path)? => {
                    disk.copy_tree(&slot.removed(index), &record.partial_copy(index))?;
                }
                _ => {}
            }
        }
        barrier.wait()
    }

    /// Deletes the temporary files that hold nothing which exists only there.
    pub(super) fn clean_up(&self) -> io::Result<()> {
        let disk = self.workspace.disk.batch();
        self.record
            .steps
            .iter()
            .enumerate()
            .try_for_each(|(index, step)| match step {
                Step::Create { .. } | Step::Replace { .. } => {
                    disk.delete_tree(&self.record.temporary(index))
                }
                Step::Remove { .. } => disk.delete_tree(&self.record.partial_copy(index)),
                Step::MakeFolder { .. } | Step::Move { .. } => Ok(()),
            })
    }

    fn prepare_restore(
        &mut self,
        index: usize,
        slot: &Slot<'_>,
        payload: &Payload,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let Step::Replace {
            path,
            old,
            new,
            old_mode,
            new_mode,
        } = &self.record.steps[index]
        else {
            return Ok(());
        };
        let disk = &self.workspace.disk;
        let Some(current) = disk.current(path)? else {
            return self.keep_old_bytes(index, slot, payload, barrier);
        };
        let stamp = Stamp::of(&current.bytes);
        // A change that left the mode alone is undone without touching it.
        let mode = if old_mode == new_mode {
            current.metadata.mode
        } else {
            *old_mode
        };
        // These bytes exist only if the file was, or was about to be, written in place.
        let written = disk.current(&slot.in_place(index))?;
        let is_torn = |written: &Snapshot| {
            io::Result::Ok(is_mix(
                &current.bytes,
                &payload.old_bytes(index, *old)?,
                &written.bytes,
            ))
        };
        let found = match &written {
            _ if stamp == *old && current.metadata.mode == mode => Found::Old,
            _ if stamp == *new => Found::New,
            // A write in place has put the old bytes back, but not yet their mode.
            Some(_) if stamp == *old => Found::Torn,
            None if stamp == *old => Found::New,
            Some(written) if is_torn(written)? => Found::Torn,
            _ => Found::Other,
        };
        let method = match found {
            Found::Old => return Ok(()),
            Found::Other => return self.keep_old_bytes(index, slot, payload, barrier),
            Found::Torn => Method::InPlace { mode },
            Found::New => {
                let old_bytes = payload.old_bytes(index, *old)?;
                match disk.stage_successor(
                    &current,
                    &self.record.temporary(index),
                    (&old_bytes, mode),
                    barrier,
                )? {
                    Some(_) => Method::Rename,
                    None => Method::InPlace { mode },
                }
            }
        };
        // With the new bytes on record, a restore that dies halfway is known for torn rather than
        // edited.
        let is_recorded = written.is_some_and(|written| written.bytes == current.bytes);
        if matches!(method, Method::InPlace { .. }) && stamp == *new && !is_recorded {
            slot.put(&slot.in_place(index), &current.bytes, barrier)?;
        }
        self.restores.insert(
            index,
            Restore {
                expected: stamp,
                method,
            },
        );
        Ok(())
    }

    /// Settles a conflict over a replaced file: what is there stays, and the old bytes go to the
    /// change's folder.
    fn keep_old_bytes(
        &mut self,
        index: usize,
        slot: &Slot<'_>,
        payload: &Payload,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let Step::Replace { path, old, .. } = &self.record.steps[index] else {
            return Ok(());
        };
        let old_bytes = payload.old_bytes(index, *old)?;
        self.conflicts.push((index, path));
        slot.put(&slot.removed(index), &old_bytes, barrier)
    }

    /// Reverses the steps, the last first, and ends the change. Gives the paths that somebody else
    /// had changed.
    pub(super) fn finish(mut self, slot: &mut Slot<'_>) -> io::Result<Vec<&'a RelPath>> {
        let mut barrier = Barrier::default();
        if self.progress.contains(&Progress::MaybeTaken) {
            let (_, payload) = slot.read_record()?;
            for (index, step) in self.record.steps.iter().enumerate().rev() {
                if self.may_be_taken(index) {
                    self.reverse(index, slot, &payload, &mut barrier)
                        .map_err(|error| {
                            io::Error::new(error.kind(), format!("{}: {error}", step.path()))
                        })?;
                    step.paths()
                        .try_for_each(|path| barrier.add_parent(&self.workspace.disk, path))?;
                }
            }
        }
        self.clean_up()?;
        barrier.wait()?;
        if self.conflicts.is_empty() {
            return slot.discard().map(|()| Vec::new());
        }
        slot.keep()?;
        for &(index, path) in &self.conflicts {
            let kept = slot.removed(index);
            tracing::warn!(%path, %kept, "changed during an interrupted write; its earlier version is kept");
        }
        Ok(self.conflicts.into_iter().map(|(_, path)| path).collect())
    }

    fn reverse(
        &mut self,
        index: usize,
        slot: &Slot<'_>,
        payload: &Payload,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let workspace = self.workspace;
        let disk = &self.workspace.disk;
        match &self.record.steps[index] {
            Step::MakeFolder { path } => {
                let harmless = [
                    ErrorKind::NotFound,
                    ErrorKind::NotADirectory,
                    ErrorKind::DirectoryNotEmpty,
                ];
                disk::unless(&harmless, disk.remove_empty_folder(path))
            }
            Step::Create { path, new, .. } if disk.stamp(path)? == Some(*new) => disk.unlink(path),
            Step::Create { .. } => Ok(()),
            Step::Replace { path, old, .. } => match self.restores.get(&index).copied() {
                None => Ok(()),
                // An editor has saved while the restore was being synced.
                Some(Restore { expected, .. }) if disk.stamp(path)? != Some(expected) => {
                    self.keep_old_bytes(index, slot, payload, barrier)
                }
                Some(Restore {
                    method: Method::Rename,
                    ..
                }) => disk.replace(&self.record.temporary(index), path),
                Some(Restore {
                    method: Method::InPlace { mode },
                    ..
                }) => {
                    let bytes = payload.old_bytes(index, *old)?;
                    workspace.write_in_place(path, (&bytes, mode), self.file_locks, barrier)
                }
            },
            Step::Move { from, path, .. } if disk.exists(path)? && self.is_free(from)? => {
                disk.rename(path, from)
            }
            Step::Move { .. } => Ok(()),
            Step::Remove { path } => self.put_back(index, path, slot, barrier),
        }
    }

    fn put_back(
        &mut self,
        index: usize,
        path: &'a RelPath,
        slot: &Slot<'_>,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let disk = &self.workspace.disk;
        let copy = self.record.partial_copy(index);
        for saved in [
            self.record.temporary(index),
            copy.clone(),
            slot.removed(index),
        ] {
            if !disk.exists(&saved)? {
                continue;
            }
            if !self.is_free(path)? {
                // An entry is copied from another file system before it goes, and the copy outlasts
                // its return.
                if disk.exists(path)? && disk.is_copy(&saved, path).unwrap_or(false) {
                    return Ok(());
                }
                self.conflicts.push((index, path));
                return if disk.exists(&slot.removed(index))? {
                    Ok(())
                } else {
                    slot.copy_in(&saved, index, barrier)
                };
            }
            return match disk.rename(&saved, path) {
                // Its folder has only just come back, so no copy could be made there beforehand.
                Err(error) if error.kind() == ErrorKind::CrossesDevices => disk
                    .copy_tree(&saved, &copy)
                    .and_then(|()| disk.rename(&copy, path)),
                renamed => renamed,
            };
        }
        Ok(())
    }

    fn is_free(&self, path: &RelPath) -> io::Result<bool> {
        let disk = &self.workspace.disk;
        Ok(!disk.exists(path)?
            && disk
                .stat(&path.parent())?
                .is_some_and(|parent| parent.kind == Kind::Directory))
    }
}

/// Whether `bytes` could be what is left of writing one of two versions over the other.
fn is_mix(bytes: &[u8], old: &[u8], new: &[u8]) -> bool {
    let fits = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte) || *byte == 0;
    (old.len().min(new.len())..=old.len().max(new.len())).contains(&bytes.len())
        && bytes.iter().enumerate().all(fits)
}
