//! The lines of the top-level entries of a YAML block mapping.

use std::collections::HashMap;
use std::ops::Range;

use super::read::{self, Layout};

/// Offsets into the source.
pub(super) struct Entry {
    /// All its lines, without the comments that follow.
    pub(super) lines: Range<usize>,
    pub(super) indent: usize,
    pub(super) colon_end: usize,
    /// The value on the key's line, without a comment. If there is none, the empty range after the
    /// colon.
    pub(super) inline: Range<usize>,
    /// The lines after the key's.
    pub(super) below: Range<usize>,
    /// The blank lines and comments between it and the next entry.
    pub(super) filler: Range<usize>,
    /// Where the entry before it starts, or else this one.
    pub(super) previous: usize,
}

impl Entry {
    /// Finds each entry, unless one is not of the form `key: value` at the start of a line.
    pub(super) fn all(source: &str) -> Option<HashMap<String, Self>> {
        let (_, Layout { keys, comments }) = read::read(source).ok()?;
        let indent = source
            .lines()
            .find(|line| !is_filler(line))
            .map_or(0, indent_of);
        let line_start = |offset: usize| source[..offset].rfind('\n').map_or(0, |end| end + 1);
        let mut entries = HashMap::new();
        let mut previous = None;
        for (index, (name, key)) in keys.iter().enumerate() {
            let start = line_start(key.start);
            let end = keys
                .get(index + 1)
                .map_or(source.len(), |(_, next)| line_start(next.start));
            let after_colon = source
                .get(key.end..end)?
                .trim_start_matches([' ', '\t'])
                .strip_prefix(':')?;
            if indent_of(&source[start..end]) != indent
                || source[start + indent..].starts_with(['{', '?'])
            {
                return None;
            }
            let colon_end = end - after_colon.len();
            let comment = comments
                .get(comments.partition_point(|&comment| comment < colon_end))
                .copied();
            let previous = previous.replace(start).unwrap_or(start);
            entries.insert(
                name.clone(),
                Self::new(source, previous, start..end, colon_end, comment),
            );
        }
        Some(entries)
    }

    /// `reach` goes up to the next entry, and `comment` is the start of the first one after the
    /// colon.
    fn new(
        source: &str,
        previous: usize,
        reach: Range<usize>,
        colon_end: usize,
        comment: Option<usize>,
    ) -> Self {
        let indent = indent_of(&source[reach.clone()]);
        let rest = source[colon_end..reach.end]
            .split_inclusive('\n')
            .next()
            .unwrap_or_default();
        let written = comment
            .and_then(|comment| rest.get(..comment - colon_end))
            .unwrap_or(rest)
            .trim_ascii_end();
        let inline =
            colon_end + written.len() - written.trim_ascii_start().len()..colon_end + written.len();

        // In a block scalar, an indented `#` is text.
        let is_scalar = source[inline.clone()].starts_with(['|', '>']);
        let is_outside = |line: &&str| {
            is_filler(line) && !(is_scalar && indent_of(line) > indent && line.contains('#'))
        };
        let start = colon_end + rest.len();
        let trailing: usize = source[start..reach.end]
            .split_inclusive('\n')
            .rev()
            .take_while(is_outside)
            .map(str::len)
            .sum();
        let end = reach.end - trailing;
        Self {
            lines: reach.start..end,
            indent,
            colon_end,
            inline,
            below: start..end,
            filler: end..reach.end,
            previous,
        }
    }
}

/// Whether a line is blank or a comment.
pub(super) fn is_filler(line: &str) -> bool {
    line.trim_ascii_start()
        .bytes()
        .next()
        .is_none_or(|first| first == b'#')
}

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
