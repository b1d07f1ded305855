//! Taking a pending change back. This one routine serves a failed write, recovery after a crash, and undo.
//!
//! It decides from what is on disk, so it can itself be interrupted and run again.

use std::collections::HashMap;
use std::io::{self, ErrorKind};

use crate::disk::{self, Barrier, Kind};
use crate::journal::{Payload, Record, Slot, Step};
use crate::path::RelPath;
use crate::read::Stamp;
use crate::root::Workspace;

pub(super) struct Rollback<'a> {
    workspace: &'a Workspace,
    record: &'a Record,
    /// The steps that may have been taken.
    suspects: Vec<bool>,
    files_are_locked: bool,
    /// How each replaced file is to be put back, once that is prepared.
    restores: Vec<Option<Restore>>,
    /// The paths that somebody else has changed since. Their version stays.
    conflicts: Vec<(usize, &'a RelPath)>,
}

#[derive(Clone, Copy)]
struct Restore {
    /// What the file held when this was prepared.
    found: Stamp,
    mode: u32,
    in_place: bool,
}

impl<'a> Rollback<'a> {
    pub(super) fn of_all(workspace: &'a Workspace, record: &'a Record) -> Self {
        Self::of_failure(workspace, record, vec![true; record.steps.len()], false)
    }

    pub(super) fn of_failure(
        workspace: &'a Workspace,
        record: &'a Record,
        taken: Vec<bool>,
        files_are_locked: bool,
    ) -> Self {
        let restores = vec![None; taken.len()];
        Self { workspace, record, suspects: taken, files_are_locked, restores, conflicts: Vec::new() }
    }

    pub(super) fn run(mut self, slot: &mut Slot<'_>) -> io::Result<()> {
        self.prepare(slot).inspect_err(|_| drop(self.clean_up()))?;
        self.finish(slot).map(drop)
    }

    /// Clears the steps whose file still waits to be renamed. If its content is in place too, somebody else put it there.
    fn clear_staged(&mut self) {
        let disk = self.workspace.disk.batch();
        for (index, step) in self.record.steps.iter().enumerate() {
            let staged = || disk.stamp(&self.record.temporary(index)).ok().flatten();
            self.suspects[index] = self.suspects[index]
                && match step {
                    Step::Create { new, .. } => staged() != Some(*new),
                    // An interrupted rollback stages the old bytes under the same name.
                    Step::Replace { old, new, .. } => old == new || staged() != Some(*new),
                    _ => true,
                };
        }
    }

