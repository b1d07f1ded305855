//! What is shown of a line.

use std::ops::Range;

use devkit_proto::files::v1::Excerpt;

const MAX_CHARS: usize = 500;

/// The line, or its part around a match. Without a match it is context, and shown from its start.
pub(super) fn of(number: u64, line: &[u8], found: Option<Range<usize>>) -> Excerpt {
    let is_context = found.is_none();
    let shown = if line.len() <= MAX_CHARS {
        0..line.len()
    } else {
        around(line, found.unwrap_or(0..0))
    };
    let text = String::from_utf8_lossy(&line[shown.clone()]).into_owned();
    Excerpt {
        number,
        text,
        is_context,
        cut_before: shown.start > 0,
        cut_after: shown.end < line.len(),
    }
}

fn around(line: &[u8], found: Range<usize>) -> Range<usize> {
    let starts = |range: Range<usize>| range.filter(|at| line[*at] & 0xC0 != 0x80);
    let chars_before = (MAX_CHARS - starts(found.clone()).take(MAX_CHARS).count()) / 2;
    let start = starts(0..found.start)
        .rev()
        .take(chars_before)
        .last()
        .unwrap_or(found.start);
    let end = starts(start..line.len())
        .nth(MAX_CHARS)
        .unwrap_or(line.len());
    starts(0..end).rev().take(MAX_CHARS).last().unwrap_or(start)..end
}

/// The bytes of a line beside its path: its number, its text and an ellipsis for each cut.
pub(super) fn payload(line: &Excerpt) -> usize {
    let cuts = usize::from(line.cut_before) + usize::from(line.cut_after);
    (line.number.max(1).ilog10() as usize + 1) + line.text.len() + cuts * '…'.len_utf8()
}
