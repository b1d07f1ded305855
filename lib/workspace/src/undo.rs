//! Undo and redo. Each is a transaction like any other, so it is all or nothing and can itself be
//! taken back.
//!
//! `selection` picks the steps to reverse. `rewind` reverses them, the last first, in a picture of
//! the tree (`tree`) and of the files' bytes (`content`). That gives the steps to take, or else a
//! preview (`differences`).

mod content;
mod differences;
mod entry;
mod filter;
mod parts;
mod requests;
mod rewind;
mod selection;
mod tree;
mod versions;

pub use self::differences::Difference;
pub use self::entry::Entry;
pub use self::requests::{Reverted, RevertedChange};
pub use self::selection::Selection;
