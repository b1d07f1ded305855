//! Lazy walks in path order.

mod ahead;
mod listing;
mod parallel;
mod scope;
mod skipped;
mod walker;

pub use self::parallel::in_order;
pub use self::scope::Scope;
pub use self::skipped::Skipped;
pub use self::walker::Walk;
