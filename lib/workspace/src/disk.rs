//! System calls, each relative to the root's handle and through no symlink.
//!
//! The resolver judges a path by where it ends up. Refusing symlinks here means that a link swapped
//! in after that judgement leads nowhere.

mod attributes;
mod content;
mod digest;
mod durability;
pub(crate) mod fault;
mod handle;
mod lock;
mod metadata;
mod relocate;
mod spelling;
mod tree;

pub(crate) use self::attributes::{copy_attributes, set_mode};
pub use self::content::{MAX_FILE_BYTES, Stamp};
pub(crate) use self::content::{Snapshot, overwrite, read_up_to};
pub(crate) use self::durability::Barrier;
pub(crate) use self::handle::{Disk, unless};
pub(crate) use self::lock::Lock;
pub(crate) use self::metadata::FileId;
pub use self::metadata::{Kind, Metadata};
pub(crate) use self::relocate::{MovePaths, Reversed};
pub(crate) use self::spelling::{Listings, is_respelling};
