//! Rolling back one rewrite. What is at its path ([`Found`]) decides, together with its temporary
//! file ([`Beside`]), which is the successor until the swap, and then what that displaced.
//!
//! | Beside | At the path | What it does |
//! | --- | --- | --- |
//! | `Successor` | Anything | Nothing: the step was not taken |
//! | `Original` or `Foreign` | `New` | Swaps them back |
//! | `Original` | `Old` | Nothing: somebody has restored it |
//! | `Original` or `Foreign` | Anything else | Puts the temporary file in `kept/` |
//! | `Nothing` | `Old` | Nothing |
//! | `Nothing` | `New`, `Torn` | Puts the old bytes together again |
//! | `Nothing` | `Other` | Puts the lines that were replaced in `kept/` |

use std::io;

use super::locks::FileLocks;
use crate::disk::{Barrier, Reversed, Snapshot};
use crate::journal::{Record, Replaced, Rewrite, Slot, damaged};
use crate::relative::RelPath;
use crate::workspace::Workspace;

pub(super) struct Restorer<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) record: &'a Record,
    pub(super) slot: &'a Slot<'a>,
    pub(super) index: usize,
    pub(super) rewrite: &'a Rewrite,
    pub(super) replaced: &'a dyn Fn() -> io::Result<Replaced>,
    /// Whether its writer got as far as swapping any file.
    pub(super) may_be_swapped: bool,
    pub(super) file_locks: FileLocks,
}

/// What is at the path.
enum Found {
    /// The old bytes with the old mode.
    Old,
    /// The new bytes, or the old ones with the new mode.
    New(Snapshot),
    /// A mix of both versions, which a write in place has left. With it come the old bytes, and the
    /// mode to restore.
    Torn(Vec<u8>, u32),
    /// Somebody else's version, or no file.
    Other,
}

/// What a rewrite's temporary file is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Beside {
    Nothing,
    /// The new version, or as much of it as was written.
    Successor,
    /// The old version.
    Original,
    /// Another program's save, which the swap has displaced.
    Foreign,
}

impl Workspace {
    pub(super) fn beside(
        &self,
        temporary: &RelPath,
        rewrite: &Rewrite,
        may_be_swapped: bool,
    ) -> io::Result<Beside> {
        Ok(match self.disk.current(temporary)? {
            None if !self.disk.exists(temporary)? => Beside::Nothing,
            Some(file) if file.stamp() == rewrite.old && file.metadata.mode == rewrite.old_mode => {
                Beside::Original
            }
            Some(file) if file.stamp() == rewrite.new => Beside::Successor,
            _ if may_be_swapped => Beside::Foreign,
            _ => Beside::Successor,
        })
    }
}

