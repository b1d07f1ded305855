use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;

use crate::disk::{Disk, Kind, Lock};
use crate::lock_timeout::{LockTimeout, WaitedTime};
use crate::relative::RelPath;

/// The journal as one call sees it. The other modules add its methods.
#[derive(Clone, Copy)]
pub(crate) struct Journal<'a> {
    pub(crate) disk: &'a Disk,
    pub(crate) waited: &'a WaitedTime,
    /// The highest change number that this program knows of. It outlasts a journal that is deleted.
    pub(crate) highest_number: &'a AtomicU64,
}

impl Journal<'_> {
    /// Locks one of the journal's own entries, which others hold only briefly.
    pub(super) fn lock(self, file: File) -> io::Result<Lock> {
        LockTimeout::uninterruptible(self.waited).lock(file)
    }

    pub(super) fn open_or_create(self, path: &RelPath) -> io::Result<File> {
        self.disk
            .open_to_write(path)
            .or_else(|_| match self.disk.create(path, 0o666) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    self.disk.open_to_write(path)
                }
                created => created.inspect(|_| self.disk.give_to_owner(path)),
            })
    }

    /// The folders in a folder, of which there are none if that is missing.
    pub(super) fn folders_in(self, folder: &RelPath) -> io::Result<Vec<RelPath>> {
        let entries = match self.disk.list(folder) {
            Err(error) if crate::error::is_missing_or_forbidden(&error) => Vec::new(),
            listed => listed?,
        };
        let folders = entries
            .into_iter()
            .filter(|(_, kind)| *kind == Kind::Directory);
        Ok(folders.map(|(name, _)| folder.join(name)).collect())
    }
}
