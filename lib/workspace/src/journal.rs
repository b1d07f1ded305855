//! The journal, which gives both crash recovery and undo. `docs/journal.md` has its format.
//!
//! A change is a [`Slot`]: one folder, which a rename takes from each state to the next.

mod folder;
mod history;
mod layout;
mod record;
mod seal;
mod slot;

pub(crate) use self::folder::Journal;
pub(crate) use self::layout::{OWN_FOLDER, STATE};
pub(crate) use self::record::{Payload, Record, Step, is_temporary};
pub(crate) use self::slot::Slot;
