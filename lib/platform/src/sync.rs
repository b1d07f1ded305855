//! Getting bytes onto the disk.

use std::fs::File;
use std::io;

use rustix::io::Errno;

use crate::branch::is_linux;

/// Returns once a file or folder is on disk. On Apple's systems the standard library uses
/// `F_FULLFSYNC` for this.
pub fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| {
        // SMB and FUSE may have no way to sync a folder.
        let is_unsupported = matches!(
            Errno::from_io_error(&error),
            Some(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS)
        );
        if is_unsupported && file.metadata()?.is_dir() {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// Allocates a file's first `len` bytes without changing it, so that writing them cannot run out of
/// space. Does nothing where that is not possible.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn reserve_space(file: &File, len: u64) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if is_linux()
        && let Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) =
            rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, len)
    {
        return Err(error.into());
    }
    Ok(())
}

/// Whether [`sync_file_system`] can be relied on.
pub fn can_sync_file_system() -> bool {
    is_linux()
}

/// Returns once all on a file's file system is on disk.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn sync_file_system(file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if is_linux() {
        return Ok(rustix::fs::syncfs(file)?);
    }
    Err(io::ErrorKind::Unsupported.into())
}
