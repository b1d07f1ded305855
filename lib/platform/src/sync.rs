//! Getting bytes onto the disk.

use std::fs::File;
use std::io;

use crate::branch::is_linux;

/// Returns once a file or folder is on disk. On Apple's systems the standard library uses
/// `F_FULLFSYNC` for this.
pub fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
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
