//! The text that takes a match's place, with the groups that it names.

use crate::text::Text;

/// The longest group name that is looked for.
const MAX_NAME_BYTES: usize = 256;

/// A replacement, cut into plain text and what may be references to groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    /// `$$`, or `\\` before a digit. Where references of that form expand, it stands for one such
    /// character.
    Doubled(&'static str),
    Reference(Reference),
}

/// Something in a replacement that has the form of a reference to a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// As it was written.
    pub spelling: String,
    /// The pattern's group that it names, if the pattern has it. 0 is the whole match.
    pub group: Option<usize>,
    /// It is `$1`, `$&`, `$<name>` or `${name}`, which every tool expands, rather than `\1`,
    /// `\g<1>`, `$0` or `$name`.
    pub is_standard: bool,
}

impl Replacement {
    /// A replacement in which nothing is special.
    pub fn literal(text: &str) -> Self {
        Self {
            parts: vec![Part::Text(Text::normalize(text).into_owned())],
        }
    }

    /// Reads a replacement for a pattern whose groups have these names, the whole match first.
    pub fn parse(text: &str, groups: &[Option<&str>]) -> Self {
        let text = Text::normalize(text);
        let mut parts = Vec::new();
        let mut rest = &*text;
        while let Some(start) = rest.find(['$', '\\']) {
            let special = &rest[start..];
            let (part, len) = special_part(special, groups)
                .unwrap_or_else(|| (Part::Text(special[..1].to_owned()), 1));
            parts.extend([Part::Text(rest[..start].to_owned()), part]);
            rest = &special[len..];
        }
        parts.push(Part::Text(rest.to_owned()));
        Self { parts }
    }

    /// The references in it, in order.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.parts.iter().filter_map(|part| match part {
            Part::Reference(reference) => Some(reference),
            _ => None,
        })
    }

    /// Makes plain text of all that is not standard.
    pub fn only_standard(mut self) -> Self {
        for part in &mut self.parts {
            match part {
                Part::Doubled(r"\") => *part = Part::Text(r"\\".to_owned()),
                Part::Reference(reference) if !reference.is_standard => {
                    *part = Part::Text(reference.spelling.clone())
                }
                _ => {}
            }
        }
        self
    }

    /// The pieces of the text for one match. A reference to no group stands for itself, as `$5` in
    /// a price does.
    pub fn expand<'a>(
        &'a self,
        text_of: impl Fn(usize) -> Option<&'a str>,
    ) -> impl Iterator<Item = &'a str> {
        self.parts.iter().map(move |part| match part {
            Part::Text(text)
            | Part::Reference(Reference {
                spelling: text,
                group: None,
                ..
            }) => text,
            Part::Doubled(single) => *single,
            Part::Reference(Reference {
                group: Some(group), ..
            }) => text_of(*group).unwrap_or_default(),
        })
    }
}

impl Reference {
    /// Whether it names its group by a number.
    pub fn is_numbered(&self) -> bool {
        self.spelling
            .trim_start_matches(['$', '\\', '{', '<'])
            .starts_with(|c: char| c.is_ascii_digit())
    }
}

/// The part that `source` starts with, and its length. It starts with `$` or a backslash.
fn special_part(source: &str, groups: &[Option<&str>]) -> Option<(Part, usize)> {
    let numbered = |digits: &str| {
        let number = digits
            .parse()
            .ok()
            .filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        (number < groups.len()).then_some(number)
    };
    let named = |name: &str| {
        groups
            .iter()
            .position(|group| *group == Some(name))
            .or_else(|| numbered(name))
    };
    let (len, group, is_standard) = match source.as_bytes() {
        [b'$', b'$', ..] => return Some((Part::Doubled("$"), 2)),
        [b'\\', b'\\', b'0'..=b'9', ..] => return Some((Part::Doubled(r"\"), 2)),
        [b'\\', b'0'..=b'9', ..] => (2, numbered(&source[1..2]), false),
        [b'\\', b'g', b'<', ..] => {
            let name = word(&source[3..]);
            source[3 + name.len()..].strip_prefix('>')?;
            (name.len() + 4, named(name), false)
        }
        [b'$', b'&', ..] => (2, Some(0), true),
        [b'$', b'0'..=b'9', ..] => {
            // As in JavaScript, `$12` is group 1 and a 2 unless the pattern has twelve groups.
            let len = if source.get(1..3).and_then(numbered).is_some() {
                3
            } else {
                2
            };
            let group = numbered(&source[1..len]);
            (len, group, group != Some(0))
        }
        [b'$', opening @ (b'{' | b'<'), ..] => {
            let name = word(&source[2..]);
            source[2 + name.len()..].strip_prefix(if *opening == b'{' { '}' } else { '>' })?;
            (name.len() + 3, named(name), true)
        }
        [b'$', ..] => {
            let name = word(&source[1..]);
            (name.len() + 1, Some(named(name)?), false)
        }
        _ => return None,
    };
    Some((
        Part::Reference(Reference {
            spelling: source[..len].to_owned(),
            group,
            is_standard,
        }),
        len,
    ))
}

fn word(source: &str) -> &str {
    let start = &source[..source.floor_char_boundary(MAX_NAME_BYTES)];
    &start[..start
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(start.len())]
}
