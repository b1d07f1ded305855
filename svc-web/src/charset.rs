//! Bytes to text.

use std::borrow::Cow;
use std::cell::Cell;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use html5ever::local_name;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};

use crate::media::{self, Format};

/// The standard asks for `<meta>` within 1,024 bytes, but browsers honour later ones and pages rely on it.
const META_BYTES: usize = 16 << 10;
/// Detection is slow, and gains nothing from more.
const SAMPLE_BYTES: usize = 64 << 10;

pub(crate) struct Decoded<'a> {
    pub(crate) text: Cow<'a, str>,
    /// The legacy encoding that detection chose.
    pub(crate) guessed: Option<&'static Encoding>,
    pub(crate) has_invalid_bytes: bool,
}

/// Decodes by the BOM, else the header's charset, else `<meta>`, else detection. A body that `is_cut` may end
/// within a character, which is dropped.
pub(crate) fn decode<'a>(
    body: &'a [u8],
    header: Option<&'static Encoding>,
    format: Format,
    is_cut: bool,
) -> Decoded<'a> {
    let (marked, bom) = Encoding::for_bom(body).unzip();
    let body = &body[bom.unwrap_or(0)..];
    let declared = marked.or(header).or_else(|| if format == Format::Html { declared_in_meta(body) } else { None });
    let encoding = declared.unwrap_or_else(|| detect(body, is_cut));
    let (mut text, mut has_invalid_bytes) = encoding.decode_without_bom_handling(body);
    if is_cut && text.ends_with(char::REPLACEMENT_CHARACTER) {
        text.to_mut().pop();
        has_invalid_bytes = text.contains(char::REPLACEMENT_CHARACTER);
    }
    Decoded { text, guessed: Some(encoding).filter(|&it| declared.is_none() && it != UTF_8), has_invalid_bytes }
}

fn detect(body: &[u8], is_cut: bool) -> &'static Encoding {
    let rest = &body[Encoding::ascii_valid_up_to(body)..];
    let sample = &rest[..rest.len().min(SAMPLE_BYTES)];
    let (multi_byte, stray) = sample.utf8_chunks().fold((0, 0), |(multi_byte, stray), chunk| {
        (multi_byte + chunk.valid().chars().filter(|it| !it.is_ascii()).count(), stray + chunk.invalid().len())
    });
    let only_ends_early = is_cut && str::from_utf8(sample).is_err_and(|error| error.error_len().is_none());
    if stray == 0 || only_ends_early || multi_byte > stray {
        return UTF_8;
    }
    // The letters just before the first special one help to tell the language.
    let start = (body.len() - rest.len()).saturating_sub(64);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&body[start..body.len() - rest.len() + sample.len()], false);
    detector.guess(None, Utf8Detection::Deny)
}

fn declared_in_meta(body: &[u8]) -> Option<&'static Encoding> {
    let tokenizer = Tokenizer::new(Meta::default(), TokenizerOpts::default());
    let input = BufferQueue::default();
    body[..body.len().min(META_BYTES)].chunks(512).find_map(|chunk| {
        input.push_back((&*String::from_utf8_lossy(chunk)).into());
        let _ = tokenizer.feed(&input);
        // A page whose tags could be read as ASCII is not UTF-16, whatever it says.
        tokenizer.sink.0.get().map(Encoding::output_encoding)
    })
}

#[derive(Default)]
struct Meta(Cell<Option<&'static Encoding>>);

impl TokenSink for Meta {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        if let Token::TagToken(tag) = token
            && tag.name == local_name!("meta")
            && self.0.get().is_none()
        {
            let value =
                |name| tag.attrs.iter().find(|it| &it.name.local == name).map(|it| it.value.to_ascii_lowercase());
            self.0.set(match (value("charset"), value("http-equiv").as_deref(), value("content")) {
                (Some(label), ..) => Encoding::for_label_no_replacement(label.as_bytes()),
                (_, Some("content-type"), Some(content)) => media::charset_in(&content),
                _ => None,
            });
        }
        TokenSinkResult::Continue
    }
}
