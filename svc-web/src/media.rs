//! What a Content-Type header says.

use encoding_rs::Encoding;

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    /// Markdown, plain text or JSON.
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContentType {
    format: Option<Format>,
    pub(crate) charset: Option<&'static Encoding>,
}

impl ContentType {
    /// Refuses a type that cannot be read. An unknown charset counts as none.
    pub(crate) fn parse(header: Option<&str>) -> Result<Self, Error> {
        let header = header.unwrap_or_default().to_ascii_lowercase();
        let format = match header.split([';', ',']).next().unwrap_or_default().trim() {
            "" => None,
            "text/html" | "application/xhtml+xml" => Some(Format::Html),
            "text/plain" | "text/markdown" | "text/x-markdown" | "application/json"
            | "text/json" => Some(Format::Text),
            name if name.ends_with("+json") => Some(Format::Text),
            name => return Err(Error::MediaType(name.to_owned())),
        };
        Ok(Self {
            format,
            charset: charset_in(&header),
        })
    }

    /// The declared format, or else the one that the body's start suggests.
    pub(crate) fn format(&self, body: &[u8]) -> Result<Format, Error> {
        if let Some(format) = self.format {
            return Ok(format);
        }
        let start = &body[..body.len().min(1024)];
        let (encoding, bom) = Encoding::for_bom(start).unwrap_or((encoding_rs::UTF_8, 0));
        let (start, _) = encoding.decode_without_bom_handling(&start[bom..]);
        if start.contains('\0') || start.starts_with("%PDF-") {
            return Err(Error::MediaType(
                "binary data of no declared type".to_owned(),
            ));
        }
        Ok(if start.trim_start().starts_with('<') {
            Format::Html
        } else {
            Format::Text
        })
    }
}

/// The encoding that a lower-case Content-Type value names.
pub(crate) fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let (_, rest) = content_type.split_once("charset")?;
    let value = rest
        .trim_start()
        .strip_prefix('=')?
        .trim_start_matches([' ', '"', '\'']);
    Encoding::for_label_no_replacement(value.split([';', ',', ' ', '"', '\'']).next()?.as_bytes())
}
