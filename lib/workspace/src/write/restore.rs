//! Rolling back one rewrite.
//!
//! The step's temporary file is looked at first. It is the successor until the swap, and then what
//! that displaced.
//!
//! | The temporary file | The path | What that means | What it does |
//! | --- | --- | --- | --- |
//! | New | Anything | Not taken | Nothing |
//! | The start of new | Anything | Died while staging | Nothing |
//! | Old, or for the writer anything | New | Taken | Swaps them back |
//! | Old | Old | Somebody has restored it | Nothing |
//! | Anything else | Anything | It is a version that nobody else has | Puts it in `kept/` |
//!
//! Without a temporary file, the path decides, as [`Found`] has it.

use std::io;

use super::locks::FileLocks;
use crate::disk::{Barrier, Reversed, Snapshot, Stamp};
use crate::journal::{Record, Replaced, Slot, Step, damaged};
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// Who rolls a change back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Witness {
    /// It knows that the step was taken.
    Writer(FileLocks),
    Recovery,
}

pub(super) struct Restorer<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) record: &'a Record,
    pub(super) slot: &'a Slot<'a>,
    pub(super) index: usize,
    pub(super) witness: Witness,
}

/// What is at the path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    /// The old bytes with the old mode. It stays.
    Old,
    /// The new bytes, or the old ones with the new mode. It is restored, by a swap if it can be.
    New,
    /// A mix of both versions, which a write in place has left. It is restored in place.
    Torn,
    /// Somebody else's version, or no file. That stays, and the lines that were replaced go to
    /// `kept/`.
    Other,
}

impl Restorer<'_> {
    pub(super) fn restore(
        &self,
        replaced: &dyn Fn() -> io::Result<Replaced>,
        barrier: &mut Barrier,
    ) -> io::Result<Reversed> {
        let disk = &self.workspace.disk;
        let Step::Replace {
            path,
            old,
            new,
            old_mode,
            new_mode,
            ..
        } = &self.record.steps[self.index]
        else {
            return Ok(Reversed::Yes);
        };
        let rebuilt = self.record.rebuilt(self.index);
        disk.delete_tree(&rebuilt)?;
        let current = disk.current(path)?;
        // A change that left the mode alone is rolled back without touching it.
        let mode = current
            .as_ref()
            .filter(|_| old_mode == new_mode)
            .map_or(*old_mode, |file| file.metadata.mode);
        // These bytes exist only if the file was, or was about to be, written in place.
        let written = disk.current(&self.slot.in_place(self.index))?;
        let old_bytes =
            |new: &Snapshot| replaced()?.old_bytes(&new.bytes, *old).ok_or_else(damaged);
        let found = match (&current, &written) {
            (None, _) => Found::Other,
            (Some(file), _) if file.stamp() == *old && file.metadata.mode == mode => Found::Old,
            (Some(file), _) if file.stamp() == *new => Found::New,
            (Some(file), Some(written))
                if written.stamp() == *new
                    && is_mix(&file.bytes, &old_bytes(written)?, &written.bytes) =>
            {
                Found::Torn
            }
            _ => Found::Other,
        };

        let mut reversed = Reversed::Yes;
        let temporary = self.record.temporary(self.index);
        if disk.exists(&temporary)? {
            let beside = disk.current(&temporary)?;
            let is_old = beside
                .as_ref()
                .is_some_and(|file| file.stamp() == *old && file.metadata.mode == *old_mode);
            let is_writer = self.witness != Witness::Recovery;
            let is_successor = |file: &Snapshot| {
                let starts_path = current
                    .as_ref()
                    .is_some_and(|current| current.bytes.starts_with(&file.bytes));
                file.stamp() == *new || found == Found::Old || (found == Found::New && starts_path)
            };
            match found {
                Found::New if is_old || is_writer => return self.swap_in(&temporary, path, *new),
                Found::Old if is_old => return Ok(Reversed::Yes),
                _ if !is_writer && beside.as_ref().is_some_and(is_successor) => {
                    return Ok(Reversed::Yes);
                }
                _ => reversed = self.keep(&temporary)?,
            }
        }

        let file_locks = match self.witness {
            Witness::Writer(locks) => locks,
            Witness::Recovery => FileLocks::NotHeld,
        };
        match (found, current, written) {
            (Found::New, Some(file), written) => {
                let old_bytes = old_bytes(&file)?;
                if written.is_none()
                    && disk
                        .stage_successor(path, &rebuilt, (&old_bytes, mode), barrier)?
                        .is_some()
                {
                    barrier.wait()?;
                    let swapped = self.swap_in(&rebuilt, path, *new)?;
                    disk.delete_tree(&rebuilt)?;
                    return Ok(if swapped == Reversed::Yes {
                        reversed
                    } else {
                        swapped
                    });
                }
                // With the new bytes on record, a restore that dies halfway is known for torn
                // rather than edited.
                if written.is_none_or(|written| written.bytes != file.bytes) {
                    self.slot
                        .put(&self.slot.in_place(self.index), &file.bytes, barrier)?;
                    barrier.wait()?;
                }
                self.workspace
                    .open_in_place(path, file_locks)?
                    .overwrite(&old_bytes, mode, barrier)?;
            }
            (Found::Torn, _, Some(written)) => {
                self.workspace.open_in_place(path, file_locks)?.overwrite(
                    &old_bytes(&written)?,
                    mode,
                    barrier,
                )?;
            }
            (Found::Other, ..) if !disk.exists(&self.slot.saved(self.index))? => {
                self.slot
                    .put(&self.slot.saved(self.index), replaced()?.bytes(), barrier)?;
            }
            _ => {}
        }
        // An earlier attempt may have saved something already.
        Ok(if disk.exists(&self.slot.saved(self.index))? {
            Reversed::Blocked
        } else {
            reversed
        })
    }

    /// Puts a file in the place of the `new` version, unless an editor has saved over that in this
    /// very instant.
    fn swap_in(&self, file: &RelPath, path: &RelPath, new: Stamp) -> io::Result<Reversed> {
        let disk = &self.workspace.disk;
        if !disk.exchange(file, path)? {
            disk.replace(file, path)?;
        } else if disk.stamp(file)?.is_some_and(|displaced| displaced != new) {
            disk.exchange(file, path)?;
            return self.keep(file);
        }
        Ok(Reversed::Yes)
    }

    fn keep(&self, file: &RelPath) -> io::Result<Reversed> {
        let disk = &self.workspace.disk;
        let mut place = self.slot.saved(self.index);
        if disk.exists(&place)? {
            place = self.slot.saved(self.record.steps.len() + self.index);
        }
        disk.relocate(file, &place, &self.slot.scaffold(self.record, self.index))
            .map(|()| Reversed::Blocked)
    }
}

/// Whether `bytes` could be what is left of writing one of two versions over the other.
fn is_mix(bytes: &[u8], old: &[u8], new: &[u8]) -> bool {
    let fits = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte) || *byte == 0;
    (old.len().min(new.len())..=old.len().max(new.len())).contains(&bytes.len())
        && bytes.iter().enumerate().all(fits)
}
