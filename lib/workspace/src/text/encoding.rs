use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much a legacy encoding is guessed from. The detector is slow, and sure long before this.
const SAMPLE_BYTES: usize = 64 << 10;
/// With no more bytes than these outside ASCII, the commonest encoding is a better bet than the detector's.
const FEW_BYTES: usize = 2;

/// A file's encoding. Each is stateless, so a piece of text can be encoded without what comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl Encoding {
    /// The encoding and the length of the BOM, from a `whole` file or its start. Nothing, if it is binary.
    pub(super) fn detect(bytes: &[u8], whole: bool) -> Option<(Self, usize)> {
        if is_binary(bytes) {
            return None;
        }
        let marked = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, len)| (Self(encoding), len));
        Some(
            marked.unwrap_or_else(|| (if is_mostly_utf8(bytes, whole) { Self(UTF_8) } else { guess(bytes, whole) }, 0)),
        )
    }

    pub(super) fn name(self) -> &'static str {
        self.0.name()
    }

    pub(super) fn guessed(self) -> Option<&'static str> {
        (self.0 != UTF_8 && !self.is_utf16()).then(|| self.name())
    }

    /// Each run of bytes that is not valid becomes one U+FFFD.
    pub(super) fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.0.decode_without_bom_handling(bytes).0
    }

    /// Fails with the first character that would not read back as itself.
    pub(super) fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, char> {
        if self.is_utf16() {
            let order = if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(order).collect());
        }
        let survives = |text: &str| self.decode(&self.0.encode(text).0) == text;
        if self.0 == UTF_8 || survives(text) {
            return Ok(self.0.encode(text).0);
        }
        Err(text.chars().find(|c| !survives(c.encode_utf8(&mut [0; 4]))).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// How many of `bytes` were decoded to give `text`, which is the start of what they decode to.
    pub(super) fn source_len(self, text: &str, bytes: &[u8]) -> usize {
        let len = if self.is_utf16() {
            text.encode_utf16().count() * 2
        } else if self.0 != UTF_8 {
            self.0.encode(text).0.len()
        } else {
            let mut len = 0;
            for piece in text.split_inclusive(char::REPLACEMENT_CHARACTER) {
                let clean = piece.strip_suffix(char::REPLACEMENT_CHARACTER);
                len += clean.unwrap_or(piece).len();
                if clean.is_some() {
                    let chunk = bytes[len..bytes.len().min(len + 4)].utf8_chunks().next();
                    len += chunk.filter(|it| it.valid().is_empty()).map_or(3, |stray| stray.invalid().len());
                }
            }
            len
        };
        len.min(bytes.len())
    }

    pub(super) fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }
}

/// Whether there are more valid multi-byte characters than stray bytes, or no stray bytes.
fn is_mostly_utf8(bytes: &[u8], whole: bool) -> bool {
    match std::str::from_utf8(bytes) {
        Ok(_) => true,
        Err(cut) if !whole && cut.error_len().is_none() => true,
        Err(_) => {
            let (multi_byte, stray) = bytes.utf8_chunks().fold((0, 0), |(multi_byte, stray), chunk| {
                (multi_byte + chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count(), stray + chunk.invalid().len())
            });
            multi_byte > stray
        }
    }
}

/// Whether a file, or its start, has a NUL that UTF-16 does not explain.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| Encoding(encoding).is_utf16());
    !is_utf16 && memchr::memchr(0, bytes).is_some()
}

/// The likeliest legacy encoding that gives the same bytes back. Windows-1252 always does.
fn guess(bytes: &[u8], whole: bool) -> Encoding {
    let start = encoding_rs::Encoding::ascii_valid_up_to(bytes).saturating_sub(16);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..bytes.len().min(start + SAMPLE_BYTES)], false);
    let likeliest = Encoding(detector.guess(None, Utf8Detection::Deny));
    // A file's start may be cut within a character, but not within a line end.
    let checked = if whole { bytes } else { &bytes[..memchr::memrchr2(b'\n', b'\r', bytes).unwrap_or(0)] };
    let round_trips = likeliest.0.encode(&likeliest.decode(checked)).0 == checked;
    let is_hunch =
        likeliest.0.is_single_byte() && bytes.iter().filter(|byte| !byte.is_ascii()).nth(FEW_BYTES).is_none();
    if round_trips && !is_hunch { likeliest } else { Encoding(WINDOWS_1252) }
}
