//! Edits to text, carried over to its bytes.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::Text;

/// After this, lines that a splice leaves as they were are no longer looked for.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// One edit: a range of a [`Text`] and what takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The offsets to replace.
    pub range: Range<usize>,
    /// The new text, with LF line ends.
    pub text: String,
}

impl Splice {
    /// Makes a splice.
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    /// Applies splices, which are in order and do not overlap, to a string.
    pub fn apply(source: &str, splices: &[Self]) -> String {
        let mut result = String::with_capacity(source.len() + splices.iter().map(|it| it.text.len()).sum::<usize>());
        let mut done = 0;
        for splice in splices {
            result.extend([&source[done..splice.range.start], &splice.text]);
            done = splice.range.end;
        }
        result + &source[done..]
    }
}

/// A part of a splice.
struct Piece<'a> {
    range: Range<usize>,
    text: &'a str,
}

impl Text {
    /// The file's bytes after `splices`, which are in order and do not overlap. Bytes that stand for unchanged text
    /// are copied, even inside a splice. Fails, saying why, if the file cannot take the new text.
    pub fn encode(&self, splices: &[Splice]) -> Result<Vec<u8>, String> {
        if splices.iter().any(|splice| splice.text.contains('\0')) {
            return Err("a NUL character would make it a binary file".to_owned());
        }
        let Some(original) = &self.original else { return Ok(Splice::apply(&self.content, splices).into_bytes()) };

        let (bom, mut rest) = original.split_at(self.bom_len);
        let (mut result, mut done) = (bom.to_vec(), 0);
        let deadline = Instant::now() + DIFF_TIME;
        for piece in splices.iter().flat_map(|splice| self.changed_pieces(splice, deadline)) {
            let (kept, old);
            (kept, rest) = rest.split_at(self.source_len(done..piece.range.start, rest));
            (old, rest) = rest.split_at(self.source_len(piece.range.clone(), rest));
            result.extend(kept);
            if self.encoding.is_utf16() && result.len() % 2 == 1 && !piece.text.is_empty() {
                return Err("it ends in half a UTF-16 character; replace its last line as well".to_owned());
            }
            result.extend(self.encode_piece(&piece, old)?);
            done = piece.range.end;
        }
        result.extend(rest);
        Ok(result)
    }

    /// Narrows a splice to what it really changes.
    fn changed_pieces<'a>(&self, splice: &'a Splice, deadline: Instant) -> Vec<Piece<'a>> {
        let old = &self.content[splice.range.clone()];
        if !old.contains('\n') || !splice.text.contains('\n') {
            return vec![self.trim(splice.range.clone(), &splice.text)];
        }
        let [(old_lines, old_starts), (new_lines, new_starts)] = [old, &splice.text].map(|text| {
            let lines: Vec<_> = text.split_inclusive('\n').collect();
            let ends = lines.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
            let starts: Vec<_> = std::iter::once(0).chain(ends).collect();
            (lines, starts)
        });
        let operations =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, Some(deadline));
        let changes = operations.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
        let base = splice.range.start;
        changes
            .map(|(_, old, new)| {
                let range = base + old_starts[old.start]..base + old_starts[old.end];
                self.trim(range, &splice.text[new_starts[new.start]..new_starts[new.end]])
            })
            .collect()
    }

    /// Drops the characters that old and new text start and end with alike.
    fn trim<'a>(&self, range: Range<usize>, new: &'a str) -> Piece<'a> {
        fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
            pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
        }
        let old = &self.content[range.clone()];
        let start = shared(old.chars().zip(new.chars()));
        let end = shared(old[start..].chars().rev().zip(new[start..].chars().rev()));
        Piece { range: range.start + start..range.end - end, text: &new[start..new.len() - end] }
    }

    /// How many of `bytes`, which start where `range` does, stand for that range.
    fn source_len(&self, range: Range<usize>, bytes: &[u8]) -> usize {
        // A file that is cut off can end in several broken units, which are shown as one character.
        if !range.is_empty() && range.end == self.content.len() {
            return bytes.len();
        }
        let crlf_before = |offset| self.crlf.partition_point(|&at| at < offset);
        let (mut len, mut start) = (0, range.start);
        for &line_end in &self.crlf[crlf_before(range.start)..crlf_before(range.end)] {
            len += self.encoding.source_len(&self.content[start..line_end], &bytes[len..]);
            len += self.encoding.source_len("\r", &bytes[len..]);
            start = line_end;
        }
        len + self.encoding.source_len(&self.content[start..range.end], &bytes[len..])
    }

    fn encode_piece(&self, piece: &Piece<'_>, old: &[u8]) -> Result<Vec<u8>, String> {
        let has_strays = || self.encoding.0.decode_without_bom_handling(old).1;
        if piece.text.contains(char::REPLACEMENT_CHARACTER) && has_strays() {
            let name = self.encoding();
            return Err(format!("U+FFFD stands for bytes that are not valid {name}; change the text around it only"));
        }
        let mut text = String::with_capacity(piece.text.len());
        let replaced = self.line_at(piece.range.start)..=self.line_at(piece.range.end.max(piece.range.start + 1) - 1);
        for (index, line) in piece.text.split_inclusive('\n').enumerate() {
            let Some(line) = line.strip_suffix('\n') else {
                text.push_str(line);
                break;
            };
            let follows = piece.range.is_empty() && self.content[..piece.range.start].ends_with('\n');
            let model = if follows { self.line_at(piece.range.start - 1) } else { replaced.start() + index };
            text.extend([line, self.ending_of(model.min(*replaced.end()))]);
        }
        let unfit = |c: char| format!("it is in {}, which has no {c:?} (U+{:04X})", self.encoding(), u32::from(c));
        Ok(self.encoding.encode(&text).map_err(unfit)?.into_owned())
    }

    /// A line's ending in the file, or that of the line before if it has none.
    fn ending_of(&self, line: usize) -> &'static str {
        let end = self.offset_of(line + 1);
        let end = if self.content[..end].ends_with('\n') { end } else { self.offset_of(line) };
        match end.checked_sub(1).map(|at| self.crlf.binary_search(&at)) {
            _ if self.ends_at_cr => "\r",
            Some(Ok(_)) => "\r\n",
            _ => "\n",
        }
    }
}
