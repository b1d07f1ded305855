//! What makes a file itself, apart from its bytes.

use std::fs::File;
use std::io;

use rustix::fs::{self, Mode};

use super::{Disk, Metadata, fault};
use crate::path::RelPath;

pub(super) fn mode(bits: u32) -> Mode {
    Mode::from_bits_truncate(bits as fs::RawMode)
}

pub(crate) fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    fault::point()?;
    match fs::fchmod(file, mode(bits)) {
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
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        let (wanted, found) = (extended::read(original)?, extended::read(copy)?);
        for name in found.keys().filter(|name| !wanted.contains_key(*name)) {
            fs::fremovexattr(copy, &**name)?;
        }
        for (name, value) in wanted.iter().filter(|(name, value)| found.get(*name) != Some(value)) {
            fs::fsetxattr(copy, &**name, value, fs::XattrFlags::empty())?;
        }
    }
    Ok(())
}

impl Disk {
    /// Hands an entry to the root folder's owner, who would otherwise be locked out by one call from the superuser.
    pub(crate) fn give_to_owner(&self, entry: &File) -> io::Result<()> {
        let root = fs::fstat(&self.root)?;
        std::os::unix::fs::fchown(entry, Some(root.st_uid), Some(root.st_gid))
    }

    /// Gives the same for two folders if an entry can be renamed from one to the other.
    pub(crate) fn mount_of(&self, folder: &RelPath) -> io::Result<(u64, u64)> {
        let folder = File::from(self.open_with(folder, super::SEARCH)?);
        let device = Metadata::of(&folder)?.id.device;
        #[cfg(target_os = "linux")]
        if let Ok(stat) = fs::statx(&folder, "", fs::AtFlags::EMPTY_PATH, fs::StatxFlags::MNT_ID) {
            return Ok((device, stat.stx_mnt_id));
        }
        Ok((device, 0))
    }

    /// Whether an open entry of a `folder` is mounted there, so that it cannot be renamed, nor anything over it.
    pub(crate) fn is_mount_point(&self, entry: &File, folder: &RelPath) -> io::Result<bool> {
        #[cfg(target_os = "linux")]
        if let Ok(stat) = fs::statx(entry, "", fs::AtFlags::EMPTY_PATH, fs::StatxFlags::empty())
            && stat.stx_attributes_mask.contains(fs::StatxAttributes::MOUNT_ROOT)
        {
            return Ok(stat.stx_attributes.contains(fs::StatxAttributes::MOUNT_ROOT));
        }
        Ok(Metadata::of(entry)?.id.device != self.stat(folder)?.ok_or(io::ErrorKind::NotFound)?.id.device)
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod extended {
    use std::collections::BTreeMap;
    use std::fs::File;

    use rustix::fs;
    use rustix::io::{Errno, Result};

    pub(super) fn read(file: &File) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
        let names = match fs::flistxattr_query(file) {
            Err(Errno::NOTSUP) => Vec::new(),
            len => filled(len?, |buffer| fs::flistxattr(file, buffer))?,
        };
        let value = |name| filled(fs::fgetxattr_query(file, name)?, |buffer| fs::fgetxattr(file, name, buffer));
        let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        names.map(|name| Ok((name.to_vec(), value(name)?))).collect()
    }

    fn filled(len: usize, fill: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
        let mut buffer = vec![0; len];
        if len > 0 {
            let len = fill(&mut buffer)?;
            buffer.truncate(len);
        }
        Ok(buffer)
    }
}
