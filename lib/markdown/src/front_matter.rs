//! Reading front matter, and changing its top-level keys in place.

mod block;
mod scalar;
mod toml;
mod values;
mod yaml;

pub use self::block::{Block, Changes, is_misplaced};
pub use self::values::{Effective, Values};