    /// Clears the steps that fill a place which an earlier step has not emptied, or has been given back. What is
    /// there is the original, however much it may look like what they were to make.
    fn clear_unreached(&mut self, slot: &Slot<'_>) -> io::Result<()> {
        let (disk, mut emptied) = (&self.workspace.disk, HashMap::new());
        for (index, step) in self.record.steps.iter().enumerate() {
            if step.path().lineage().any(|place| emptied.get(&place) == Some(&false)) {
                self.suspects[index] &= matches!(step, Step::Remove { .. });
            }
            match step {
                Step::Remove { path } => {
                    let is_gone = disk.exists(&slot.removed(index))? || disk.exists(&self.record.temporary(index))?;
                    emptied.insert(path.clone(), is_gone);
                }
                Step::Move { from, path, .. } => {
                    emptied.insert(from.clone(), self.suspects[index] && disk.exists(path)?);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Does all that needs space, and nothing that shows.
    pub(super) fn prepare(&mut self, slot: &Slot<'_>) -> io::Result<()> {
        self.clear_staged();
        self.clean_up()?;
        self.clear_unreached(slot)?;
        if !self.suspects.contains(&true) {
            return Ok(());
        }
        let (disk, payload, mut barrier) = (&self.workspace.disk, slot.read_record()?.1, Barrier::default());
        let (record, journal) = (self.record, disk.mount_of(slot.path())?);
        let needs_copy = |index, path: &RelPath| {
            let is_far = disk.mount_of(&path.parent()).is_ok_and(|home| home != journal);
            io::Result::Ok(is_far && !disk.exists(&record.temporary(index))? && disk.exists(&slot.removed(index))?)
        };
        for (index, step) in self.record.steps.iter().enumerate() {
            match step {
                Step::Replace { .. } if self.suspects[index] => {
                    self.prepare_restore(index, slot, &payload, &mut barrier)?
                }
                Step::Remove { path } if self.suspects[index] && needs_copy(index, path)? => {
                    disk.copy_tree(&slot.removed(index), &self.record.partial_copy(index))?;
                }
                _ => {}
            }
        }
        barrier.wait()
    }

    /// Deletes the temporary files that hold nothing which exists only there.
    pub(super) fn clean_up(&self) -> io::Result<()> {
        let disk = self.workspace.disk.batch();
        self.record.steps.iter().enumerate().try_for_each(|(index, step)| match step {
            Step::Create { .. } | Step::Replace { .. } => disk.delete_tree(&self.record.temporary(index)),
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
        let Step::Replace { path, old, new, old_mode, new_mode } = &self.record.steps[index] else { return Ok(()) };
        let disk = &self.workspace.disk;
        let current = disk.current(path)?.map(|current| (Stamp::of(&current.bytes), current));
        let mode = current.as_ref().filter(|_| old_mode == new_mode).map_or(*old_mode, |(_, it)| it.metadata.mode);
        if current.as_ref().is_some_and(|(found, current)| (*found, current.metadata.mode) == (*old, mode)) {
            return Ok(());
        }
        let old_bytes = payload.old_bytes(index, *old)?;
        let written = disk.current(&slot.in_place(index))?.map(|written| written.bytes);
        let is_torn = |bytes: &[u8]| written.as_ref().is_some_and(|written| is_mix(bytes, &old_bytes, written));
        let Some((found, current)) = current.filter(|(found, it)| [old, new].contains(&found) || is_torn(&it.bytes))
        else {
            self.conflicts.push((index, path));
            return slot.put(&slot.removed(index), &old_bytes, barrier);
        };
        let in_place = (written.is_some() && found != *new)
            || disk.stage_successor(&current, &self.record.temporary(index), (&old_bytes, mode), barrier)?.is_none();
        if in_place && found == *new && written.as_ref() != Some(&current.bytes) {
            slot.put(&slot.in_place(index), &current.bytes, barrier)?;
        }
        self.restores[index] = Some(Restore { found, mode, in_place });
        Ok(())
    }

    /// Reverses the steps, the last first, and ends the change. Gives the paths that somebody else had changed.
    pub(super) fn finish(mut self, slot: &mut Slot<'_>) -> io::Result<Vec<&'a RelPath>> {
        let mut barrier = Barrier::default();
        let payload = self.suspects.contains(&true).then(|| slot.read_record()).transpose()?;
        for (index, step) in self.record.steps.iter().enumerate().rev() {
            if let (true, Some((_, payload))) = (self.suspects[index], &payload) {
                self.reverse(index, slot, payload, &mut barrier)
                    .map_err(|it| io::Error::new(it.kind(), format!("{}: {it}", step.path())))?;
                step.paths().try_for_each(|path| barrier.add_parent(&self.workspace.disk, path))?;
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

    fn reverse(&mut self, index: usize, slot: &Slot<'_>, payload: &Payload, barrier: &mut Barrier) -> io::Result<()> {
        let (workspace, disk) = (self.workspace, &self.workspace.disk);
        match &self.record.steps[index] {
            Step::MakeFolder { path } => {
                let harmless = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::DirectoryNotEmpty];
                disk::unless(&harmless, disk.remove_empty_folder(path))
            }
            Step::Create { path, new, .. } if disk.stamp(path)? == Some(*new) => disk.unlink(path),
            Step::Create { .. } => Ok(()),
            Step::Replace { path, old, .. } => match self.restores[index] {
                // An editor has saved while the restore was being synced.
                Some(Restore { found, .. }) if disk.stamp(path)? != Some(found) => {
                    self.conflicts.push((index, path));
                    slot.put(&slot.removed(index), &payload.old_bytes(index, *old)?, barrier)
                }
                Some(Restore { in_place: false, .. }) => disk.replace(&self.record.temporary(index), path),
                Some(Restore { mode, .. }) => {
                    let bytes = payload.old_bytes(index, *old)?;
                    workspace.write_in_place(path, (&bytes, mode), self.files_are_locked, barrier)
                }
                None => Ok(()),
            },
            Step::Move { from, path, .. } if disk.exists(path)? && self.is_free(from)? => disk.rename(path, from),
            Step::Move { .. } => Ok(()),
            Step::Remove { path } => self.put_back(index, path, slot, barrier),
        }
    }

    fn put_back(&mut self, index: usize, path: &'a RelPath, slot: &Slot<'_>, barrier: &mut Barrier) -> io::Result<()> {
        let (disk, copy) = (&self.workspace.disk, self.record.partial_copy(index));
        for saved in [self.record.temporary(index), copy.clone(), slot.removed(index)] {
            if !disk.exists(&saved)? {
                continue;
            }
            if !self.is_free(path)? {
                // An entry is copied from another file system before it goes, and the copy outlasts its return.
                if disk.exists(path)? && disk.is_copy(&saved, path).unwrap_or(false) {
                    return Ok(());
                }
                self.conflicts.push((index, path));
                return if disk.exists(&slot.removed(index))? { Ok(()) } else { slot.copy_in(&saved, index, barrier) };
            }
            return match disk.rename(&saved, path) {
                // Its folder has only just come back, so no copy could be made there beforehand.
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                    disk.copy_tree(&saved, &copy).and_then(|()| disk.rename(&copy, path))
                }
                renamed => renamed,
            };
        }
        Ok(())
    }

    fn is_free(&self, path: &RelPath) -> io::Result<bool> {
        let disk = &self.workspace.disk;
        Ok(!disk.exists(path)? && disk.stat(&path.parent())?.is_some_and(|parent| parent.kind == Kind::Directory))
    }
}

/// Whether `bytes` could be what is left of writing one of two versions over the other.
fn is_mix(bytes: &[u8], old: &[u8], new: &[u8]) -> bool {
    let fits = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte) || *byte == 0;
    (old.len().min(new.len())..=old.len().max(new.len())).contains(&bytes.len()) && bytes.iter().enumerate().all(fits)
}
