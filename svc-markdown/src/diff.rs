//! The lines that some splices change, for the reply.

use std::time::{Duration, Instant};

use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_text::diff::{Hunk, hunks};
use devkit_text::{Splice, Text};

use crate::messages::number;

const MAX_DIFFS: usize = 11;
/// The most of `before` or `after` that an applied write shows. A dry run shows all that fits.
const APPLIED_BYTES: usize = 2000;
/// After this, a run of changed lines is no longer searched for unchanged ones.
const DIFF_TIME: Duration = Duration::from_millis(500);
const ELLIPSIS: &str = "\n…\n";

/// Describes `splices`, which are in order, in the diff fields of an edit.
pub(crate) fn report(
    text: &Text,
    splices: &[Splice],
    mut budget: Budget,
    dry_run: bool,
) -> pb::Edit {
    let mut edit = pb::Edit::default();
    let mut growth = 0;
    let deadline = Instant::now() + DIFF_TIME;
    let lines_of =
        |splice: &Splice| line_of(text, splice.range.start)..line_of(text, splice.range.end) + 1;
    for group in splices.chunk_by(|a, b| lines_of(b).start <= lines_of(a).end) {
        let lines = lines_of(&group[0]).start..lines_of(&group[group.len() - 1]).end;
        let span = text.span_of(lines.clone());
        let within = |splice: &Splice| {
            Splice::new(
                splice.range.start - span.start..splice.range.end - span.start,
                &*splice.text,
            )
        };
        let before = &text.as_str()[span.clone()];
        let after = Splice::apply(before, &group.iter().map(within).collect::<Vec<_>>());
        let [old, new] =
            [before, &after].map(|side| side.split_terminator('\n').collect::<Vec<_>>());

        // Blank lines do not part two changes, or a rewritten section would come back paragraph by
        // paragraph.
        for Hunk {
            old: removed,
            new: added,
        } in hunks(&old, &new, deadline, |line| line.trim().is_empty())
        {
            let is_first = edit.diffs.is_empty();
            if edit.diffs.len() == MAX_DIFFS
                || !(budget.take(budget.item_cost(0)) && budget.left() > budget.item_cost(0)
                    || is_first)
            {
                edit.diffs_omitted += 1;
                continue;
            }
            let (start, shown) = if removed.is_empty() {
                (lines.start.saturating_add_signed(growth), &added)
            } else {
                (lines.start, &removed)
            };
            let [before, after] = [
                old[removed.clone()].join("\n"),
                new[added.clone()].join("\n"),
            ];
            let mut fit = |side: &str, room: Budget| {
                let kept = shorten(side, if dry_run { usize::MAX } else { APPLIED_BYTES }, room);
                edit.diff_truncated |= kept != side;
                kept
            };
            let before = fit(
                &before,
                budget.of(budget.left() - budget.cost(&after).min(budget.left() / 2)),
            );
            budget.take(budget.cost(&before));
            let after = fit(&after, budget);
            budget.take(budget.cost(&after));
            edit.diffs.push(pb::Diff {
                start_line: number(start + shown.start + 1),
                end_line: number(start + shown.end),
                before,
                after,
            });
        }
        growth += new.len() as isize - old.len() as isize;
    }
    edit
}

/// The line that holds an offset, where the end of a terminated text starts a line of its own.
fn line_of(text: &Text, offset: usize) -> usize {
    if offset == text.as_str().len() && text.as_str().ends_with('\n') {
        text.line_count()
    } else {
        text.line_at(offset)
    }
}

/// Drops the middle of a text that is over `max_bytes`, or that costs more than `room`.
fn shorten(text: &str, max_bytes: usize, room: Budget) -> String {
    if text.len() <= max_bytes && room.cost(text) <= room.left() {
        return text.to_owned();
    }
    let half = room.of(max_bytes
        .min(room.left())
        .saturating_sub(room.cost(ELLIPSIS))
        / 2);
    [half.start_of(text), ELLIPSIS, half.end_of(text)].concat()
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;

    fn diffs(source: &str, splices: &[(Range<usize>, &str)]) -> Vec<(u32, u32, String, String)> {
        let splices: Vec<_> = splices
            .iter()
            .map(|(range, text)| Splice::new(range.clone(), *text))
            .collect();
        let edit = report(
            &Text::decode(source.into()).unwrap(),
            &splices,
            Budget::new(9999, None),
            false,
        );
        edit.diffs
            .into_iter()
            .map(|diff| (diff.start_line, diff.end_line, diff.before, diff.after))
            .collect()
    }

    fn diff(start: u32, end: u32, before: &str, after: &str) -> (u32, u32, String, String) {
        (start, end, before.into(), after.into())
    }

    #[test]
    fn changes_are_numbered_as_in_the_old_file_and_insertions_as_in_the_new() {
        let found = diffs(
            "a\nb\nc\nd\ne\nf\n",
            &[(0..1, "x\ny"), (6..8, ""), (12..12, "z\n")],
        );
        assert_eq!(
            found,
            [
                diff(1, 1, "a", "x\ny"),
                diff(4, 4, "d", ""),
                diff(7, 7, "", "z")
            ]
        );
    }

    #[test]
    fn unchanged_lines_are_left_out() {
        assert_eq!(
            diffs("a\nb\nc\n", &[(0..6, "a\nx\nc\n")]),
            [diff(2, 2, "b", "x")]
        );
        assert_eq!(diffs("a", &[(1..1, "\nb")]), [diff(2, 2, "", "b")]);
        assert_eq!(diffs("a\nb\n", &[(1..2, " ")]), [diff(1, 2, "a\nb", "a b")]);
        assert_eq!(diffs("a\n", &[(0..1, "a")]), []);
    }
}
