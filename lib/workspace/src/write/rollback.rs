//! Taking a pending change back. This one routine serves a failed write, recovery after a crash, and undo.
//!
//! It decides from what is on disk, so it can itself be interrupted and run again.

use std::io::{self, ErrorKind};

use super::locks::Locks;
use crate::disk::{self, Barrier, Kind};
use crate::error::Error;
use crate::journal::{Journal, Payload, Record, Slot, Step};
use crate::path::RelPath;
use crate::read::Stamp;
use crate::root::Workspace;

impl Workspace {
    /// Rolls back the changes of writers that died, if there are any.
    pub(crate) fn recover(&self) -> Result<(), Error> {
        let journal = Journal::new(&self.disk);
        if journal.has_abandoned() {
            Locks::default().take_root(self)?;
            journal.empty_trash();
        }
        Ok(())
    }

    /// The caller has the whole root locked.
    pub(super) fn roll_back_pending(&self) -> Result<(), Error> {
        let journal = Journal::new(&self.disk);
        journal.check_format()?;
        if journal.is_busy() {
            journal.prepare()?;
            let outcome = journal.pending().try_for_each(|slot| self.roll_back_abandoned(&mut slot?));
            journal.recount();
            outcome.map_err(|cause| Error::Unrecovered(cause.to_string()))?;
        }
        Ok(())
    }

