//! Text as tools see it, and the way back to the bytes that it came from.

mod encoding;
mod splice;
mod stream;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use self::encoding::Encoding;
pub use self::splice::Splice;
pub use self::stream::TextReader;

/// A file's text, without BOM and with LF line ends, and all that is needed to change it without touching another
/// byte. Offsets are into [`Text::as_str`], and lines count from 0.
#[derive(Clone, Debug, Default)]
pub struct Text {
    content: String,
    /// The file's bytes, where they differ from `content`.
    original: Option<Vec<u8>>,
    encoding: Encoding,
    bom_len: usize,
    /// The file has no LF, and its lines end at CR.
    ends_at_cr: bool,
    /// The offsets of the LFs that are CRLF in the file.
    crlf: Vec<usize>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Text {
    /// Decodes a file's bytes, unless they are binary.
    pub fn decode(bytes: Vec<u8>) -> Option<Self> {
        let bytes =
            match if is_plain(&bytes) { String::from_utf8(bytes).map_err(|it| it.into_bytes()) } else { Err(bytes) } {
                Ok(content) => return Some(Self { content, ..Self::default() }),
                Err(bytes) => bytes,
            };
        let (encoding, bom_len) = Encoding::detect(&bytes, true)?;
        let decoded = encoding.decode(&bytes[bom_len..]);
        if decoded.contains('\0') {
            return None;
        }
        let ends_at_cr = !decoded.contains('\n') && decoded.contains('\r');
        let content = if ends_at_cr { decoded.replace('\r', "\n") } else { decoded.replace("\r\n", "\n") };
        let crlf =
            memchr::memmem::find_iter(decoded.as_bytes(), "\r\n").enumerate().map(|(seen, at)| at - seen).collect();
        Some(Self { content, original: Some(bytes), encoding, bom_len, ends_at_cr, crlf, line_starts: OnceLock::new() })
    }

    /// Gives a caller's text the LF line ends that [`Text::as_str`] has.
    pub fn normalize(text: &str) -> Cow<'_, str> {
        if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text.into() }
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The file's own bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.original.as_deref().unwrap_or(self.content.as_bytes())
    }

    /// The text with the file's own line ends, unless some of its bytes stand for no character.
    pub fn verbatim(&self) -> Option<Cow<'_, str>> {
        self.encoding.0.decode_without_bom_handling_and_without_replacement(&self.as_bytes()[self.bom_len..])
    }

    /// The name of the file's encoding.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    /// The name of the file's encoding, if that had to be guessed.
    pub fn guessed_encoding(&self) -> Option<&'static str> {
        self.encoding.guessed()
    }

    /// How many lines there are. `"a\nb\n"` has two.
    pub fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    /// Where a line starts, or the text's length for one past the end.
    pub fn offset_of(&self, line: usize) -> usize {
        self.line_starts().get(line).copied().unwrap_or(self.content.len())
    }

    /// The line that holds an offset. The text's end belongs to the last line.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// The offsets of some lines, with their terminators.
    pub fn span_of(&self, lines: Range<usize>) -> Range<usize> {
        self.offset_of(lines.start)..self.offset_of(lines.end)
    }

    /// One line, without its terminator.
    pub fn line(&self, line: usize) -> &str {
        self.lines(line..line + 1)
    }

    /// Some lines, with no terminator after the last.
    pub fn lines(&self, lines: Range<usize>) -> &str {
        let text = &self.content[self.span_of(lines)];
        text.strip_suffix('\n').unwrap_or(text)
    }

    /// The splice that puts `new` lines in place of some. The final newline, or its absence, stays as it is.
    pub fn replace_lines(&self, lines: Range<usize>, new: &[&str]) -> Splice {
        let span = self.span_of(lines.clone());
        let is_terminated = self.content.is_empty() || self.content.ends_with('\n');
        if is_terminated || lines.end < self.line_count() {
            Splice::new(span, new.iter().flat_map(|line| [*line, "\n"]).collect::<String>())
        } else if span.is_empty() {
            Splice::new(span, new.iter().flat_map(|line| ["\n", *line]).collect::<String>())
        } else if new.is_empty() {
            Splice::new(span.start.saturating_sub(1)..span.end, "")
        } else {
            Splice::new(span, new.join("\n"))
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_ends = memchr::memchr_iter(b'\n', self.content.as_bytes()).map(|end| end + 1);
            let mut starts = Vec::with_capacity(1 + memchr::memchr_iter(b'\n', self.content.as_bytes()).count());
            starts.extend(std::iter::once(0).chain(after_ends).filter(|&start| start < self.content.len()));
            starts
        })
    }
}

/// Whether bytes are their own text, given that they are UTF-8.
fn is_plain(bytes: &[u8]) -> bool {
    memchr::memchr2(0, b'\r', bytes).is_none() && !bytes.starts_with(b"\xEF\xBB\xBF")
}

/// Whether a regex names a line break, and so is matched against a whole text rather than each line.
pub fn spans_lines(regex: &str) -> bool {
    regex.contains('\n') || regex.replace(r"\\", "").contains(r"\n")
}
