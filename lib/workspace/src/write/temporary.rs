//! Getting a file's next content ready, so that putting it in place is one short step.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::locks::FileLocks;
use super::plan::{Template, with_executable};
use crate::disk::{self, Barrier, Disk, FileId, Lock, Metadata, fault};
use crate::lock_timeout::{LockTimeout, WaitedTime};
use crate::relative::RelPath;
use crate::workspace::Workspace;

impl Disk {
    /// Writes a new file under its temporary name.
    pub(super) fn stage_new(
        &self,
        temporary: &RelPath,
        bytes: &[u8],
        template: &Template,
        barrier: &mut Barrier,
    ) -> io::Result<File> {
        let mode = if template.like.is_some() {
            0o600
        } else {
            with_executable(0o666, template.executable)
        };
        let (file, blank) = self.write_new(temporary, bytes, mode)?;
        if let Some(model) = &template.like {
            // Not every user may give a file away, and there is no old file here to write in place
            // instead.
            let _ = self
                .open(&model.path.path)
                .and_then(|opened| disk::copy_attributes((&opened.0, &opened.1), (&file, &blank)));
            disk::set_mode(
                &file,
                with_executable(model.metadata.mode, template.executable),
            )?;
        } else {
            self.give_to_owner(temporary);
        }
        barrier.add_known(&file, blank.id)?;
        Ok(file)
    }

    /// Writes a file's successor under its temporary name. Gives nothing if no successor could be
    /// the same file to everyone, because of hard links, a bind mount, its owner or its folder;
    /// then it must be written in place.
    pub(super) fn stage_successor(
        &self,
        path: &RelPath,
        temporary: &RelPath,
        (bytes, mode): (&[u8], u32),
        barrier: &mut Barrier,
    ) -> io::Result<Option<(File, FileId)>> {
        let (original, found) = self.open(path)?;
        if found.links > 1 || self.is_mount_point(path, &found)? {
            return Ok(None);
        }
        let staged = self
            .write_new(temporary, bytes, 0o600)
            .and_then(|(file, blank)| {
                disk::copy_attributes((&original, &found), (&file, &blank))?;
                disk::set_mode(&file, mode)?;
                barrier.add_known(&file, blank.id)?;
                Ok((file, blank.id))
            });
        match staged.as_ref().map_err(io::Error::kind) {
            Err(
                ErrorKind::PermissionDenied
                | ErrorKind::ReadOnlyFilesystem
                | ErrorKind::InvalidInput
                | ErrorKind::Unsupported,
            ) => self.delete_tree(temporary).map(|()| None),
            _ => staged.map(Some),
        }
    }

    fn write_new(&self, path: &RelPath, bytes: &[u8], mode: u32) -> io::Result<(File, Metadata)> {
        let mut file = self.create(path, mode)?;
        fault::tear(&file, bytes)?;
        file.write_all(bytes)?;
        Metadata::of(&file).map(|metadata| (file, metadata))
    }
}

/// A file that is open to be overwritten, and that none of Devkit's readers is reading.
pub(super) struct InPlace {
    file: File,
    _lock: Option<Lock>,
}

impl Workspace {
    /// Unless the caller has the file's lock already, this waits for readers to finish.
    pub(super) fn open_in_place(&self, path: &RelPath, locks: FileLocks) -> io::Result<InPlace> {
        let file = self.disk.open_to_write(path)?;
        // A rollback must get its turn even if the call has used up its time.
        let wait = || LockTimeout::uninterruptible(&WaitedTime::default()).lock(file.try_clone()?);
        let lock = (locks == FileLocks::NotHeld).then(wait).transpose()?;
        Ok(InPlace { file, _lock: lock })
    }
}

impl InPlace {
    pub(super) fn overwrite(
        self,
        bytes: &[u8],
        mode: u32,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        disk::overwrite(&self.file, bytes)?;
        disk::set_mode(&self.file, mode)?;
        barrier.add(&self.file)
    }
}
