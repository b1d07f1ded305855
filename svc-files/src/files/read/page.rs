//! As many lines as fit a reply, in memory that does not depend on the size of the text or of its
//! lines.

use std::io::{self, BufRead, Read};
use std::ops::Range;

/// What is asked for.
pub(super) struct Wanted {
    /// Their indices.
    pub(super) lines: Range<u64>,
    /// How much of the first line to leave out.
    pub(super) skipped_chars: u64,
    pub(super) numbered: bool,
    /// The last terminator does not count.
    pub(super) max_bytes: usize,
}

/// Whole lines with their terminators, or the beginning of one that is too long.
#[derive(Default)]
pub(super) struct Page {
    pub(super) text: String,
    /// Where to go on if not all fit, counting from 1.
    pub(super) next_line: Option<u64>,
    pub(super) next_column: Option<u64>,
    /// It ends with the last line that was asked for.
    pub(super) reaches_last_line: bool,
    /// Its last line is only a terminator.
    pub(super) ends_blank: bool,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum PageError {
    #[error("the text has only {count} lines")]
    StartsPastEnd { count: u64 },
    #[error("the first line has only {len} characters")]
    LineTooShort { len: u64 },
    #[error("the call was cancelled")]
    Cancelled,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Page {
    /// Reads from the start of some UTF-8 text with LF line ends.
    pub(super) fn read(
        reader: &mut impl BufRead,
        wanted: &Wanted,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Self, PageError> {
        let count = skip_lines(reader, wanted.lines.start, is_cancelled)?;
        if reader.fill_buf()?.is_empty() {
            return Err(PageError::StartsPastEnd { count });
        }
        skip_chars(reader, wanted.skipped_chars, is_cancelled)?;

        let mut page = Self::default();
        let mut bytes = Vec::new();
        for index in wanted.lines.clone() {
            bytes.clear();
            // This is enough to show that a line is too long.
            let enough = wanted.max_bytes + char::MAX_LEN_UTF8;
            if reader.take(enough as u64).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(page);
            }
            // Only a line that is too long may end within a character.
            let line = str::from_utf8(&bytes)
                .unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
            let number = match wanted.numbered {
                true => format!("{}:", index + 1),
                false => String::new(),
            };
            let room = wanted.max_bytes.checked_sub(page.text.len() + number.len());
            let len = line.strip_suffix('\n').unwrap_or(line).len();
            if room.is_some_and(|room| len <= room) {
                page.text.extend([&number, line]);
                page.ends_blank = number.is_empty() && len == 0;
                continue;
            }
            page.next_line = Some(index + 1);
            if page.text.is_empty() {
                let start = &line[..line.floor_char_boundary(room.unwrap_or(0))];
                page.text = number + start;
                page.next_column = Some(wanted.skipped_chars + start.chars().count() as u64 + 1);
            }
            return Ok(page);
        }
        page.reaches_last_line = true;
        Ok(page)
    }
}

/// Passes over lines, and says how many of them there were.
fn skip_lines(
    reader: &mut impl BufRead,
    count: u64,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<u64, PageError> {
    let mut skipped = 0;
    let mut is_within_line = false;
    while skipped < count {
        if is_cancelled() {
            return Err(PageError::Cancelled);
        }
        let chunk = reader.fill_buf()?;
        let Some(&last) = chunk.last() else {
            return Ok(skipped + u64::from(is_within_line));
        };
        let ends = (memchr::memchr_iter(b'\n', chunk).count() as u64).min(count - skipped);
        skipped += ends;
        let stop = (skipped == count)
            .then(|| memchr::memchr_iter(b'\n', chunk).nth(ends as usize - 1))
            .flatten();
        let len = stop.map_or(chunk.len(), |end| end + 1);
        is_within_line = last != b'\n';
        reader.consume(len);
    }
    Ok(skipped)
}

/// Passes over characters of a line, which must have that many.
fn skip_chars(
    reader: &mut impl BufRead,
    count: u64,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(), PageError> {
    let mut skipped = 0;
    loop {
        if is_cancelled() {
            return Err(PageError::Cancelled);
        }
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() && skipped == count {
            return Ok(());
        } else if chunk.is_empty() {
            return Err(PageError::LineTooShort { len: skipped });
        }
        let starts_char = |&offset: &usize| chunk[offset] & 0xC0 != 0x80;
        let mut stop = None;
        for offset in (0..chunk.len()).filter(starts_char) {
            if skipped == count {
                stop = Some(offset);
                break;
            }
            if chunk[offset] == b'\n' {
                return Err(PageError::LineTooShort { len: skipped });
            }
            skipped += 1;
        }
        let len = stop.unwrap_or(chunk.len());
        reader.consume(len);
        if stop.is_some() {
            return Ok(());
        }
    }
}
