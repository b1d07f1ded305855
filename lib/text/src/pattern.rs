//! The one translation of the regexes that callers write, which are Go's and JavaScript's, into
//! Rust's syntax.
//!
//! The result means the same to the `regex` crate and to `fancy-regex`. It is matched against a
//! whole text with `^` and `$` at each line. What keeps an ordinary pattern within a line is that
//! no part of it matches a line break.

mod class;
mod escape;

use std::ops::Range;

use self::class::Class;
use self::escape::{Escape, push_literal};
use crate::text::Text;

const WORD_BOUNDARIES: [&str; 4] = ["{start}", "{end}", "{start-half}", "{end-half}"];

/// A regex or a literal text, in Rust's regex syntax. Whatever was not valid is left for the engine
/// to refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    source: String,
    traits: Traits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Traits {
    spans_lines: bool,
    names_start: bool,
    names_end: bool,
}

/// Writes both forms of a pattern, since only its end shows whether it spans lines.
#[derive(Default)]
struct Translator {
    spanning: String,
    within_line: String,
    traits: Traits,
}

impl Pattern {
    /// Translates a regex.
    pub fn regex(given: &str) -> Self {
        let given = Text::normalize(given);
        let mut translator = Translator::default();
        let mut rest = &*given;
        while !rest.is_empty() {
            rest = translator.next_part(rest);
        }
        let Translator {
            spanning,
            within_line,
            traits,
        } = translator;
        Self {
            source: if traits.spans_lines {
                spanning
            } else {
                within_line
            },
            traits,
        }
    }

    /// The pattern that matches a text as it stands.
    pub fn literal(text: &str) -> Self {
        let mut translator = Translator::default();
        Text::normalize(text)
            .chars()
            .for_each(|character| translator.literal(character));
        Self {
            source: translator.spanning,
            traits: translator.traits,
        }
    }

    /// The regex to compile, with the `multi_line` option.
    pub fn as_str(&self) -> &str {
        &self.source
    }

    /// Whether a match may hold a line break: the pattern names one, or has `(?s)` or a class such
    /// as `[\s\S]`.
    pub fn spans_lines(&self) -> bool {
        self.traits.spans_lines
    }

    /// Whether a line can be judged without the rest of its file.
    pub fn is_line_by_line(&self) -> bool {
        self.traits == Traits::default()
    }

    /// Whether a match in a text of these bytes is one that the caller means. After the last
    /// terminator there is no line for `^`, `$` or `x*` to match in, so an empty match there counts
    /// only for an end that was asked for.
    pub fn counts(&self, text: &[u8], found: &Range<usize>) -> bool {
        match text.last() {
            None => self.traits.names_start || self.traits.names_end,
            Some(b'\n') if found.start == text.len() => self.traits.names_end,
            Some(_) => true,
        }
    }
}

impl Translator {
    /// Translates the start of `source`, and gives what follows it.
    fn next_part<'a>(&mut self, source: &'a str) -> &'a str {
        let mut characters = source.chars();
        let first = characters.next().unwrap_or_default();
        let rest = characters.as_str();
        match first {
            '\\' => self.escape(rest),
            '[' => self.class(source),
            '{' if let Some(len) = repetition_len(source) => self.copy(source, len),
            '{' | '}' | '\n' => {
                self.literal(first);
                rest
            }
            _ => {
                if first == '(' {
                    self.note_flags(rest);
                }
                self.copy(source, first.len_utf8())
            }
        }
    }

    /// `source` follows a backslash.
    fn escape<'a>(&mut self, source: &'a str) -> &'a str {
        if let Some(quoted) = source.strip_prefix('Q') {
            let (text, rest) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            text.chars().for_each(|character| self.literal(character));
            return rest;
        }
        // Tools show CRLF as LF, so that is what a pattern for the first has to find. In `\r\n?`
        // the CR has to stay, or the whole would match the empty text.
        if source
            .strip_prefix(r"r\n")
            .is_some_and(|rest| !rest.starts_with(['?', '*', '{']))
        {
            self.push(r"\r?");
            return &source[1..];
        }
        let (escape, rest) = Escape::read(source);
        match escape {
            Escape::Character(character) => self.literal(character),
            Escape::Class(class @ ("d" | "w" | "S")) => self.push(&format!(r"\{class}")),
            Escape::Class(class) => self.set(&escape::class_source(class)),
            Escape::Other(name) => {
                self.traits.names_start |= name == "A";
                self.traits.names_end |= name == "z";
                self.push(&format!(r"\{name}"));
                if let Some(kind) = WORD_BOUNDARIES
                    .iter()
                    .find(|kind| name == "b" && rest.starts_with(**kind))
                {
                    return self.copy(rest, kind.len());
                }
            }
        }
        rest
    }

    fn class<'a>(&mut self, source: &'a str) -> &'a str {
        let Some((class, rest)) = Class::read(source) else {
            return self.copy(source, source.len());
        };
        self.traits.spans_lines |= class.spans_lines;
        if class.may_match_line_break {
            self.set(&class.source);
        } else {
            self.push(&class.source);
        }
        rest
    }

    /// `group` follows an opening parenthesis.
    fn note_flags(&mut self, group: &str) {
        let Some(group) = group.strip_prefix('?') else {
            return;
        };
        let (flags, rest) = group.split_at(
            group
                .find(|c: char| !c.is_ascii_alphabetic() && c != '-')
                .unwrap_or(0),
        );
        if rest.starts_with([')', ':']) {
            let (on, off) = flags.split_once('-').unwrap_or((flags, ""));
            self.traits.spans_lines |= on.contains('s');
            // `^` and `$` are then the file's ends.
            self.traits.names_start |= off.contains('m');
        }
    }

    /// Adds a set of characters, which has no line break in the form for one line.
    fn set(&mut self, set: &str) {
        self.spanning.push_str(set);
        self.within_line.extend([r"[^[^", set, r"]\n]"]);
    }

    fn literal(&mut self, character: char) {
        self.traits.spans_lines |= character == '\n';
        push_literal(&mut self.spanning, character);
        push_literal(&mut self.within_line, character);
    }

    fn copy<'a>(&mut self, source: &'a str, len: usize) -> &'a str {
        self.push(&source[..len]);
        &source[len..]
    }

    fn push(&mut self, part: &str) {
        self.spanning.push_str(part);
        self.within_line.push_str(part);
    }
}

/// The length of the `{2}`, `{2,}` or `{2,5}` that `source` starts with.
fn repetition_len(source: &str) -> Option<usize> {
    let inside = source.strip_prefix('{')?;
    let after_least = inside.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_most = match after_least.strip_prefix(',') {
        Some(most) => most.trim_start_matches(|c: char| c.is_ascii_digit()),
        None => after_least,
    };
    let rest = after_most.strip_prefix('}')?;
    (after_least.len() < inside.len()).then_some(source.len() - rest.len())
}
