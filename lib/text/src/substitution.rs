//! From the matches of a pattern to splices, whichever engine finds them.

use std::ops::Range;

use crate::replacement::Replacement;
use crate::splice::Splice;

/// Each match is held as a splice.
const MAX_MATCHES: usize = 2_000_000;
const MAX_NEW_BYTES: usize = 64 << 20;

/// There are more matches, or there is more new text, than can be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "has over 2,000,000 matches, or over 64 MiB of replacements; use a narrower pattern or a \
     shorter replacement"
)]
pub struct TooManyMatches;

/// Collects the splices that replace some matches in one text.
pub struct Substitution<'a> {
    replacement: &'a Replacement,
    splices: Vec<Splice>,
    new_bytes: usize,
}

impl<'a> Substitution<'a> {
    /// Starts with no match.
    pub fn new(replacement: &'a Replacement) -> Self {
        Self {
            replacement,
            splices: Vec::new(),
            new_bytes: 0,
        }
    }

    /// Adds the next match, given the text of each of its groups.
    pub fn add<'t>(
        &mut self,
        range: Range<usize>,
        text_of: impl Fn(usize) -> Option<&'t str>,
    ) -> Result<(), TooManyMatches>
    where
        'a: 't,
    {
        let pieces = || self.replacement.expand(&text_of);
        self.new_bytes += pieces().map(str::len).sum::<usize>();
        if self.splices.len() == MAX_MATCHES || self.new_bytes > MAX_NEW_BYTES {
            return Err(TooManyMatches);
        }
        self.splices
            .push(Splice::new(range, pieces().collect::<String>()));
        Ok(())
    }

    /// A splice for each match.
    pub fn finish(self) -> Vec<Splice> {
        self.splices
    }
}
