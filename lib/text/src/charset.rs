//! The one decision about what encoding some bytes are in, for files and web pages alike.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// How much the detector is shown, from the first byte outside ASCII on. It reads only some
/// megabytes a second.
const SAMPLE_BYTES: usize = 1 << 20;

/// An encoding, and how it became known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset {
    encoding: &'static Encoding,
    bom_len: usize,
    is_guess: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self::known(UTF_8)
    }
}

impl Charset {
    /// The encoding that a BOM at the start of some bytes names.
    pub fn from_bom(bytes: &[u8]) -> Option<Self> {
        let (encoding, bom_len) = Encoding::for_bom(bytes)?;
        Some(Self {
            encoding,
            bom_len,
            is_guess: false,
        })
    }

    /// An encoding that was declared, for bytes without a BOM.
    pub fn known(encoding: &'static Encoding) -> Self {
        Self {
            encoding,
            bom_len: 0,
            is_guess: false,
        }
    }

    /// Goes by the BOM, else by the bytes being UTF-8, else by the `legacy` encoding that the user
    /// gave, else by chardetng. Unless `is_whole`, the bytes are only a start, and may end within a
    /// character.
    pub fn detect(bytes: &[u8], is_whole: bool, legacy: Option<&'static Encoding>) -> Self {
        if let Some(marked) = Self::from_bom(bytes) {
            return marked;
        }
        if is_utf8(bytes, is_whole) {
            return Self::default();
        }
        if let Some(encoding) = legacy {
            return Self::known(encoding);
        }
        let sample = &bytes[..bytes
            .len()
            .min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES)];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, is_whole && sample.len() == bytes.len());
        Self {
            encoding: detector.guess(None, Utf8Detection::Deny),
            bom_len: 0,
            is_guess: true,
        }
    }

    /// The encoding.
    pub fn encoding(self) -> &'static Encoding {
        self.encoding
    }

    /// The encoding's name, if it is the detector's guess.
    pub fn guessed(self) -> Option<&'static str> {
        self.is_guess.then(|| self.encoding.name())
    }

    /// Whether it is a guess that nothing can confirm, since nearly all bytes are valid in every
    /// single-byte encoding.
    pub fn is_single_byte_guess(self) -> bool {
        self.is_guess && self.encoding.is_single_byte()
    }

    /// The text of the bytes that it was found for, and whether some stand for no character and
    /// became U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        self.encoding
            .decode_without_bom_handling(&bytes[self.bom_len..])
    }

    pub(crate) fn bom_len(self) -> usize {
        self.bom_len
    }

    pub(crate) fn is_unicode(self) -> bool {
        self.encoding == UTF_8 || self.is_utf16()
    }

    /// The bytes of a text, without a BOM. A character that the encoding lacks does not read back
    /// as itself.
    pub(crate) fn encode(self, text: &str) -> Cow<'_, [u8]> {
        // encoding_rs follows the web in never writing UTF-16.
        if self.is_utf16() {
            let order = if self.encoding == UTF_16LE {
                u16::to_le_bytes
            } else {
                u16::to_be_bytes
            };
            return text.encode_utf16().flat_map(order).collect();
        }
        self.encoding.encode(text).0
    }

    fn is_utf16(self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }
}

/// The encoding with this WHATWG label, as one that files without a BOM can be in.
pub fn legacy_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) if encoding.is_ascii_compatible() => Ok(encoding),
        Some(_) => {
            Err("it must be an encoding that extends ASCII; UTF-16 is recognised by its BOM")
        }
        None => Err(
            "it must be a WHATWG encoding label, such as windows-1252, iso-8859-15, shift_jis or \
             gbk",
        ),
    }
}

/// Whether a file, or its start, has a NUL that UTF-16 does not explain.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    !Charset::from_bom(bytes).is_some_and(Charset::is_utf16) && memchr::memchr(0, bytes).is_some()
}

/// The answer that chardetng gives when it may say UTF-8, at many times its speed.
fn is_utf8(bytes: &[u8], is_whole: bool) -> bool {
    match str::from_utf8(&bytes[Encoding::utf8_valid_up_to(bytes)..]) {
        Ok(_) => true,
        Err(error) => !is_whole && error.error_len().is_none(),
    }
}
