//! The hunks of a diff. `similar` finds the changes, but would also break lines at a lone CR if it printed them.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use super::Differ;

const CONTEXT: usize = 3;

/// Old lines, and the new ones that take their place.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) fn write(differ: &mut Differ, old: &str, new: &str) {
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
            write_lines(differ, " ", &old[done..change.old.start]);
            write_lines(differ, "-", &old[change.old.clone()]);
            write_lines(differ, "+", &new[change.new.clone()]);
            done = change.old.end;
        }
        write_lines(differ, " ", &old[done..done + after]);
    }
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

fn write_lines(differ: &mut Differ, sign: &str, lines: &[&str]) {
    for line in lines {
        match line.strip_suffix('\n') {
            _ if differ.is_full() => return,
            Some(line) => differ.line(&[sign, line]),
            None => differ.line(&[sign, line, "\n\\ No newline at end of file"]),
        }
    }
}
