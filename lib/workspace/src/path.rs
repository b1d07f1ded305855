//! From what a caller typed to a path inside the root that it may see.

mod linked;
mod prefix;
mod resolve;
mod spelling;
mod visible;

pub use self::visible::VisiblePath;
