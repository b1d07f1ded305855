//! The lines by which two versions of a file differ, and joining two sets of such edits.

use std::ops::Range;
use std::time::Instant;

use super::lines::LineEnd;
use crate::diff::{self, Hunk, MAX_LINES};

/// Common bytes are skipped this many at a time.
const BLOCK_BYTES: usize = 256;

/// Whole lines, and what takes their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edit<'a> {
    pub(super) range: Range<usize>,
    pub(super) bytes: &'a [u8],
}

/// Makes both the changes from `base` to `one` and those from `base` to `other`. Gives nothing if
/// they change a line in two ways, or insert at one place. Unlike git, it takes changes to
/// neighbouring lines.
pub fn merge(base: &[u8], one: &[u8], other: &[u8], deadline: Instant) -> Option<Vec<u8>> {
    let line_end = LineEnd::of(base);
    if [one, other]
        .iter()
        .any(|version| version.len() > 2 && LineEnd::of(version) != line_end)
    {
        return None;
    }
    let mut edits = differences(base, one, deadline);
    edits.extend(differences(base, other, deadline));
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    edits.dedup();
    let has_rivals = edits.windows(2).any(|pair| pair[0].range == pair[1].range);
    if has_rivals {
        None
    } else {
        splice(base, &edits, Some(line_end))
    }
}

/// Applies edits that are in order and apart. With a `line_end`, it also fails rather than join two
/// lines.
pub(super) fn splice(
    bytes: &[u8],
    edits: &[Edit<'_>],
    line_end: Option<LineEnd>,
) -> Option<Vec<u8>> {
    let mut result = Vec::with_capacity(bytes.len());
    let mut append = |piece: &[u8]| {
        let fits = piece.is_empty() || line_end.is_none_or(|end| end.allows_line_after(&result));
        fits.then(|| result.extend_from_slice(piece))
    };
    let mut done = 0;
    for edit in edits {
        append(bytes.get(done..edit.range.start)?)?;
        append(edit.bytes)?;
        done = edit.range.end;
    }
    append(bytes.get(done..)?)?;
    Some(result)
}

/// The edits that make `to` out of `from`.
pub(super) fn differences<'a>(from: &[u8], to: &'a [u8], deadline: Instant) -> Vec<Edit<'a>> {
    let line_end = LineEnd::of(from);
    let same_start = common_start(from, to);
    let start = line_end.starts_up_to(from, same_start).next().unwrap_or(0);
    let same_end = common_end(&from[start..], &to[start..]);
    let end = line_end
        .starts_after(from, from.len() - same_end)
        .next()
        .unwrap_or(from.len());
    let parts = [
        (from, start..end),
        (to, start..to.len() - (from.len() - end)),
    ];

    let [from_places, to_places] = parts.clone().map(|(bytes, part)| {
        line_end
            .boundaries(bytes, part)
            .take(MAX_LINES)
            .collect::<Vec<_>>()
    });
    if from_places.len() + to_places.len() >= MAX_LINES {
        let [(_, range), (_, part)] = parts;
        return vec![Edit {
            range,
            bytes: &to[part],
        }];
    }
    let [from_lines, to_lines] = [(from, &from_places), (to, &to_places)].map(|(bytes, places)| {
        places
            .windows(2)
            .map(|ends| &bytes[ends[0]..ends[1]])
            .collect::<Vec<_>>()
    });
    let mut hunks = diff::hunks(&from_lines, &to_lines, deadline, |_| false);
    if Instant::now() >= deadline && from_lines.len() == to_lines.len() {
        hunks = line_by_line(&from_lines, &to_lines);
    }
    let edit = |Hunk { old, new }| Edit {
        range: from_places[old.start]..from_places[old.end],
        bytes: &to[to_places[new.start]..to_places[new.end]],
    };
    hunks.into_iter().map(edit).collect()
}

/// The changed lines, if none has shifted. That is how a replacement in all of a long file leaves
/// it, for which a real diff runs out of time.
fn line_by_line(from: &[&[u8]], to: &[&[u8]]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in (0..from.len()).filter(|line| from[*line] != to[*line]) {
        match hunks.last_mut() {
            Some(last) if last.old.end == line => {
                last.old.end += 1;
                last.new.end += 1;
            }
            _ => hunks.push(Hunk {
                old: line..line + 1,
                new: line..line + 1,
            }),
        }
    }
    hunks
}

fn common_start(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(BLOCK_BYTES).zip(b.chunks_exact(BLOCK_BYTES));
    let skipped = blocks.take_while(|(a, b)| a == b).count() * BLOCK_BYTES;
    skipped
        + a[skipped..]
            .iter()
            .zip(&b[skipped..])
            .take_while(|(a, b)| a == b)
            .count()
}

fn common_end(a: &[u8], b: &[u8]) -> usize {
    let blocks = a
        .rchunks_exact(BLOCK_BYTES)
        .zip(b.rchunks_exact(BLOCK_BYTES));
    let skipped = blocks.take_while(|(a, b)| a == b).count() * BLOCK_BYTES;
    let rest = a.iter().rev().zip(b.iter().rev()).skip(skipped);
    skipped + rest.take_while(|(a, b)| a == b).count()
}
