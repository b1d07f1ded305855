//! Telling mounts apart. Without these answers, only the device number is left, which a bind mount
//! shares.

use std::ffi::OsStr;
use std::os::fd::BorrowedFd;

/// The ID of the mount that an open entry is on, if the system tells it.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn mount_id(entry: BorrowedFd<'_>) -> Option<u64> {
    #[cfg(target_os = "linux")]
    return statx(entry, OsStr::new(""), rustix::fs::StatxFlags::MNT_ID)
        .map(|stat| stat.stx_mnt_id);
    #[cfg(not(target_os = "linux"))]
    None
}

/// Whether something is mounted at an entry of a folder, if the system tells that.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn is_mount_root(folder: BorrowedFd<'_>, name: &OsStr) -> Option<bool> {
    #[cfg(target_os = "linux")]
    {
        let flag = rustix::fs::StatxAttributes::MOUNT_ROOT;
        let stat = statx(folder, name, rustix::fs::StatxFlags::empty())?;
        stat.stx_attributes_mask
            .contains(flag)
            .then(|| stat.stx_attributes.contains(flag))
    }
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(target_os = "linux")]
fn statx(
    folder: BorrowedFd<'_>,
    name: &OsStr,
    wanted: rustix::fs::StatxFlags,
) -> Option<rustix::fs::Statx> {
    use rustix::fs::AtFlags;
    if !crate::branch::is_linux() {
        return None;
    }
    rustix::fs::statx(
        folder,
        name,
        AtFlags::EMPTY_PATH | AtFlags::SYMLINK_NOFOLLOW,
        wanted,
    )
    .ok()
}
