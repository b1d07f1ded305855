//! What follows a backslash.

use std::fmt::Write;

/// The characters that mean something to Rust's engines, in a class or outside one.
const SPECIAL: &str = r"\.+*?()|[]{}^$#&-~";

pub(super) enum Escape<'a> {
    Character(char),
    /// A set of characters such as `s` or `p{Greek}`, without its backslash.
    Class(&'a str),
    /// An assertion, a backreference or a mistake, without its backslash.
    Other(&'a str),
}

impl<'a> Escape<'a> {
    /// Reads the escape whose backslash comes just before `source`, and gives what follows it.
    pub(super) fn read(source: &'a str) -> (Self, &'a str) {
        if let Some((character, rest)) = coded_character(source) {
            return (Self::Character(character), rest);
        }
        let Some(first) = source.chars().next() else {
            return (Self::Other(""), "");
        };
        let (name, rest) = source.split_at(first.len_utf8());
        let escape = match first {
            'n' => Self::Character('\n'),
            'r' => Self::Character('\r'),
            't' => Self::Character('\t'),
            'f' => Self::Character('\x0C'),
            'v' => Self::Character('\x0B'),
            'a' => Self::Character('\x07'),
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => Self::Class(name),
            'p' | 'P' => {
                let property_len = match rest.chars().next() {
                    Some('{') => rest.find('}').map_or(rest.len(), |end| end + 1),
                    letter => letter.map_or(0, char::len_utf8),
                };
                let (class, rest) = source.split_at(1 + property_len);
                return (Self::Class(class), rest);
            }
            _ if first.is_ascii_alphanumeric() => Self::Other(name),
            _ => Self::Character(first),
        };
        (escape, rest)
    }
}

/// An [`Escape::Class`] in Rust's syntax, which lacks Go's `\p{^Greek}`.
pub(super) fn class_source(name: &str) -> String {
    match name.split_once("{^") {
        Some(("p", property)) => format!(r"\P{{{property}"),
        Some(("P", property)) => format!(r"\p{{{property}"),
        _ => format!(r"\{name}"),
    }
}

/// Adds a character so that it stands for itself, wherever it is and whatever flags are on.
pub(super) fn push_literal(regex: &mut String, character: char) {
    if SPECIAL.contains(character) {
        regex.extend(['\\', character]);
    } else if character.is_whitespace() || character.is_control() {
        let _ = write!(regex, r"\x{{{:X}}}", u32::from(character));
    } else {
        regex.push(character);
    }
}

/// A character that is given by its number: `\x41`, `\x{41}`, `\u0041`, `\u{41}`, `\101`, `\0` or
/// `\cA`.
fn coded_character(source: &str) -> Option<(char, &str)> {
    let (code, rest) = match source.as_bytes() {
        [b'x' | b'u', b'{', ..] => {
            let len = source[2..]
                .bytes()
                .take_while(u8::is_ascii_hexdigit)
                .count();
            let (code, rest) = number(&source[2..], len, 16)?;
            (code, rest.strip_prefix('}')?)
        }
        [b'x', ..] => number(&source[1..], 2, 16)?,
        [b'u', ..] => utf16_character(&source[1..])?,
        [b'c', letter, ..] if letter.is_ascii_alphabetic() => {
            (u32::from(letter % 32), &source[2..])
        }
        [b'0', ..] => [3, 2, 1]
            .into_iter()
            .find_map(|len| number(source, len, 8))?,
        // With fewer digits it is a backreference.
        [b'1'..=b'3', ..] => number(source, 3, 8)?,
        _ => return None,
    };
    Some((char::from_u32(code)?, rest))
}

/// JavaScript writes a character beyond U+FFFF as two escapes.
fn utf16_character(source: &str) -> Option<(u32, &str)> {
    let (first, rest) = number(source, 4, 16)?;
    match rest
        .strip_prefix(r"\u")
        .and_then(|second| number(second, 4, 16))
    {
        Some((second @ 0xDC00..0xE000, rest)) if (0xD800..0xDC00).contains(&first) => {
            Some((0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00), rest))
        }
        _ => Some((first, rest)),
    }
}

fn number(source: &str, len: usize, radix: u32) -> Option<(u32, &str)> {
    let (digits, rest) = source.split_at_checked(len)?;
    let code = u32::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    Some((code, rest))
}
