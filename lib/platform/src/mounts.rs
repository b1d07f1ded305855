//! Telling mounts apart. Without these answers, only the device number is left, which a bind mount
//! shares.

use std::fs::File;

/// The ID of the mount that an open entry is on, if the system tells it.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn mount_id(entry: &File) -> Option<u64> {
    #[cfg(target_os = "linux")]
    return statx(entry, rustix::fs::StatxFlags::MNT_ID).map(|stat| stat.stx_mnt_id);
    #[cfg(not(target_os = "linux"))]
    None
}

/// Whether something is mounted at an open entry, if the system tells that.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn is_mount_root(entry: &File) -> Option<bool> {
    #[cfg(target_os = "linux")]
    {
        let flag = rustix::fs::StatxAttributes::MOUNT_ROOT;
        let stat = statx(entry, rustix::fs::StatxFlags::empty())?;
        stat.stx_attributes_mask
            .contains(flag)
            .then(|| stat.stx_attributes.contains(flag))
    }
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(target_os = "linux")]
fn statx(entry: &File, wanted: rustix::fs::StatxFlags) -> Option<rustix::fs::Statx> {
    if !crate::branch::is_linux() {
        return None;
    }
    rustix::fs::statx(entry, "", rustix::fs::AtFlags::EMPTY_PATH, wanted).ok()
}
