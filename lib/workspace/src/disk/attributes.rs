//! What makes a file itself, apart from its bytes.

use std::fs::File;
use std::io;

use rustix::fs::{self, Mode};

use super::fault;
use super::handle::Disk;
use super::metadata::Metadata;
use crate::relative::RelPath;

pub(crate) fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    fault::point()?;
    match fs::fchmod(file, Mode::from_bits_truncate(bits as fs::RawMode)) {
        // Only its owner may set a file's mode, even to what it is.
        Err(_) if Metadata::of(file)?.mode == bits => Ok(()),
        outcome => Ok(outcome?),
    }
}

/// Gives `copy` the owner, group and extended attributes (ACLs among them) of `original`.
pub(crate) fn copy_attributes(
    (original, wanted): (&File, &Metadata),
    (copy, found): (&File, &Metadata),
) -> io::Result<()> {
    if (wanted.uid, wanted.gid) != (found.uid, found.gid) {
        std::os::unix::fs::fchown(copy, Some(wanted.uid), Some(wanted.gid))?;
    }
    Ok(devkit_platform::copy_extended_attributes(original, copy)?)
}

impl Disk {
    /// Hands an entry to the root folder's owner, who would otherwise be locked out by one call
    /// from the superuser.
    pub(crate) fn give_to_owner(&self, entry: &File) -> io::Result<()> {
        let root = fs::fstat(&self.root)?;
        std::os::unix::fs::fchown(entry, Some(root.st_uid), Some(root.st_gid))
    }

    /// Gives the same for two folders if an entry can be renamed from one to the other.
    pub(crate) fn mount_of(&self, folder: &RelPath) -> io::Result<(u64, u64)> {
        let folder = File::from(self.open_with(folder, devkit_platform::search_flags())?);
        Ok((
            Metadata::of(&folder)?.id.device,
            devkit_platform::mount_id(&folder).unwrap_or(0),
        ))
    }

    /// Whether an open entry of a `folder` is mounted there, so that it cannot be renamed, nor
    /// anything over it.
    pub(crate) fn is_mount_point(&self, entry: &File, folder: &RelPath) -> io::Result<bool> {
        if let Some(answer) = devkit_platform::is_mount_root(entry) {
            return Ok(answer);
        }
        Ok(Metadata::of(entry)?.id.device
            != self.stat(folder)?.ok_or(io::ErrorKind::NotFound)?.id.device)
    }
}
