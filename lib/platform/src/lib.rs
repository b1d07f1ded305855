//! All that differs between systems: `openat2`, `renameat2`, `syncfs`, `statx`, ACLs, `/proc`,
//! netlink, the scheduler and the sandbox.
//!
//! Each function tries what Linux offers, and otherwise does its best with POSIX.
//! `DEVKIT_PLATFORM=portable` makes it skip the first part, so that the second can be tested on
//! Linux.

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod attributes;
mod branch;
mod mounts;
mod open_files;
mod paths;
mod processes;
mod sandbox;
mod scheduling;
mod sockets;
mod sync;

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
pub use attributes::copy_extended_attributes;
pub use mounts::{is_mount_root, mount_id};
pub use open_files::{
    inherited_open_file_limit, open_file_limit, raise_open_file_limit, set_open_file_limit,
};
pub use paths::{
    exchange, open_beneath, rename_without_replacing, renames_without_replacing, search_flags,
};
pub use processes::{adopt_orphans, descendants, ignores_hangup, own_program};
pub use sandbox::{Isolation, Mounts, Sandbox, confine_to_computing, has_landlock};
pub use scheduling::allow_preemption;
pub use sockets::socket_owner;
pub use sync::{can_sync_file_system, reserve_space, sync_file, sync_file_system};

/// These systems have no extended attributes that Devkit can reach.
#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
pub fn copy_extended_attributes(_: &std::fs::File, _: &std::fs::File) -> rustix::io::Result<()> {
    Ok(())
}
