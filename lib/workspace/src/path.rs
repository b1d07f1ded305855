//! From what a caller typed to a path inside the root that it may see.

mod linked;
mod resolve;
mod visible;

pub use self::visible::VisiblePath;
