//! The one writer: plan, lock, check, journal, write, sync.
//!
//! A planner changes a staged tree (`transaction`). Its net effect becomes steps (`plan`), which
//! `commit` takes.
//!
//! Planning comes before locking, since a change across files finds out only by reading which ones
//! it touches. If one of them has changed by the time it is locked, the change is planned again,
//! now with other writers kept out.

mod commit;
#[cfg(test)]
mod fault_tests;
mod forbidden;
mod guard;
mod locks;
mod mode;
mod net_effect;
mod own;
mod plan;
mod recovery;
mod restructure;
mod rollback;
mod run;
mod staged;
mod stale;
mod temporary;
mod transaction;
mod undo;

pub use self::commit::Change;
pub use self::guard::Guarded;
pub use self::mode::Mode;
pub use self::restructure::Removal;
pub use self::staged::{FileVersion, StagedFile};
pub use self::transaction::Transaction;
pub use self::undo::{Entry, FileState, Reversal};
