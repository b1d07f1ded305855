//! What front matter holds, whatever its language.

use serde_json::{Map, Value};

/// Deeper values would not survive protobuf's limit on nesting.
pub(super) const MAX_DEPTH: usize = 30;

/// Keys with their values, in order.
pub type Values = Map<String, Value>;

/// What some changes come to for one block.
#[derive(Default)]
pub struct Effective<'a> {
    /// The keys that get another value.
    pub updated: Vec<(&'a str, &'a Value)>,
    /// The keys that are new.
    pub added: Vec<(&'a str, &'a Value)>,
    /// The keys that were there, and go.
    pub removed: Vec<&'a str>,
}
