use std::ops::Range;

use grep_matcher::{LineMatchKind, Matcher};
use grep_regex::{ErrorKind, RegexMatcher, RegexMatcherBuilder};
use memchr::{memchr, memrchr};

use crate::error::Error;

/// Parsing a pattern can take thousands of times its size, before any other limit applies.
const MAX_BYTES: usize = 64 << 10;
/// What the `regex` crate allows, and so `sed`.
const MAX_COMPILED_BYTES: usize = 10 << 20;

pub(in crate::files) fn check_length(pattern: &str) -> Result<(), Error> {
    if pattern.len() > MAX_BYTES {
        Err(Error::Argument("a pattern may have 64 KiB at most; use a part of it"))
    } else {
        Ok(())
    }
}

/// A regex that matches within one line.
pub(super) struct Pattern(RegexMatcher);

impl Pattern {
    pub(super) fn new(pattern: &str, literal: bool, ignore_case: bool) -> Result<Self, Error> {
        check_length(pattern)?;
        let mut builder = RegexMatcherBuilder::new();
        builder.size_limit(MAX_COMPILED_BYTES);
        builder.multi_line(true).line_terminator(Some(b'\n')).fixed_strings(literal).case_insensitive(ignore_case);
        // The matcher puts a pattern in a group, where "a)(b" would pass and errors would quote the group.
        if !literal && pattern.contains(')') {
            regex::Regex::new(pattern)?;
        }
        builder.build(pattern).map(Self).map_err(|error| match error.kind() {
            ErrorKind::NotAllowed(_) => Error::Argument("grep matches within a line; take the line break out"),
            _ => regex::Regex::new(pattern).err().unwrap_or_else(|| regex::Error::Syntax(error.to_string())).into(),
        })
    }

    /// The first match that starts at `from` or later in a line, or in a part of one.
    pub(super) fn find(&self, line: &[u8], from: usize) -> Option<Range<usize>> {
        self.0.find_at(line, from).ok().flatten().map(|found| found.start()..found.end())
    }

    /// The first of some terminated lines that matches, without its terminator, and the match within it.
    pub(super) fn first_line(&self, lines: &[u8]) -> Option<(Range<usize>, Range<usize>)> {
        let mut from = 0;
        while from < lines.len() {
            let inside = from + self.candidate(&lines[from..])?;
            let start = memrchr(b'\n', &lines[from..inside]).map_or(from, |end| from + end + 1);
            let end = inside + memchr(b'\n', &lines[inside..])?;
            if let Some(found) = self.find(&lines[start..end], 0) {
                return Some((start..end, found));
            }
            from = end + 1;
        }
        None
    }

    /// An offset in the first line that may match.
    pub(super) fn candidate(&self, lines: &[u8]) -> Option<usize> {
        // With \A or \z in the pattern, lines cannot be searched together.
        if self.0.line_terminator().is_none() {
            return Some(0);
        }
        let (LineMatchKind::Candidate(at) | LineMatchKind::Confirmed(at)) =
            self.0.find_candidate_line(lines).ok()??;
        Some(at)
    }
}
