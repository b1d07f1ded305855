//! Where the top-level entries of a YAML block mapping are. The parser gives no positions, but it does give the keys
//! and their order, which leaves little to work out; and every edit is checked by parsing it.

use std::collections::HashMap;
use std::ops::Range;

use serde::de::IgnoredAny;

/// Offsets into the source.
pub(super) struct Entry {
    /// All its lines, without the comments that follow.
    pub(super) lines: Range<usize>,
    pub(super) indent: usize,
    pub(super) colon_end: usize,
    /// The value on the key's line, without a comment. If there is none, the empty range after the colon.
    pub(super) inline: Range<usize>,
    /// The lines after the key's.
    pub(super) below: Range<usize>,
    /// The blank lines and comments between it and the next entry.
    pub(super) filler: Range<usize>,
    /// Where the entry before it starts, or else this one.
    pub(super) previous: usize,
}

impl Entry {
    /// Finds each of `keys`, which are in the source's order, unless one is written in a way that is not handled.
    pub(super) fn all<'a>(source: &str, keys: impl Iterator<Item = &'a String>) -> Option<HashMap<&'a str, Self>> {
        let indent = source.lines().find(|line| !is_filler(line)).map_or(0, indent_of);
        let (mut keys, mut starts, mut offset) = (keys.peekable(), Vec::new(), 0);
        for line in source.split_inclusive('\n') {
            let found = (indent_of(line) == indent && !is_filler(line)).then(|| key_of(line)).flatten();
            if let Some((name, colon_end)) = found
                && let Some(key) = keys.next_if(|key| **key == name)
            {
                starts.push((key.as_str(), offset, offset + colon_end));
            }
            offset += line.len();
        }
        let ends = starts.iter().skip(1).map(|&(_, start, _)| start).chain([source.len()]);
        let mut previous = None;
        let entry = |(&(key, start, colon_end), end)| {
            (key, Self::new(source, previous.replace(start).unwrap_or(start), start..end, colon_end, indent))
        };
        keys.peek().is_none().then(|| starts.iter().zip(ends).map(entry).collect())
    }

    fn new(source: &str, previous: usize, reach: Range<usize>, colon_end: usize, indent: usize) -> Self {
        let rest = source[colon_end..reach.end].split_inclusive('\n').next().unwrap_or_default();
        let written = rest[..comment_start(rest)].trim_ascii_end();
        let inline = colon_end + written.len() - written.trim_ascii_start().len()..colon_end + written.len();

        // In a block scalar, an indented `#` is text.
        let is_scalar = source[inline.clone()].starts_with(['|', '>']);
        let is_outside =
            |line: &&str| is_filler(line) && !(is_scalar && indent_of(line) > indent && line.contains('#'));
        let start = colon_end + rest.len();
        let trailing: usize =
            source[start..reach.end].split_inclusive('\n').rev().take_while(is_outside).map(str::len).sum();
        let end = reach.end - trailing;
        Self { lines: reach.start..end, indent, colon_end, inline, below: start..end, filler: end..reach.end, previous }
    }
}

/// Whether a line is blank or a comment.
pub(super) fn is_filler(line: &str) -> bool {
    line.trim_ascii_start().bytes().next().is_none_or(|first| first == b'#')
}

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The key that a line starts with, and where its colon ends.
fn key_of(line: &str) -> Option<(String, usize)> {
    let is_colon = |&at: &usize| line.as_bytes()[at] == b':' && line[at + 1..].starts_with([' ', '\t', '\n']);
    let colon = unquoted(line).find(is_colon)?;
    // Without its colon, a key such as `a:` or `-` would be read as something else.
    let alone: HashMap<String, IgnoredAny> = serde_yaml::from_str(&line[..=colon]).ok()?;
    Some((alone.into_keys().next()?, colon + 1))
}

fn comment_start(line: &str) -> usize {
    unquoted(line).find(|&at| line.as_bytes()[at] == b'#' && line[..at].ends_with([' ', '\t'])).unwrap_or(line.len())
}

/// The offsets of a line that are outside quoted scalars. A quote opens one only where a scalar can start.
fn unquoted(line: &str) -> impl Iterator<Item = usize> {
    let is_flow = line.trim_ascii_start().starts_with(['[', '{']);
    let (mut quote, mut escaped, mut can_open) = (None, false, true);
    line.bytes().enumerate().filter_map(move |(at, byte)| {
        match quote {
            Some(b'"') if escaped || byte == b'\\' => escaped = !escaped,
            // Closing leaves `can_open` set, so a doubled single quote opens again.
            Some(open) => quote = Some(open).filter(|_| byte != open),
            None if can_open && matches!(byte, b'"' | b'\'') => quote = Some(byte),
            None => {
                can_open = (can_open && byte.is_ascii_whitespace()) || (is_flow && b"[{,:".contains(&byte));
                return Some(at);
            }
        }
        None
    })
}
