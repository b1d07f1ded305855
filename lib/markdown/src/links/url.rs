//! A link's target, in its parts.

use std::borrow::Cow;
use std::fmt::{self, Write};

use percent_encoding::percent_decode_str;

/// How much of a target is quoted.
const QUOTED_BYTES: usize = 300;

/// A link's target as it is quoted in a reply.
pub fn shortened(url: &str) -> String {
    let start = &url[..url.floor_char_boundary(QUOTED_BYTES)];
    if start.len() < url.len() {
        format!("{start}…")
    } else {
        url.to_owned()
    }
}

/// A target within the workspace. The parts are still percent-encoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Url<'a> {
    pub(super) path: &'a str,
    /// With its `?`, or empty.
    pub(super) query: &'a str,
    pub(super) fragment: Option<&'a str>,
}

impl<'a> Url<'a> {
    /// Gives nothing for another site, a template, or the page itself.
    pub(super) fn parse(url: &'a str) -> Option<Self> {
        let (rest, fragment) = url
            .split_once('#')
            .map_or((url, None), |(rest, fragment)| (rest, Some(fragment)));
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let is_scheme = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'))
        };
        let is_external = path.starts_with("//")
            || path
                .split_once(':')
                .is_some_and(|(name, _)| is_scheme(name));
        let is_empty = path.is_empty() && fragment.is_none_or(str::is_empty);
        (!(is_external || is_empty || url.contains("{{") || url.contains("{%"))).then_some(Self {
            path,
            query,
            fragment,
        })
    }

    /// Whether it means the same in any document.
    pub(super) fn is_absolute(&self) -> bool {
        self.path.starts_with('/') || self.path.starts_with("@site/")
    }

    pub(super) fn decoded_path(&self) -> Cow<'a, str> {
        percent_decode_str(self.path).decode_utf8_lossy()
    }

    pub(super) fn anchor(&self) -> Option<Cow<'a, str>> {
        self.fragment
            .filter(|fragment| !fragment.is_empty())
            .map(|fragment| percent_decode_str(fragment).decode_utf8_lossy())
    }

    /// Encodes a new path or anchor so that it is safe anywhere in Markdown. Spaces and letters
    /// beyond ASCII are written as this URL has them.
    pub(super) fn encode_like(&self, text: &str) -> String {
        let written = self.to_string();
        let encodes_letters =
            written.is_ascii() && percent_decode_str(&written).any(|byte| !byte.is_ascii());
        let mut encoded = String::new();
        for c in text.chars() {
            let is_kept = match c {
                ' ' => written.contains(' '),
                _ if c.is_ascii() => c.is_ascii_alphanumeric() || "/-._~!$+,;=@".contains(c),
                _ => !(encodes_letters || c.is_whitespace()),
            };
            if is_kept {
                encoded.push(c);
            } else {
                c.encode_utf8(&mut [0; 4])
                    .bytes()
                    .for_each(|byte| _ = write!(encoded, "%{byte:02X}"));
            }
        }
        encoded
    }
}

impl fmt::Display for Url<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.path, self.query)?;
        self.fragment
            .map_or(Ok(()), |fragment| write!(formatter, "#{fragment}"))
    }
}
