use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use super::{Disk, FileId, Metadata, fault};
use crate::path::RelPath;

/// Above this many files, one sync of their file system is faster than a sync of each.
const MAX_SEPARATE_SYNCS: usize = 16;

/// Files and folders that must be on disk before the next step.
#[derive(Default)]
pub(crate) struct Barrier {
    waiting: BTreeMap<FileId, File>,
    overflowed: bool,
}

impl Barrier {
    pub(crate) fn add(&mut self, file: &File) -> io::Result<()> {
        let id = Metadata::of(file)?.id;
        if self.waiting.len() >= MAX_SEPARATE_SYNCS {
            if !cfg!(target_os = "linux") {
                self.wait()?;
            } else if self.waiting.keys().any(|waiting| waiting.device == id.device) {
                self.overflowed = true;
                return Ok(());
            }
        }
        self.waiting.insert(id, file.try_clone()?);
        Ok(())
    }

    /// Adds the folder that holds a path, unless that is gone too.
    pub(crate) fn add_parent(&mut self, disk: &Disk, path: &RelPath) -> io::Result<()> {
        let added = disk.open_folder(&path.parent()).and_then(|folder| self.add(&folder));
        super::unless(&[io::ErrorKind::NotFound, io::ErrorKind::NotADirectory], added)
    }

    /// Returns once all that was added is on disk.
    pub(crate) fn wait(&mut self) -> io::Result<()> {
        let Self { waiting, overflowed } = std::mem::take(self);
        let mut synced_device = None;
        for (id, file) in waiting {
            fault::point()?;
            if !overflowed {
                file.sync_all()?;
            } else if synced_device.replace(id.device) != Some(id.device) {
                #[cfg(target_os = "linux")]
                rustix::fs::syncfs(&file)?;
            }
        }
        Ok(())
    }
}
