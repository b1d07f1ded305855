//! Classes in brackets. Go and JavaScript neither nest them nor compute with them, so `[`, `&&` and
//! `--` are plain.

use super::escape::{Escape, class_source, push_literal};

/// The sets that make up every character when they come in pairs.
const COMPLEMENTS: [[&str; 2]; 3] = [["s", "S"], ["d", "D"], ["w", "W"]];
/// `[:^xdigit:]`, the longest.
const MAX_POSIX_BYTES: usize = 11;

pub(super) struct Class {
    /// In Rust's syntax.
    pub(super) source: String,
    /// It is meant to match a line break, as `[\r\n]` and `[\s\S]` are.
    pub(super) spans_lines: bool,
    pub(super) may_match_line_break: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    Character(char),
    Range(char, char),
    /// Without its backslash.
    Escape(&'a str),
    Posix(&'a str),
}

impl Class {
    /// Reads the class that `source` starts with, and gives what follows it. Gives nothing if it is
    /// not closed.
    pub(super) fn read(source: &str) -> Option<(Self, &str)> {
        // JavaScript's "any character". To Go it is the start of a class that lacks `]`.
        if let Some(rest) = source.strip_prefix("[^]")
            && (rest.starts_with(['*', '+', '?', '{']) || !rest.contains(']'))
        {
            return Some((
                Self::new(false, &[Item::Escape("s"), Item::Escape("S")]),
                rest,
            ));
        }
        let is_negated = source.starts_with("[^");
        let mut rest = &source[1 + usize::from(is_negated)..];
        let mut items = Vec::new();
        while items.is_empty() || !rest.starts_with(']') {
            let item;
            (item, rest) = range(rest).or_else(|| single(rest))?;
            items.push(item);
        }
        Some((Self::new(is_negated, &items), &rest[1..]))
    }

    fn new(is_negated: bool, items: &[Item<'_>]) -> Self {
        let mut source = String::from(if is_negated { "[^" } else { "[" });
        let mut may_match_line_break = is_negated;
        for item in items {
            match *item {
                Item::Character(character) => push_literal(&mut source, character),
                Item::Range(first, last) => {
                    push_literal(&mut source, first);
                    source.push('-');
                    push_literal(&mut source, last);
                }
                Item::Escape(name) => source.push_str(&class_source(name)),
                Item::Posix(class) => source.push_str(class),
            }
            may_match_line_break |= match *item {
                Item::Character(_) | Item::Escape("d" | "w" | "S") => false,
                Item::Range(first, last) => (first..=last).contains(&'\n'),
                Item::Escape(_) | Item::Posix(_) => true,
            };
        }
        source.push(']');
        let has_all = COMPLEMENTS
            .iter()
            .any(|pair| pair.iter().all(|name| items.contains(&Item::Escape(name))));
        let spans_lines = !is_negated && (has_all || items.contains(&Item::Character('\n')));
        Self {
            source,
            spans_lines,
            may_match_line_break,
        }
    }
}

/// A `-` is plain unless it has a character on each side, as in `[\w-.]` and `[a-]`.
fn range(source: &str) -> Option<(Item<'_>, &str)> {
    let (Item::Character(first), rest) = single(source)? else {
        return None;
    };
    let rest = rest
        .strip_prefix('-')
        .filter(|rest| !rest.starts_with(']'))?;
    let (Item::Character(last), rest) = single(rest)? else {
        return None;
    };
    Some((Item::Range(first, last), rest))
}

fn single(source: &str) -> Option<(Item<'_>, &str)> {
    if let Some(escaped) = source.strip_prefix('\\') {
        let (escape, rest) = Escape::read(escaped);
        let item = match escape {
            Escape::Character(character) => Item::Character(character),
            Escape::Other("b") => Item::Character('\x08'),
            Escape::Class(name) | Escape::Other(name) => Item::Escape(name),
        };
        return Some((item, rest));
    }
    if let Some(len) = posix_len(source) {
        return Some((Item::Posix(&source[..len]), &source[len..]));
    }
    let first = source.chars().next()?;
    Some((Item::Character(first), &source[first.len_utf8()..]))
}

/// The length of the `[:alpha:]` or `[:^alpha:]` that `source` starts with.
fn posix_len(source: &str) -> Option<usize> {
    let start = &source[..source.floor_char_boundary(MAX_POSIX_BYTES)];
    let (name, _) = start.strip_prefix("[:")?.split_once(":]")?;
    let letters = name.strip_prefix('^').unwrap_or(name);
    (!letters.is_empty() && letters.bytes().all(|byte| byte.is_ascii_lowercase()))
        .then_some(name.len() + 4)
}
