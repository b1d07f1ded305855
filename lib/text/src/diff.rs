//! Which lines differ between two texts.

use std::hash::Hash;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT_LINES: usize = 3;
/// A change among repeated lines may be placed anywhere in their run, so it can need more than its
/// context.
const MARGIN_LINES: usize = 1000;
/// Memory follows the lines that are compared, so more than these are shown as one change.
pub(crate) const MAX_LINES: usize = 4_000_000;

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
pub fn hunks<L: Copy + Hash + Ord>(
    old: &[L],
    new: &[L],
    deadline: Instant,
    is_filler: impl Fn(L) -> bool,
) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for operation in operations(old, new, deadline) {
        let (tag, old_lines, new_lines) = operation.as_tag_tuple();
        match hunks.last_mut() {
            _ if tag == DiffTag::Equal => {}
            Some(last)
                if old[last.old.end..old_lines.start]
                    .iter()
                    .all(|line| is_filler(*line)) =>
            {
                last.old.end = old_lines.end;
                last.new.end = new_lines.end;
            }
            _ => hunks.push(Hunk {
                old: old_lines,
                new: new_lines,
            }),
        }
    }
    hunks
}

/// Gives `print` each line of the hunks of a unified diff, in parts and without its end, until that
/// breaks.
///
/// Lines are split and ended here, since similar would also take a lone CR for a line's end.
pub fn unified(
    old: &str,
    new: &str,
    deadline: Instant,
    mut print: impl FnMut(&[&str]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (skipped, texts) = differing_part(old, new);
    let [old, new] = texts.map(|text| text.split_inclusive('\n'));
    let counts = [old.clone().count(), new.clone().count()];
    if counts[0] + counts[1] > MAX_LINES {
        print(&[&header(skipped, [0..counts[0], 0..counts[1]])])?;
        let mut lines = old
            .map(|line| ("-", line))
            .chain(new.map(|line| ("+", line)));
        return lines.try_for_each(|(sign, line)| print(&signed(sign, line)));
    }
    let [old, new]: [Vec<_>; 2] = [old.collect(), new.collect()];
    for group in similar::group_diff_ops(operations(&old, &new, deadline), CONTEXT_LINES) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else {
            continue;
        };
        let old_lines = first.old_range().start..last.old_range().end;
        let new_lines = first.new_range().start..last.new_range().end;
        print(&[&header(skipped, [old_lines, new_lines])])?;
        for change in group
            .iter()
            .flat_map(|operation| operation.iter_changes(&old, &new))
        {
            print(&signed(&change.tag().to_string(), change.value()))?;
        }
    }
    ControlFlow::Continue(())
}

fn operations<L: Hash + Ord>(old: &[L], new: &[L], deadline: Instant) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

/// How many lines both texts start with alike, and the texts without those and their common end. A
/// margin stays.
fn differing_part<'a>(old: &'a str, new: &'a str) -> (usize, [&'a str; 2]) {
    let lines = |text: &'a str| text.split_inclusive('\n');
    let start_bytes = |count| lines(old).take(count).map(str::len).sum::<usize>();
    let same_start = lines(old)
        .zip(lines(new))
        .take_while(|(a, b)| a == b)
        .count();
    let differs_at = start_bytes(same_start);
    let ends = lines(&old[differs_at..])
        .rev()
        .zip(lines(&new[differs_at..]).rev());
    let same_end = ends.take_while(|(a, b)| a == b).count();

    let skipped = same_start.saturating_sub(MARGIN_LINES);
    let dropped = lines(old).rev().take(same_end.saturating_sub(MARGIN_LINES));
    let start = start_bytes(skipped);
    let end_bytes: usize = dropped.map(str::len).sum();
    (
        skipped,
        [old, new].map(|text| &text[start..text.len() - end_bytes]),
    )
}

/// An empty span is named by the line before it.
fn header(skipped: usize, spans: [Range<usize>; 2]) -> String {
    let [old, new] = spans.map(|lines| match lines.len() {
        0 => format!("{},0", skipped + lines.start),
        1 => (skipped + lines.end).to_string(),
        len => format!("{},{len}", skipped + lines.start + 1),
    });
    format!("@@ -{old} +{new} @@")
}

fn signed<'a>(sign: &'a str, line: &'a str) -> [&'a str; 3] {
    match line.strip_suffix('\n') {
        Some(line) => [sign, line, ""],
        None => [sign, line, "\n\\ No newline at end of file"],
    }
}
