//! Getting a file's next content ready, so that putting it in place is one short step.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::locks::{Patience, acquired};
use super::plan::{Template, with_executable};
use crate::disk::{self, Barrier, fault};
use crate::path::RelPath;
use crate::root::Workspace;

impl Workspace {
    /// Writes a new file under its temporary name.
    pub(super) fn stage_new(&self, temporary: &RelPath, bytes: &[u8], template: &Template) -> io::Result<File> {
        let Some(model) = &template.like else {
            return self.write_new(temporary, bytes, with_executable(0o666, template.executable));
        };
        let file = self.write_new(temporary, bytes, 0o600)?;
        // Not every user may give a file away, and there is no old file here that could be written in place instead.
        let _ = self.disk.open(&model.path.path).and_then(|(model, _)| disk::copy_attributes(&model, &file));
        disk::set_mode(&file, with_executable(model.metadata.mode, template.executable))?;
        Ok(file)
    }

    /// Writes a file's successor under its temporary name. Gives nothing if no successor could be the same file to
    /// everyone, because of hard links, a bind mount, its owner or its folder; then it must be written in place.
    pub(super) fn stage_successor(
        &self,
        path: &RelPath,
        temporary: &RelPath,
        bytes: &[u8],
        mode: u32,
    ) -> io::Result<Option<File>> {
        let (original, metadata) = self.disk.open(path)?;
        let folder = self.disk.stat(&path.parent())?.ok_or(ErrorKind::NotFound)?;
        if metadata.links > 1 || disk::is_mount_point(&original, &folder)? {
            return Ok(None);
        }
        let staged = self.write_new(temporary, bytes, 0o600).and_then(|file| {
            disk::copy_attributes(&original, &file)?;
            disk::set_mode(&file, mode)?;
            Ok(file)
        });
        match staged.as_ref().map_err(io::Error::kind) {
            Err(
                ErrorKind::PermissionDenied
                | ErrorKind::ReadOnlyFilesystem
                | ErrorKind::InvalidInput
                | ErrorKind::Unsupported,
            ) => self.disk.delete_tree(temporary).map(|()| None),
            _ => staged.map(Some),
        }
    }

    /// Overwrites a file. Unless the caller has its lock already, it waits for readers to finish.
    pub(super) fn write_in_place(&self, path: &RelPath, bytes: &[u8], mode: u32, is_locked: bool) -> io::Result<()> {
        let file = self.disk.open_to_write(path)?;
        let mut patience = Patience::new(self);
        while !is_locked && !acquired(file.try_lock())? {
            patience.wait(path).map_err(|_| io::Error::other("another program keeps it locked"))?;
        }
        disk::overwrite(&file, bytes)?;
        disk::set_mode(&file, mode)?;
        let mut barrier = Barrier::default();
        barrier.add(&file)?;
        barrier.wait()
    }

    fn write_new(&self, path: &RelPath, bytes: &[u8], mode: u32) -> io::Result<File> {
        let mut file = self.disk.create(path, mode)?;
        fault::tear(&file, bytes)?;
        file.write_all(bytes)?;
        Ok(file)
    }
}
