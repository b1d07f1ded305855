//! From edited text back to a file's bytes.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::diff;
use crate::splice::Splice;
use crate::text::{LineEnds, Text};

/// After this, lines that a splice leaves as they were are no longer looked for.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// Why a file cannot take some new text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what each variant means")]
pub enum EncodeError {
    #[error("a NUL character would make it a binary file")]
    Nul,
    #[error(
        "read as {encoding}, it does not encode back to the same bytes, so a write would damage \
         other parts of it; convert it to UTF-8, or start Devkit with the right --encoding"
    )]
    Lossy { encoding: &'static str },
    #[error("it is in {encoding}, which has no {character:?} (U+{:04X})", u32::from(*character))]
    Unmappable {
        encoding: &'static str,
        character: char,
    },
}

/// The part of a splice that really changes something.
struct Piece<'a> {
    range: Range<usize>,
    text: &'a str,
}

impl Text {
    /// The file after some splices, in its own encoding and with its own line ends.
    pub fn spliced(&self, splices: &[Splice]) -> Result<Self, EncodeError> {
        let charset = self.charset();
        let encoding = charset.encoding().name();
        if self.is_lossy() {
            return Err(EncodeError::Lossy { encoding });
        }
        let edited = match self.line_ends() {
            LineEnds::Lf => Splice::apply(self.as_str(), splices),
            LineEnds::CrLf => Splice::apply(self.as_str(), splices).replace('\n', "\r\n"),
            LineEnds::Cr => Splice::apply(self.as_str(), splices).replace('\n', "\r"),
            LineEnds::Mixed { crlf } => self.with_mixed_ends(splices, crlf),
        };
        if charset == Default::default() {
            return Self::from_utf8(edited).ok_or(EncodeError::Nul);
        }
        let survives = |text: &str| {
            charset
                .encoding()
                .decode_without_bom_handling(&charset.encode(text))
                .0
                == text
        };
        let mut new_texts = splices.iter().map(|splice| &*splice.text);
        if let Some(text) = new_texts.find(|text| !charset.is_unicode() && !survives(text)) {
            let character = text
                .chars()
                .find(|character| !survives(character.encode_utf8(&mut [0; 4])));
            return Err(EncodeError::Unmappable {
                encoding,
                character: character.unwrap_or_default(),
            });
        }
        let bytes = [
            &self.as_bytes()[..charset.bom_len()],
            &charset.encode(&edited),
        ]
        .concat();
        Self::in_charset(bytes, charset).ok_or(EncodeError::Nul)
    }

    /// Each unchanged line keeps its end, even inside a splice. `crlf` are the offsets of the LFs
    /// that follow a CR.
    fn with_mixed_ends(&self, splices: &[Splice], crlf: &[usize]) -> String {
        let push_kept = |result: &mut String, range: Range<usize>| {
            let within = crlf.partition_point(|&end| end < range.start)
                ..crlf.partition_point(|&end| end < range.end);
            let mut start = range.start;
            for &end in &crlf[within] {
                result.extend([&self.as_str()[start..end], "\r"]);
                start = end;
            }
            result.push_str(&self.as_str()[start..range.end]);
        };
        let deadline = Instant::now() + DIFF_TIME;
        let mut result = String::with_capacity(self.as_bytes().len());
        let mut done = 0;
        for piece in splices
            .iter()
            .flat_map(|splice| self.changed_pieces(splice, deadline))
        {
            push_kept(&mut result, done..piece.range.start);
            self.push_new(&mut result, &piece, crlf);
            done = piece.range.end;
        }
        push_kept(&mut result, done..self.as_str().len());
        result
    }

    /// A new line ends like the line that it replaces or, if it is inserted, like the line before
    /// it.
    fn push_new(&self, result: &mut String, piece: &Piece<'_>, crlf: &[usize]) {
        let Range { start, end } = piece.range;
        let follows_a_line = start == end && self.as_str()[..start].ends_with('\n');
        let (first, last) = match follows_a_line {
            true => (self.line_at(start - 1), self.line_at(start - 1)),
            false => (self.line_at(start), self.line_at(end.max(start + 1) - 1)),
        };
        for (index, line) in piece.text.split_inclusive('\n').enumerate() {
            match line.strip_suffix('\n') {
                Some(line) if self.ends_in_crlf(last.min(first + index), crlf) => {
                    result.extend([line, "\r\n"])
                }
                _ => result.push_str(line),
            }
        }
    }

    /// A last line without a terminator counts as the line before it does.
    fn ends_in_crlf(&self, line: usize, crlf: &[usize]) -> bool {
        let end = self.offset_of(line + 1);
        let end = if self.as_str()[..end].ends_with('\n') {
            end
        } else {
            self.offset_of(line)
        };
        end > 0 && crlf.binary_search(&(end - 1)).is_ok()
    }

    fn changed_pieces<'a>(&self, splice: &'a Splice, deadline: Instant) -> Vec<Piece<'a>> {
        let old = &self.as_str()[splice.range.clone()];
        if !old.contains('\n') || !splice.text.contains('\n') {
            return vec![self.trim(splice.range.clone(), &splice.text)];
        }
        let (old_lines, old_starts) = lines_with_starts(old);
        let (new_lines, new_starts) = lines_with_starts(&splice.text);
        let base = splice.range.start;
        let piece = |hunk: diff::Hunk| {
            let range = base + old_starts[hunk.old.start]..base + old_starts[hunk.old.end];
            self.trim(
                range,
                &splice.text[new_starts[hunk.new.start]..new_starts[hunk.new.end]],
            )
        };
        diff::hunks(&old_lines, &new_lines, deadline, |_| false)
            .into_iter()
            .map(piece)
            .collect()
    }

    /// Drops the characters that old and new text start and end with alike.
    fn trim<'a>(&self, range: Range<usize>, new: &'a str) -> Piece<'a> {
        fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
            pairs
                .take_while(|(old, new)| old == new)
                .map(|(character, _)| character.len_utf8())
                .sum()
        }
        let old = &self.as_str()[range.clone()];
        let start = shared(old.chars().zip(new.chars()));
        let end = shared(old[start..].chars().rev().zip(new[start..].chars().rev()));
        Piece {
            range: range.start + start..range.end - end,
            text: &new[start..new.len() - end],
        }
    }
}

/// The lines with their terminators, and where each starts. The text's length follows the last
/// start.
fn lines_with_starts(text: &str) -> (Vec<&str>, Vec<usize>) {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut starts = vec![0];
    for line in &lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    (lines, starts)
}
