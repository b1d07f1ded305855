//! Searching a line that arrives in pieces, and may be larger than memory.

use devkit_proto::files::v1::Excerpt;

use super::excerpt;
use super::pattern::Pattern;

/// A line up to this length is searched whole.
const WINDOW_BYTES: usize = 4 << 20;
/// How much each window shares with the one before. In a longer line, only a match up to this length is sure to be
/// found.
const OVERLAP_BYTES: usize = 64 << 10;

/// The latest part of a line.
#[derive(Default)]
pub(super) struct Window {
    bytes: Vec<u8>,
    /// What is shown of the line so far, once its start has been dropped.
    shown: Option<Excerpt>,
}

impl Window {
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub(super) fn push(&mut self, pattern: &Pattern, piece: &[u8]) {
        if self.bytes.len() > WINDOW_BYTES {
            self.shown = Some(self.search(pattern, false));
            self.bytes.drain(..self.bytes.len() - OVERLAP_BYTES - 2 * excerpt::ENOUGH_BYTES);
        }
        self.bytes.extend(piece);
    }

    /// Ends the line, which is context unless it matched.
    pub(super) fn finish(&mut self, pattern: &Pattern, number: u64) -> Excerpt {
        let line = self.search(pattern, true);
        self.bytes.clear();
        Excerpt { number, ..line }
    }

    /// A window's edges are not the line's, so `^`, `$` and `\b` must not see them, and excerpts must not end there.
    fn search(&mut self, pattern: &Pattern, is_last: bool) -> Excerpt {
        let shown = match self.shown.take() {
            Some(matched) if !matched.is_context => return matched,
            shown => shown,
        };
        let from = if shown.is_some() { excerpt::ENOUGH_BYTES } else { 0 };
        // A match in the margin is left to the next window. One that is too long for that counts here.
        let margin = if is_last { usize::MAX } else { self.bytes.len() - excerpt::ENOUGH_BYTES };
        let found = pattern.find(&self.bytes, from).filter(|found| found.end < margin || found.len() > OVERLAP_BYTES);
        match (found, shown) {
            (None, Some(start)) => start,
            (found, _) => excerpt::of(0, &self.bytes, found),
        }
    }
}
