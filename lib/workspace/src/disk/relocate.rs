//! Taking an entry from one place to another, also where one rename cannot.
//!
//! | Where | How | What a crash leaves |
//! | --- | --- | --- |
//! | Mostly | One rename | The entry, at one place |
//! | A new spelling of a name | Two renames | Or else at [`MovePaths::parked`] |
//! | A folder of an overlay's lower layer | Its entries one by one | Some at each place, and [`MovePaths::marker`] |
//! | Another file system | A copy, and then the original goes | The entry at one place or both, and scratch entries |

use std::ffi::OsString;
use std::io::{self, ErrorKind};

use super::attributes::{copy_attributes, set_mode};
use super::durability::Barrier;
use super::handle::{Disk, unless};
use super::metadata::{Kind, Metadata};
use super::spelling::is_respelling;
use crate::relative::RelPath;

/// The hidden paths that one relocation may use.
pub(crate) struct MovePaths {
    /// Where the only copy of the entry may wait, beside its old place.
    pub(crate) parked: RelPath,
    /// The name, beside either place, of a copy that is being made or deleted.
    pub(crate) scratch: OsString,
    /// A file that exists while the entry is in pieces.
    pub(crate) marker: RelPath,
}

/// What an interrupted relocation came to when it was reversed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reversed {
    /// The entry is at its old place, or nowhere to be found.
    Yes,
    /// Something else has taken its old place, so it is at the new one.
    Blocked,
    /// It is known to have been moved, and is at neither place.
    Lost,
}

impl Disk {
    /// Moves an entry to a free place.
    pub(crate) fn relocate(
        &self,
        from: &RelPath,
        to: &RelPath,
        move_paths: &MovePaths,
    ) -> io::Result<()> {
        if is_respelling(from, to) {
            self.relocate(from, &move_paths.parked, move_paths)?;
            return self.rename(&move_paths.parked, to);
        }
        match self.rename(from, to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
            renamed => return renamed,
        }
        if self.is_same_mount(from, to)? {
            self.marked(&move_paths.marker, || self.move_in_pieces(from, to))
        } else {
            self.move_by_copy(from, to, move_paths)
        }
    }

    /// Brings an entry back to `from`, however far [`Disk::relocate`] got with it. Can be
    /// interrupted and run again.
    pub(crate) fn reverse_relocation(
        &self,
        from: &RelPath,
        to: &RelPath,
        move_paths: &MovePaths,
    ) -> io::Result<Reversed> {
        let [old_scratch, new_scratch] =
            [from, to].map(|place| place.parent().join(&move_paths.scratch));
        if self.exists(&move_paths.marker)? {
            for peer in [&move_paths.parked, &old_scratch, to] {
                if self.exists(peer)? && self.is_same_mount(from, peer)? {
                    self.move_in_pieces(peer, from)?;
                    break;
                }
            }
            self.unlink(&move_paths.marker)?;
        }
        self.delete_tree(&old_scratch)?;
        self.delete_tree(&new_scratch)?;

        let exists = |path| {
            if is_respelling(from, to) {
                self.exists_as_spelt(path)
            } else {
                self.exists(path)
            }
        };
        let is_parked = self.exists(&move_paths.parked)?;
        if !is_parked && !exists(to)? {
            return Ok(Reversed::Yes);
        }
        let place = if is_parked { &move_paths.parked } else { to };
        let has_folder = self
            .stat(&from.parent())?
            .is_some_and(|found| found.kind == Kind::Directory);
        if has_folder && !exists(from)? {
            return self
                .relocate(place, from, move_paths)
                .map(|()| Reversed::Yes);
        }
        if is_parked {
            self.relocate(place, to, move_paths)?;
        } else if has_folder && !self.is_same_mount(from, to)? && self.is_copy(from, to)? {
            self.rename(to, &new_scratch)?;
            return self.delete_tree(&new_scratch).map(|()| Reversed::Yes);
        }
        Ok(Reversed::Blocked)
    }

    /// Whether the folders of two paths are on one mount.
    pub(crate) fn is_same_mount(&self, one: &RelPath, other: &RelPath) -> io::Result<bool> {
        Ok(self.mount_of(&one.parent())? == self.mount_of(&other.parent())?)
    }

    fn move_by_copy(&self, from: &RelPath, to: &RelPath, move_paths: &MovePaths) -> io::Result<()> {
        let [original, copy] = [from, to].map(|place| place.parent().join(&move_paths.scratch));
        self.copy_tree(from, &copy)?;
        self.rename(&copy, to)?;
        self.sync_parent(to)?;
        self.relocate(from, &original, move_paths)?;
        if !self.is_copy(&original, to)? {
            self.rename(&original, from)?;
            return Err(io::Error::other("it changed while it was being copied"));
        }
        self.delete_tree(&original)
    }

    /// Joins `from` with whatever part of it is at `to` already.
    fn move_in_pieces(&self, from: &RelPath, to: &RelPath) -> io::Result<()> {
        let found = self.stat(from)?.ok_or(ErrorKind::NotFound)?;
        let obstacles = [ErrorKind::CrossesDevices, ErrorKind::AlreadyExists];
        match self.rename(from, to) {
            Err(error) if found.kind == Kind::Directory && obstacles.contains(&error.kind()) => {}
            renamed => return renamed,
        }
        let is_new = !self.exists(to)?;
        unless(
            &[ErrorKind::AlreadyExists],
            self.make_folder(to, found.mode | 0o700),
        )?;
        let folder = self.open_folder(to)?;
        if is_new {
            // Not every user may give a folder away.
            let _ = copy_attributes(
                (&self.open_folder(from)?, &found),
                (&folder, &Metadata::of(&folder)?),
            );
            set_mode(&folder, found.mode)?;
        }
        for (name, _) in self.list(from)? {
            self.move_in_pieces(&from.join(&name), &to.join(&name))?;
        }
        devkit_platform::sync_file(&folder)?;
        self.remove_empty_folder(from)
    }

    /// The marker outlasts a failure, for [`Disk::reverse_relocation`] to find.
    fn marked(&self, marker: &RelPath, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        self.create(marker, 0o600)?;
        self.sync_parent(marker)?;
        work()?;
        self.unlink(marker)
    }

    fn sync_parent(&self, path: &RelPath) -> io::Result<()> {
        let mut barrier = Barrier::default();
        barrier.add_parent(self, path)?;
        barrier.wait()
    }
}
