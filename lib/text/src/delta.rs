//! What a change to a file replaced, which is all that it takes to revert it.
//!
//! This works on bytes, so it serves any encoding, and files that are not text at all.

mod lines;
mod merge;

use std::collections::HashMap;
use std::ops::Range;
use std::time::Instant;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use self::lines::{CONTEXT_LINES, LineEnd};
pub use self::merge::merge;
use self::merge::{Edit, differences, splice};

/// The most for the runs of a delta, multiplied by the size of its file. Beyond that, their context
/// is not used.
const MAX_SEARCHED_BYTES: usize = 256 << 20;
/// In place of the hash of context lines that cannot be relied on.
const NO_ANCHOR: u64 = 0;

/// The lines that a change replaced, and where their replacements are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delta {
    runs: Vec<Run>,
    /// The old bytes of all runs, one after another.
    replaced: Vec<u8>,
}

/// Some new lines. This is stored data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    start: usize,
    len: usize,
    replaced_len: usize,
    /// The hashes by which it is found in a file that has changed since: of itself, and of the
    /// lines around it.
    hash: u64,
    before: u64,
    after: u64,
}

/// Where some context lines are in a file.
#[derive(Clone, Copy)]
enum Seen {
    Never,
    At(usize),
    Repeatedly,
}

impl Delta {
    /// What is not compared by the `deadline` counts as replaced whole.
    pub fn between(old: &[u8], new: &[u8], deadline: Instant) -> Self {
        let line_end = LineEnd::of(new);
        let mut delta = Self::default();
        let edits = differences(new, old, deadline);
        let may_search = edits.len().saturating_mul(new.len()) <= MAX_SEARCHED_BYTES;
        // Lines that the file has twice could later lead to the wrong one, even if the right one is
        // gone by then.
        let anchor = |context: &[u8], bytes_on_its_side: usize| {
            let is_edge = context.len() == bytes_on_its_side
                && line_end
                    .starts_after(context, 0)
                    .nth(CONTEXT_LINES - 1)
                    .is_none();
            let finder = memmem::Finder::new(context);
            let is_only = || {
                finder
                    .find(new)
                    .is_some_and(|at| finder.find(&new[at + 1..]).is_none())
            };
            if is_edge || (may_search && is_only()) {
                xxh3_64(context)
            } else {
                NO_ANCHOR
            }
        };
        for Edit { range, bytes } in edits {
            delta.runs.push(Run {
                start: range.start,
                len: range.len(),
                replaced_len: bytes.len(),
                before: anchor(line_end.context_before(new, range.start), range.start),
                after: anchor(
                    line_end.context_after(new, range.end),
                    new.len() - range.end,
                ),
                hash: xxh3_64(&new[range]),
            });
            delta.replaced.extend_from_slice(bytes);
        }
        delta
    }

    /// Its stored form.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = postcard::to_stdvec(&self.runs).expect("numbers can always be encoded");
        bytes.extend_from_slice(&self.replaced);
        bytes
    }

    /// Reads what [`Delta::encode`] gave.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (runs, replaced): (Vec<Run>, _) = postcard::take_from_bytes(bytes).ok()?;
        let mut lengths = runs.iter().map(|run| run.replaced_len);
        let total = lengths.try_fold(0, usize::checked_add)?;
        (total == replaced.len()).then(|| Self {
            runs,
            replaced: replaced.to_vec(),
        })
    }

    /// The old lines, with nothing between them.
    pub fn replaced(&self) -> &[u8] {
        &self.replaced
    }

    /// The old bytes, given exactly the new ones.
    pub fn revert(&self, new: &[u8]) -> Option<Vec<u8>> {
        let ranges = self
            .runs
            .iter()
            .map(|run| Some(run.start..run.start.checked_add(run.len)?));
        splice(new, &self.edits(ranges)?, None)
    }

    /// Reverts the change in a file that has been edited since. Gives nothing unless each run is
    /// unchanged, and is next to lines that it had beside it and that occur only there.
    pub fn revert_by_context(&self, current: &[u8]) -> Option<Vec<u8>> {
        let line_end = LineEnd::of(current);
        let sightings = |wanted: fn(&Run) -> u64, context: fn(LineEnd, &[u8], usize) -> &[u8]| {
            let mut seen: HashMap<_, _> = self
                .runs
                .iter()
                .map(|run| (wanted(run), Seen::Never))
                .collect();
            for at in line_end.boundaries(current, 0..current.len()) {
                if let Some(seen) = seen.get_mut(&xxh3_64(context(line_end, current, at))) {
                    *seen = if matches!(seen, Seen::Never) {
                        Seen::At(at)
                    } else {
                        Seen::Repeatedly
                    };
                }
            }
            seen
        };
        let starts = sightings(|run| run.before, LineEnd::context_before);
        let ends = sightings(|run| run.after, LineEnd::context_after);
        let ranges = self
            .runs
            .iter()
            .map(|run| run.locate(current, starts[&run.before], ends[&run.after]));
        let edits = self.edits(ranges)?;
        let starts_line =
            |edit: &Edit<'_>| line_end.allows_line_after(&current[..edit.range.start]);
        edits
            .iter()
            .all(starts_line)
            .then(|| splice(current, &edits, Some(line_end)))?
    }

    /// Pairs the place of each run with its old bytes.
    fn edits(&self, ranges: impl Iterator<Item = Option<Range<usize>>>) -> Option<Vec<Edit<'_>>> {
        let mut rest = &self.replaced[..];
        let edits = self.runs.iter().zip(ranges).map(|(run, range)| {
            Some(Edit {
                range: range?,
                bytes: rest.split_off(..run.replaced_len)?,
            })
        });
        edits.collect()
    }
}

impl Run {
    /// Its place, given where the lines before it end and where those after it start.
    fn locate(&self, current: &[u8], start: Seen, end: Seen) -> Option<Range<usize>> {
        let is_there = |range: &Range<usize>| {
            current
                .get(range.clone())
                .is_some_and(|bytes| xxh3_64(bytes) == self.hash)
        };
        let from_start = start
            .once()
            .and_then(|start| Some(start..start.checked_add(self.len)?));
        let from_end = end
            .once()
            .and_then(|end| Some(end.checked_sub(self.len)?..end));
        match (from_start.filter(is_there), from_end.filter(is_there)) {
            (Some(one), Some(other)) => (one == other).then_some(one),
            // Where lines were only deleted, nothing of its own confirms the place.
            (one, other) => one.or(other).filter(|_| self.len > 0),
        }
    }
}

impl Seen {
    fn once(self) -> Option<usize> {
        match self {
            Self::At(at) => Some(at),
            Self::Never | Self::Repeatedly => None,
        }
    }
}
