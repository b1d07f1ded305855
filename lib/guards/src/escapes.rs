//! `# Title\n\n- item\n`, with backslashes where line breaks were meant.

use std::collections::HashSet;

use crate::slip::Slip;
use crate::write::Comparison;

const SEVERAL: usize = 2;
/// After an escaped line break, these show that it was meant to start a line: indentation, an item,
/// a heading, a row.
const LINE_STARTS: [&str; 6] = [r"\n  ", r"\n- ", r"\n* ", r"\n# ", r"\n## ", r"\n| "];

pub(crate) fn escaped_line_breaks(write: &Comparison<'_>) -> Option<Slip> {
    if !write.brings(|text| text.contains(r"\n")) {
        return None;
    }
    let old_text = write.old.text.as_str();
    let escaped: HashSet<_> = old_text
        .lines()
        .filter(|line| unquoted_breaks(line) > 0)
        .map(str::trim)
        .collect();
    let is_whole_file = write.new.text.as_str().trim().lines().nth(1).is_none();
    write.hunks().iter().find_map(|hunk| {
        let [line] = write.added(hunk).take(2).collect::<Vec<_>>()[..] else {
            return None;
        };
        let count = unquoted_breaks(line);
        let replaces_several = write.removed(hunk).nth(1).is_some();
        let is_laid_out =
            escaped.is_empty() && LINE_STARTS.iter().any(|start| line.contains(start));
        let is_slip = match count {
            0 => false,
            1..SEVERAL => replaces_several && escaped.is_empty(),
            _ => is_whole_file || replaces_several || is_laid_out,
        };
        let had_them = || {
            escaped.contains(line.trim())
                || write.removed(hunk).any(|old| escaped.contains(old.trim()))
        };
        (is_slip && !had_them()).then_some(Slip::EscapedLineBreaks { count })
    })
}

/// How many `\n` a line has outside quoted strings. A quote that nothing closes opens none.
fn unquoted_breaks(line: &str) -> usize {
    let bytes = line.as_bytes();
    let mut count = 0;
    let mut unclosed = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte == b'\\' {
            count += usize::from(bytes.get(at + 1) == Some(&b'n'));
            at += 1;
        } else if opens_string(bytes, at) && !unclosed.contains(&byte) {
            match closing_quote(bytes, at) {
                Some(end) => at = end,
                None => unclosed.push(byte),
            }
        }
        at += 1;
    }
    count
}

fn opens_string(bytes: &[u8], at: usize) -> bool {
    match bytes[at] {
        b'"' | b'`' => true,
        // After a word it is an apostrophe, unless that word is a prefix such as Python's `f` or
        // `rb`.
        b'\'' => {
            let word_len = bytes[..at]
                .iter()
                .rev()
                .take(3)
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            word_len < 3
                && bytes[at - word_len..at]
                    .iter()
                    .all(|letter| b"bfru".contains(letter))
        }
        _ => false,
    }
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    while *bytes.get(at)? != bytes[opening] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}