    fn roll_back_abandoned(&self, slot: &mut Slot<'_>) -> io::Result<()> {
        // A record can come with a cloned repository, so it may do no more than a tool could.
        let is_allowed =
            |record: &Record| !record.steps.iter().flat_map(Step::paths).any(|it| self.root.policy.protects(it));
        let outcome = match slot.read_record() {
            Ok((record, _)) if is_allowed(&record) => {
                tracing::warn!(tool = record.tool, "rolling back an interrupted write");
                Rollback::of_all(self, &record).run(slot)
            }
            Ok(_) => Err(io::Error::new(ErrorKind::InvalidData, "it would change protected paths")),
            Err(error) if error.kind() == ErrorKind::NotFound && self.disk.list(slot.path())?.is_empty() => {
                slot.discard()
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Err(io::Error::new(ErrorKind::InvalidData, error)),
            Err(error) => Err(error),
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                slot.keep()?;
                tracing::error!(kept = %slot.path(), %error, "an interrupted write cannot be rolled back");
                Ok(())
            }
            outcome => outcome,
        }
    }
}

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
enum Restore {
    ByRename,
    InPlace { mode: u32 },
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
        self.prepare(slot)?;
        self.finish(slot)
    }

    /// Does all that needs space, and nothing that shows.
    pub(super) fn prepare(&mut self, slot: &Slot<'_>) -> io::Result<()> {
        self.clean_up()?;
        if !self.suspects.contains(&true) {
            return Ok(());
        }
        let (disk, payload, mut barrier) = (&self.workspace.disk, slot.read_record()?.1, Barrier::default());
        let device = |path: &RelPath| disk.stat(path).map(|found| found.map(|found| found.id.device));
        for (index, step) in self.record.steps.iter().enumerate() {
            match step {
                Step::Replace { .. } if self.suspects[index] => {
                    self.prepare_restore(index, slot, &payload, &mut barrier)?
                }
                Step::Remove { path } if self.suspects[index] && !disk.exists(&self.record.temporary(index))? => {
                    if let (Some(saved), Some(home)) = (device(&slot.removed(index))?, device(&path.parent())?)
                        && saved != home
                    {
                        disk.copy_tree(&slot.removed(index), &self.record.partial_copy(index))?;
                    }
                }
                _ => {}
            }
        }
        barrier.wait()
    }

    /// Deletes the temporary files that hold nothing which exists only there.
    pub(super) fn clean_up(&self) -> io::Result<()> {
        self.record.steps.iter().enumerate().try_for_each(|(index, step)| match step {
            Step::Create { .. } | Step::Replace { .. } => {
                self.workspace.disk.delete_tree(&self.record.temporary(index))
            }
            Step::Remove { .. } => self.workspace.disk.delete_tree(&self.record.partial_copy(index)),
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
        let current = self.workspace.current(path)?.map(|(metadata, bytes)| (Stamp::of(&bytes), metadata.mode, bytes));
        let mode = current.as_ref().filter(|_| old_mode == new_mode).map_or(*old_mode, |(_, mode, _)| *mode);
        if current.as_ref().is_some_and(|current| (current.0, current.1) == (*old, mode)) {
            return Ok(());
        }
        let old_bytes = payload.old_bytes(index, *old)?;
        let written = self.workspace.current(&slot.in_place(index))?.map(|(_, bytes)| bytes);
        let is_torn = |bytes: &[u8]| written.as_ref().is_some_and(|written| is_mix(bytes, &old_bytes, written));
        let Some((stamp, _, bytes)) = current.filter(|(stamp, _, bytes)| [old, new].contains(&stamp) || is_torn(bytes))
        else {
            self.conflicts.push((index, path));
            return slot.put(&slot.removed(index), &old_bytes, barrier);
        };
        let temporary = self.record.temporary(index);
        let successor = if written.is_some() && stamp != *new {
            None
        } else {
            self.workspace.stage_successor(path, &temporary, &old_bytes, mode)?
        };
        match &successor {
            Some(file) => barrier.add(file)?,
            None if stamp == *new && written.as_ref() != Some(&bytes) => {
                slot.put(&slot.in_place(index), &bytes, barrier)?
            }
            None => {}
        }
        self.restores[index] = Some(successor.map_or(Restore::InPlace { mode }, |_| Restore::ByRename));
        Ok(())
    }

    /// Reverses the steps, the last first, and ends the change.
    pub(super) fn finish(mut self, slot: &mut Slot<'_>) -> io::Result<()> {
        let mut barrier = Barrier::default();
        let payload = self.suspects.contains(&true).then(|| slot.read_record()).transpose()?;
        for (index, step) in self.record.steps.iter().enumerate().rev() {
            if let (true, Some((_, payload))) = (self.suspects[index], &payload) {
                self.reverse(index, slot, payload)
                    .map_err(|it| io::Error::new(it.kind(), format!("{}: {it}", step.path())))?;
                step.paths().try_for_each(|path| barrier.add_parent(&self.workspace.disk, path))?;
            }
        }
        self.clean_up()?;
        barrier.wait()?;
        if self.conflicts.is_empty() {
            return slot.discard();
        }
        slot.keep()?;
        for (index, path) in self.conflicts {
            tracing::warn!(%path, kept = %slot.removed(index), "changed during an interrupted write; its earlier version is kept");
        }
        Ok(())
    }

    fn reverse(&mut self, index: usize, slot: &Slot<'_>, payload: &Payload) -> io::Result<()> {
        let (workspace, disk) = (self.workspace, &self.workspace.disk);
        match &self.record.steps[index] {
            Step::MakeFolder { path } => {
                let harmless = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::DirectoryNotEmpty];
                disk::unless(&harmless, disk.remove_empty_folder(path))
            }
            Step::Create { path, new, .. } => match workspace.current(path)? {
                Some((_, bytes)) if Stamp::of(&bytes) == *new => disk.unlink(path),
                _ => Ok(()),
            },
            Step::Replace { path, old, .. } => match self.restores[index] {
                Some(Restore::ByRename) => disk.replace(&self.record.temporary(index), path),
                Some(Restore::InPlace { mode }) => {
                    workspace.write_in_place(path, &payload.old_bytes(index, *old)?, mode, self.files_are_locked)
                }
                None => Ok(()),
            },
            Step::Move { from, path, .. } if disk.exists(path)? && self.is_free(from)? => disk.rename(path, from),
            Step::Move { .. } => Ok(()),
            Step::Remove { path } => self.put_back(index, path, slot),
        }
    }

    fn put_back(&mut self, index: usize, path: &'a RelPath, slot: &Slot<'_>) -> io::Result<()> {
        let (disk, copy) = (&self.workspace.disk, self.record.partial_copy(index));
        for saved in [self.record.temporary(index), copy.clone(), slot.removed(index)] {
            if !disk.exists(&saved)? {
                continue;
            }
            if !self.is_free(path)? {
                self.conflicts.push((index, path));
                return Ok(());
            }
            return match disk.rename(&saved, path) {
                // Two mounts of one file system cannot be told apart beforehand.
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
