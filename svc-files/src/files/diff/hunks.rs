//! The hunks of a diff. `similar` finds the changes, but would also break lines at a lone CR if it printed them.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::Differ;

const CONTEXT: usize = 3;
const MARGIN: usize = 1000;
/// Memory follows the lines that are compared, so more than these are shown as one change.
const MAX_LINES: usize = 4_000_000;

/// Old lines, and the new ones that take their place.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) fn write(differ: &mut Differ, old: &str, new: &str) {
    let (skipped, [old, new]) = differing_part(old, new);
    let span = |lines: Range<usize>| span(skipped + lines.start..skipped + lines.end);
    let counts = [old, new].map(|text| text.split_inclusive('\n').count());
    if counts[0] + counts[1] > MAX_LINES {
        differ.line(&["@@ -", &span(0..counts[0]), " +", &span(0..counts[1]), " @@"]);
        write_lines(differ, "-", old.split_inclusive('\n'));
        return write_lines(differ, "+", new.split_inclusive('\n'));
    }
    let [old, new]: [Vec<_>; 2] = [old, new].map(|text| text.split_inclusive('\n').collect());
    let changes = changes(&old, &new, differ.deadline);
    for hunk in changes.chunk_by(|earlier, later| later.old.start - earlier.old.end <= 2 * CONTEXT) {
        let (Some(first), Some(last), false) = (hunk.first(), hunk.last(), differ.is_full()) else { return };
        let (before, after) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let old_span = span(first.old.start - before..last.old.end + after);
        let new_span = span(first.new.start - before..last.new.end + after);
        differ.line(&["@@ -", &old_span, " +", &new_span, " @@"]);
        let mut done = first.old.start - before;
        for change in hunk {
            write_lines(differ, " ", old[done..change.old.start].iter().copied());
            write_lines(differ, "-", old[change.old.clone()].iter().copied());
            write_lines(differ, "+", new[change.new.clone()].iter().copied());
            done = change.old.end;
        }
        write_lines(differ, " ", old[done..done + after].iter().copied());
    }
}

/// Both texts without the lines that they start and end with alike, apart from context; and how many went at the start.
fn differing_part<'a>(old: &'a str, new: &'a str) -> (usize, [&'a str; 2]) {
    let lines = |text: &'a str| text.split_inclusive('\n');
    let bytes = |lines: &mut dyn Iterator<Item = &str>, count: usize| lines.take(count).map(str::len).sum::<usize>();
    let same_start = lines(old).zip(lines(new)).take_while(|(a, b)| a == b).count();
    let differs_at = bytes(&mut lines(old), same_start);
    let ends = lines(&old[differs_at..]).rev().zip(lines(&new[differs_at..]).rev());
    let same_end = ends.take_while(|(a, b)| a == b).count();
    // A change among repeated lines may be placed anywhere in their run, so it can need more than its context.
    let [skipped, dropped] = [same_start, same_end].map(|same| same.saturating_sub(MARGIN));
    let (start, end) = (bytes(&mut lines(old), skipped), bytes(&mut lines(old).rev(), dropped));
    (skipped, [old, new].map(|text| &text[start..text.len() - end]))
}

fn changes(old: &[&str], new: &[&str], deadline: Instant) -> Vec<Change> {
    let (mut changes, mut at) = (Vec::<Change>::new(), (0, 0));
    for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline)) {
        let end = (at.0 + operation.old_range().len(), at.1 + operation.new_range().len());
        match changes.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => changes.push(Change { old: at.0..end.0, new: at.1..end.1 }),
        }
        at = end;
    }
    changes
}

/// An empty span is named by the line before it.
fn span(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        len => format!("{},{len}", lines.start + 1),
    }
}

fn write_lines<'a>(differ: &mut Differ, sign: &str, lines: impl Iterator<Item = &'a str>) {
    for line in lines {
        match line.strip_suffix('\n') {
            _ if differ.is_full() => return,
            Some(line) => differ.line(&[sign, line]),
            None => differ.line(&[sign, line, "\n\\ No newline at end of file"]),
        }
    }
}
