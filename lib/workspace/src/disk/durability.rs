use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};

use super::fault;
use super::handle::{Disk, unless};
use super::metadata::{FileId, Metadata};
use crate::relative::RelPath;

/// Above this many files, one sync of their file system is faster than a sync of each.
const MAX_SEPARATE_SYNCS: usize = 16;

/// Files and folders that must be on disk before the next step.
#[derive(Default)]
pub(crate) struct Barrier {
    waiting: BTreeMap<FileId, File>,
    overflowed: bool,
    /// A folder may be written but not opened, so only a sync of everything reaches it.
    has_closed_folder: bool,
}

impl Barrier {
    pub(crate) fn add(&mut self, file: &File) -> io::Result<()> {
        self.add_known(file, Metadata::of(file)?.id)
    }

    pub(crate) fn add_known(&mut self, file: &File, id: FileId) -> io::Result<()> {
        if self.waiting.contains_key(&id) {
            return Ok(());
        }
        if self.waiting.len() >= MAX_SEPARATE_SYNCS {
            if !devkit_platform::can_sync_file_system() {
                self.wait()?;
            } else if self
                .waiting
                .keys()
                .any(|waiting| waiting.device == id.device)
            {
                self.overflowed = true;
                return Ok(());
            }
        }
        self.waiting.insert(id, file.try_clone()?);
        Ok(())
    }

    /// Adds the folder that holds a path, unless that is gone too.
    pub(crate) fn add_parent(&mut self, disk: &Disk, path: &RelPath) -> io::Result<()> {
        let added = disk
            .open_folder(&path.parent())
            .and_then(|folder| self.add(&folder));
        self.has_closed_folder |= added
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
        unless(
            &[
                ErrorKind::NotFound,
                ErrorKind::NotADirectory,
                ErrorKind::PermissionDenied,
            ],
            added,
        )
    }

    /// Returns once all that was added is on disk.
    pub(crate) fn wait(&mut self) -> io::Result<()> {
        let Self {
            waiting,
            overflowed,
            has_closed_folder,
        } = std::mem::take(self);
        if has_closed_folder {
            rustix::fs::sync();
        }
        let mut synced_device = None;
        for (id, file) in waiting {
            fault::point()?;
            if !overflowed {
                devkit_platform::sync_file(&file)?;
            } else if synced_device.replace(id.device) != Some(id.device) {
                devkit_platform::sync_file_system(&file)?;
            }
        }
        Ok(())
    }
}
