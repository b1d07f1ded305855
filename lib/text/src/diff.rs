//! Which lines differ between two texts.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

/// A run of old lines, and the new lines in their place. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Indices of the old lines.
    pub old: Range<usize>,
    /// Indices of the new lines.
    pub new: Range<usize>,
}

/// The runs of changed lines, in order. Two that only filler lies between are one.
///
/// What is not compared by the `deadline` counts as changed whole, so the answer is then coarser
/// but still true.
pub fn hunks(
    old: &[&str],
    new: &[&str],
    deadline: Instant,
    is_filler: impl Fn(&str) -> bool,
) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    // An operation's own index on the side where it has no lines is not reliable, so both sides are
    // counted here.
    let mut previous = Hunk {
        old: 0..0,
        new: 0..0,
    };
    for operation in
        similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
    {
        let current = Hunk {
            old: previous.old.end..previous.old.end + operation.old_range().len(),
            new: previous.new.end..previous.new.end + operation.new_range().len(),
        };
        previous = current.clone();
        match hunks.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last)
                if old[last.old.end..current.old.start]
                    .iter()
                    .all(|line| is_filler(line)) =>
            {
                last.old.end = current.old.end;
                last.new.end = current.new.end;
            }
            _ => hunks.push(current),
        }
    }
    hunks
}
