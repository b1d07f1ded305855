//! The changes that are under way, or whose writers have died.

use std::collections::HashSet;
use std::io;

use super::handle::Journal;
use super::layout::{PENDING, state};
use super::record::Step;
use super::slot::Slot;
use super::stored::Stored;
use crate::disk::Lock;
use crate::relative::RelPath;

impl<'a> Journal<'a> {
    /// Whether any change is under way, or may be.
    pub(crate) fn is_busy(self) -> bool {
        !self
            .folders_in(&state(PENDING))
            .is_ok_and(|pending| pending.is_empty())
    }

    /// Whether a change is pending that no process is working on.
    pub(crate) fn has_abandoned(self) -> bool {
        let is_free = |path: &RelPath| {
            matches!(
                self.disk.open_folder(path).and_then(Lock::shared),
                Ok(Some(_))
            )
        };
        // One that was committed in the meantime is free too, but no longer there.
        let mut pending = self.folders_in(&state(PENDING)).into_iter().flatten();
        pending.any(|path| is_free(&path) && self.disk.exists(&path).unwrap_or(false))
    }

    /// Whether a pending change has any of these paths, or a folder above one.
    pub(crate) fn is_changing(self, paths: &[&RelPath]) -> bool {
        let ours: HashSet<_> = paths.iter().flat_map(|path| path.lineage()).collect();
        let is_ours = |theirs: &RelPath| ours.contains(theirs);
        let pending = self.folders_in(&state(PENDING)).into_iter().flatten();
        let mut changes = pending.flat_map(|folder| Stored::read(self.disk, folder));
        changes.any(|change| {
            change
                .record
                .steps
                .iter()
                .flat_map(Step::paths)
                .any(is_ours)
        })
    }

    /// Every pending change. With the whole root locked, all of them are abandoned.
    pub(crate) fn pending(self) -> io::Result<impl Iterator<Item = io::Result<Slot<'a>>>> {
        Ok(self
            .folders_in(&state(PENDING))?
            .into_iter()
            .map(move |path| Slot::open(self, path)))
    }

    /// Makes a pending change's folder again, after something like `git clean` has deleted it in
    /// mid-write.
    pub(crate) fn recreate_folder(self, slot: &mut Slot<'a>) -> io::Result<()> {
        if self.disk.exists(slot.path())? {
            return Ok(());
        }
        self.make_missing()?;
        slot.begin_again()
    }
}
