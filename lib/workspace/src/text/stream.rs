use std::fs::File;
use std::io::{self, BufRead, Read, Seek};

use encoding_rs::Decoder;

use super::Text;
use super::encoding::{Encoding, is_binary};
use crate::read::read_up_to;

/// A file up to this size is decoded whole. Of a larger one, this much decides the encoding and the line ends.
const WHOLE_BYTES: u64 = 2 << 20;
const CHUNK_BYTES: u64 = 128 << 10;

/// Reads a file as [`Text`] shows it, in bounded memory. A NUL far into a large file is an error of the kind
/// [`io::ErrorKind::InvalidData`].
pub struct TextReader {
    /// Valid UTF-8. It is no `String`, since the check that one needs is several times slower.
    text: Vec<u8>,
    consumed: usize,
    encoding: Encoding,
    source: Option<Source>,
}

struct Source {
    file: File,
    buffer: Vec<u8>,
    decoder: Decoder,
    ends_at_cr: bool,
    /// The last chunk ended in a CR, which may be half of a CRLF.
    held_cr: bool,
}

impl TextReader {
    /// Gives nothing for a binary file.
    pub(crate) fn new(mut file: File, len: u64) -> io::Result<Option<Self>> {
        // Most binary files give themselves away early, and need not be read on.
        let mut head = read_up_to(&file, len, CHUNK_BYTES)?;
        let mut whole = (head.len() as u64) < CHUNK_BYTES;
        if !whole {
            if is_binary(&head) {
                return Ok(None);
            }
            head.reserve(len.min(WHOLE_BYTES).saturating_sub(CHUNK_BYTES) as usize);
            (&file).take(WHOLE_BYTES - CHUNK_BYTES).read_to_end(&mut head)?;
            whole = (head.len() as u64) < WHOLE_BYTES;
        }
        if whole {
            let reader = |encoding, text| Self { encoding, text, consumed: 0, source: None };
            if super::is_plain(&head) && encoding_rs::Encoding::utf8_valid_up_to(&head) == head.len() {
                return Ok(Some(reader(Encoding::default(), head)));
            }
            return Ok(Text::decode(head).map(|text| reader(text.encoding, text.content.into_bytes())));
        }
        let Some((encoding, bom_len)) = Encoding::detect(&head, false) else { return Ok(None) };
        let start = encoding.decode(&head[bom_len..]);
        let ends_at_cr = !start.contains('\n') && start.trim_end_matches('\r').contains('\r');
        file.seek(io::SeekFrom::Start(bom_len as u64))?;
        let decoder = encoding.0.new_decoder_without_bom_handling();
        let source = Source { file, buffer: vec![0; CHUNK_BYTES as usize], decoder, ends_at_cr, held_cr: false };
        Ok(Some(Self { text: Vec::new(), consumed: 0, encoding, source: Some(source) }))
    }

    /// All the text that is left, if it is in memory already.
    pub fn remainder(&self) -> Option<&[u8]> {
        self.source.is_none().then(|| &self.text[self.consumed..])
    }

    /// The name of the file's encoding, if that had to be guessed.
    pub fn guessed_encoding(&self) -> Option<&'static str> {
        self.encoding.guessed()
    }
}

impl Source {
    /// Decodes the next chunk into `text`, which is empty, and says whether it was the last.
    fn refill(&mut self, text: &mut String) -> io::Result<bool> {
        let len = self.file.read(&mut self.buffer)?;
        let (bytes, last) = (&self.buffer[..len], len == 0);
        text.extend(self.held_cr.then_some('\r'));
        text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, text, last);
        self.held_cr = !last && text.ends_with('\r') && text.pop().is_some();
        if memchr::memchr2(0, b'\r', text.as_bytes()).is_some() {
            if text.contains('\0') {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "it is binary (it holds a NUL byte)"));
            }
            *text = text.replace("\r\n", "\n");
            if self.ends_at_cr {
                *text = text.replace('\r', "\n");
            }
        }
        Ok(last)
    }
}

impl BufRead for TextReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while let (true, Some(source)) = (self.consumed >= self.text.len(), &mut self.source) {
            self.consumed = 0;
            self.text.clear();
            let mut text = String::from_utf8(std::mem::take(&mut self.text)).unwrap_or_default();
            if source.refill(&mut text)? {
                self.source = None;
            }
            self.text = text.into_bytes();
        }
        Ok(&self.text[self.consumed..])
    }

    fn consume(&mut self, amount: usize) {
        self.consumed += amount;
    }
}

impl Read for TextReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
