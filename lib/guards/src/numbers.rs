//! `1:quay`, `2:island`: what `read` gave with `numbered`, copied with its numbers.

use std::ops::Range;

use crate::slip::{Slip, quoted};
use crate::write::Comparison;

pub(crate) fn running_numbers(write: &Comparison<'_>) -> Option<Slip> {
    let has_numbers = |text: &str| text.lines().any(|line| numbered(line).is_some());
    if !write.brings(has_numbers) || has_numbers(write.old.text.as_str()) {
        return None;
    }
    let given = write
        .splices
        .iter()
        .map(|splice| &*splice.text)
        .find(|text| is_numbered(text, None));
    // The splices of a patch hold its context too, so the changed lines are looked at as well.
    let text = given.or_else(|| {
        write.hunks().iter().find_map(|hunk| {
            let added = write.new.text.lines(hunk.new.clone());
            let replaced_line = (!hunk.old.is_empty()).then_some(hunk.old.start + 1);
            (is_numbered(added, replaced_line) || numbers_replaced_lines(added, &hunk.old))
                .then_some(added)
        })
    })?;
    Some(Slip::RunningNumbers {
        first: quoted(text.lines().next()?),
    })
}

/// Whether every line starts with the next number. One line alone must have the number of the line
/// that it replaces.
fn is_numbered(text: &str, replaced_line: Option<usize>) -> bool {
    let Some(lines) = text.lines().map(numbered).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let is_running = match lines[..] {
        [] => false,
        [(number, _)] => Some(number) == replaced_line,
        _ => lines
            .windows(2)
            .all(|pair| pair[1].0.checked_sub(pair[0].0) == Some(1)),
    };
    is_running
        && !lines.iter().all(|(_, rest)| is_minutes(rest))
        && !lines.iter().all(|(_, rest)| is_value(rest))
}

/// Whether several lines have the rising numbers of the lines that they replace. Some may be
/// dropped or new.
fn numbers_replaced_lines(text: &str, replaced: &Range<usize>) -> bool {
    let lines = text
        .lines()
        .filter_map(numbered)
        .filter(|(_, rest)| !is_minutes(rest) && !is_value(rest));
    let numbers: Vec<_> = lines.map(|(number, _)| number).collect();
    numbers.len() > 1
        && numbers.is_sorted_by(|earlier, later| earlier < later)
        && replaced.contains(&(numbers[0] - 1))
}

fn numbered(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &line[..line.len() - rest.len()];
    let number = digits.parse().ok().filter(|_| !digits.starts_with('0'))?;
    Some((number, rest.strip_prefix(':')?))
}

/// As in a timetable: `9:30 ferry`.
fn is_minutes(rest: &str) -> bool {
    rest.bytes().take_while(u8::is_ascii_digit).count() == 2
}

/// As in YAML: `1: first`.
fn is_value(rest: &str) -> bool {
    rest.strip_prefix(' ')
        .is_some_and(|value| value.starts_with(|c: char| !c.is_whitespace()))
}
