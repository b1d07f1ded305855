//! The web tools.

use crate::tool::Declared;

pub(super) fn tools() -> Vec<Declared> {
    Vec::new()
}
