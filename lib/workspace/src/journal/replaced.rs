use std::time::Instant;

use devkit_text::delta::Delta;

use crate::disk::Stamp;

/// A delta of up to this size is always kept as one, since it allows an undo around later edits.
const SMALL_BYTES: usize = 64 << 10;

/// What a record holds of the earlier version of a file.
pub(crate) enum Replaced {
    Lines(Delta),
    Whole(Vec<u8>),
}

impl Replaced {
    /// The stored form of what a rewrite replaces, and the stamp of that if it is a delta.
    pub(crate) fn encode(old: Vec<u8>, new: &[u8], deadline: Instant) -> (Vec<u8>, Option<Stamp>) {
        let delta = Delta::between(&old, new, deadline).encode();
        if delta.len() > old.len().max(SMALL_BYTES) {
            (old, None)
        } else {
            let stamp = Stamp::of(&delta);
            (delta, Some(stamp))
        }
    }

    /// Reads the stored form.
    pub(crate) fn decode(bytes: Vec<u8>, is_delta: bool) -> Option<Self> {
        if is_delta {
            Delta::decode(&bytes).map(Self::Lines)
        } else {
            Some(Self::Whole(bytes))
        }
    }

    /// The bytes that have the stamp `old`, given the `new` ones.
    pub(crate) fn old_bytes(&self, new: &[u8], old: Stamp) -> Option<Vec<u8>> {
        let bytes = match self {
            Self::Lines(delta) => delta.revert(new)?,
            Self::Whole(bytes) => bytes.clone(),
        };
        (Stamp::of(&bytes) == old).then_some(bytes)
    }

    /// All that is known of the old bytes without the new ones.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Lines(delta) => delta.replaced(),
            Self::Whole(bytes) => bytes,
        }
    }
}
