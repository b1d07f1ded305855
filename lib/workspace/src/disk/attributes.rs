//! What makes a file itself, apart from its bytes.

use std::fs::File;
use std::io;

use rustix::fs::{self, Mode};

use super::{Metadata, fault};

pub(super) fn mode(bits: u32) -> Mode {
    Mode::from_bits_truncate(bits as fs::RawMode)
}

pub(crate) fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    fault::point()?;
    if Metadata::of(file)?.mode == bits { Ok(()) } else { Ok(fs::fchmod(file, mode(bits))?) }
}

/// Gives `copy` the owner, group and extended attributes (ACLs among them) of `original`.
pub(crate) fn copy_attributes(original: &File, copy: &File) -> io::Result<()> {
    let (wanted, found) = (Metadata::of(original)?, Metadata::of(copy)?);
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

/// Whether a file is bind-mounted, so that nothing can be renamed over it.
pub(crate) fn is_mount_point(file: &File, folder: &Metadata) -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    if let Ok(stat) = fs::statx(file, "", fs::AtFlags::EMPTY_PATH, fs::StatxFlags::empty())
        && stat.stx_attributes_mask.contains(fs::StatxAttributes::MOUNT_ROOT)
    {
        return Ok(stat.stx_attributes.contains(fs::StatxAttributes::MOUNT_ROOT));
    }
    Ok(Metadata::of(file)?.id.device != folder.id.device)
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod extended {
    use std::collections::BTreeMap;
    use std::fs::File;

    use rustix::fs;
    use rustix::io::{Errno, Result};

    pub(super) fn read(file: &File) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
        let names = match sized(|buffer| fs::flistxattr(file, buffer)) {
            Err(Errno::NOTSUP) => Vec::new(),
            names => names?,
        };
        let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        names.map(|name| Ok((name.to_vec(), sized(|buffer| fs::fgetxattr(file, name, buffer))?))).collect()
    }

    /// Makes a call that reports the size it needs when given no room.
    fn sized(call: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
        let mut buffer = vec![0; call(&mut [])?];
        if !buffer.is_empty() {
            let len = call(&mut buffer)?;
            buffer.truncate(len);
        }
        Ok(buffer)
    }
}