impl Restorer<'_> {
    pub(super) fn restore(&self, barrier: &mut Barrier) -> io::Result<Reversed> {
        let disk = &self.workspace.disk;
        let temporary = self.record.temporary(self.index);
        let saved = self.slot.saved(self.index);
        disk.delete_tree(&self.record.rebuilt(self.index))?;
        let beside = self
            .workspace
            .beside(&temporary, self.rewrite, self.may_be_swapped)?;
        match (beside, self.found()?) {
            (Beside::Successor, _) | (Beside::Original | Beside::Nothing, Found::Old) => {}
            (Beside::Original | Beside::Foreign, Found::New(_)) => self.swap_in(&temporary)?,
            (Beside::Original | Beside::Foreign, _) => self.keep(&temporary)?,
            (Beside::Nothing, Found::New(file)) => self.rebuild(&file, barrier)?,
            (Beside::Nothing, Found::Torn(old, mode)) => self.overwrite(&old, mode, barrier)?,
            (Beside::Nothing, Found::Other) if disk.exists(&saved)? => {}
            (Beside::Nothing, Found::Other) => {
                self.slot.put(&saved, (self.replaced)()?.bytes(), barrier)?
            }
        }
        // This or an earlier attempt may have had to keep something.
        Ok(if disk.exists(&saved)? {
            Reversed::Blocked
        } else {
            Reversed::Yes
        })
    }

    fn found(&self) -> io::Result<Found> {
        let Rewrite { path, old, new, .. } = self.rewrite;
        let Some(file) = self.workspace.disk.current(path)? else {
            return Ok(Found::Other);
        };
        let mode = self.old_mode_of(&file);
        if file.stamp() == *old && file.metadata.mode == mode {
            return Ok(Found::Old);
        }
        if file.stamp() == *new {
            return Ok(Found::New(file));
        }
        let Some(written) = self
            .written_in_place()?
            .filter(|written| written.stamp() == *new)
        else {
            return Ok(Found::Other);
        };
        let old = self.old_bytes(&written)?;
        Ok(if is_mix(&file.bytes, &old, &written.bytes) {
            Found::Torn(old, mode)
        } else {
            Found::Other
        })
    }

    /// Restores a file that has the new bytes: by a swap, unless it was or has to be written in
    /// place.
    fn rebuild(&self, file: &Snapshot, barrier: &mut Barrier) -> io::Result<()> {
        let disk = &self.workspace.disk;
        let old = self.old_bytes(file)?;
        let mode = self.old_mode_of(file);
        let written = self.written_in_place()?;
        let rebuilt = self.record.rebuilt(self.index);
        if written.is_none()
            && disk
                .stage_successor(&self.rewrite.path, &rebuilt, (&old, mode), barrier)?
                .is_some()
        {
            barrier.wait()?;
            self.swap_in(&rebuilt)?;
            return disk.delete_tree(&rebuilt);
        }
        // With the new bytes on record, a restore that dies halfway is known for torn rather than
        // edited.
        if written.is_none_or(|written| written.bytes != file.bytes) {
            self.slot
                .put(&self.slot.in_place(self.index), &file.bytes, barrier)?;
            barrier.wait()?;
        }
        self.overwrite(&old, mode, barrier)
    }

    fn overwrite(&self, bytes: &[u8], mode: u32, barrier: &mut Barrier) -> io::Result<()> {
        self.workspace
            .open_in_place(&self.rewrite.path, self.file_locks)?
            .overwrite(bytes, mode, barrier)
    }

    /// The new bytes, if the file was, or was about to be, written in place.
    fn written_in_place(&self) -> io::Result<Option<Snapshot>> {
        self.workspace.disk.current(&self.slot.in_place(self.index))
    }

    fn old_bytes(&self, new: &Snapshot) -> io::Result<Vec<u8>> {
        (self.replaced)()?
            .old_bytes(&new.bytes, self.rewrite.old)
            .ok_or_else(damaged)
    }

    /// A change that left the mode alone is rolled back without touching it.
    fn old_mode_of(&self, file: &Snapshot) -> u32 {
        let Rewrite {
            old_mode, new_mode, ..
        } = *self.rewrite;
        if old_mode == new_mode {
            file.metadata.mode
        } else {
            old_mode
        }
    }

    /// Puts a file in the place of the `new` version, unless an editor has saved over that in this
    /// very instant.
    fn swap_in(&self, file: &RelPath) -> io::Result<()> {
        let Rewrite { path, new, .. } = self.rewrite;
        let disk = &self.workspace.disk;
        if !disk.exchange(file, path)? {
            disk.replace(file, path)?;
        } else if disk.stamp(file)?.is_some_and(|displaced| displaced != *new) {
            disk.exchange(file, path)?;
            self.keep(file)?;
        }
        Ok(())
    }

    fn keep(&self, file: &RelPath) -> io::Result<()> {
        let disk = &self.workspace.disk;
        let mut place = self.slot.saved(self.index);
        if disk.exists(&place)? {
            place = self.slot.saved(self.record.steps.len() + self.index);
        }
        disk.relocate(file, &place, &self.slot.move_paths(self.record, self.index))
    }
}

/// Whether `bytes` could be what is left of writing one of two versions over the other.
fn is_mix(bytes: &[u8], old: &[u8], new: &[u8]) -> bool {
    let fits = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte) || *byte == 0;
    (old.len().min(new.len())..=old.len().max(new.len())).contains(&bytes.len())
        && bytes.iter().enumerate().all(fits)
}
