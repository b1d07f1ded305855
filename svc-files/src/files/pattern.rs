//! The patterns of `grep` and `sed`, and finding the lines that match them.

use std::io::{self, Read};

use devkit_text::{Charset, Pattern};
use devkit_workspace::{MAX_FILE_BYTES, VisiblePath, Workspace};
use grep_matcher::Matcher as _;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use regex::bytes::{Regex, RegexBuilder};

use super::read;
use crate::error::Error;

/// Parsing a pattern can take thousands of times its size, before any other limit applies.
const MAX_BYTES: usize = 64 << 10;
/// What the `regex` crate allows.
const MAX_COMPILED_BYTES: usize = 10 << 20;

/// Translates what a caller gave.
pub(super) fn translate(pattern: &str, is_literal: bool) -> Result<Pattern, Error> {
    match pattern.len() {
        ..=MAX_BYTES if is_literal => Ok(Pattern::literal(pattern)),
        ..=MAX_BYTES => Ok(Pattern::regex(pattern)),
        _ => Err(Error::Argument(
            "a pattern may have 64 KiB at most; use a part of it",
        )),
    }
}

/// A compiled pattern, for searching.
pub(super) enum Matcher {
    /// Each line can be judged by itself, so a file may have any size.
    Lines(RegexMatcher),
    /// It spans lines or names an end of the file, which must then be in memory.
    Whole(Regex, Pattern),
}

impl Matcher {
    pub(super) fn new(pattern: &Pattern, ignore_case: bool) -> Result<Self, Error> {
        let source = pattern.as_str();
        let whole = || {
            RegexBuilder::new(source)
                .multi_line(true)
                .case_insensitive(ignore_case)
                .build()
        };
        if !pattern.is_line_by_line() {
            return Ok(Self::Whole(whole()?, pattern.clone()));
        }
        // grep-regex puts a pattern in a group, where "a)(b" would pass.
        if source.contains(')') {
            whole()?;
        }
        let mut builder = RegexMatcherBuilder::new();
        builder
            .size_limit(MAX_COMPILED_BYTES)
            .multi_line(true)
            .line_terminator(Some(b'\n'));
        match builder.case_insensitive(ignore_case).build(source) {
            Ok(matcher) => Ok(Self::Lines(matcher)),
            // Either it is not valid, or some part of it can match nothing but a line break.
            Err(_) => Ok(Self::Whole(whole()?, pattern.clone())),
        }
    }

    /// A quick test that most texts without a match fail.
    pub(super) fn may_match(&self, text: &[u8]) -> bool {
        match self {
            Self::Lines(matcher) => !matches!(matcher.find_candidate_line(text), Ok(None)),
            Self::Whole(regex, _) => regex.is_match(text),
        }
    }

    /// Drops the error for a binary file unless its bytes match, since only then is it worth a
    /// mention.
    pub(super) fn unless_unmatched_binary(
        &self,
        workspace: &Workspace,
        path: &VisiblePath,
        error: Error,
    ) -> Result<(), Error> {
        let is_binary = matches!(error, Error::Workspace(devkit_workspace::Error::Binary(_)));
        if is_binary && !self.matches_bytes(workspace, path)? {
            Ok(())
        } else {
            Err(error)
        }
    }

    /// For a file whose text does not match. Fails if its bytes do, since the guess at its encoding
    /// is then wrong.
    pub(super) fn check_guess(
        &self,
        workspace: &Workspace,
        path: &VisiblePath,
        charset: Charset,
    ) -> Result<(), Error> {
        match charset.guessed() {
            Some(guess)
                if charset.is_single_byte_guess() && self.matches_bytes(workspace, path)? =>
            {
                Err(Error::Misread {
                    path: path.to_string(),
                    guess,
                })
            }
            _ => Ok(()),
        }
    }

    fn matches_bytes(&self, workspace: &Workspace, path: &VisiblePath) -> Result<bool, Error> {
        let reader = Cancellable {
            workspace,
            reader: workspace.stream_bytes(path)?,
        };
        match self {
            Self::Lines(matcher) => {
                let mut has_match = false;
                let sink = sinks::Bytes(|_, _| {
                    has_match = true;
                    Ok(false)
                });
                // A NUL then ends a line, which keeps the lines short.
                let mut searcher = searcher()
                    .binary_detection(BinaryDetection::convert(0))
                    .build();
                searcher
                    .search_reader(matcher, reader, sink)
                    .map_err(|error| search_failure(path, error))?;
                Ok(has_match)
            }
            Self::Whole(regex, _) => Ok(regex.is_match(&read_whole(path, reader)?)),
        }
    }
}

/// The settings of every search line by line.
pub(super) fn searcher() -> SearcherBuilder {
    let mut builder = SearcherBuilder::new();
    builder
        .bom_sniffing(false)
        .heap_limit(Some(MAX_FILE_BYTES as usize));
    builder
}

/// The meaning of an error from a [`searcher`].
pub(super) fn search_failure(path: impl ToString, error: io::Error) -> Error {
    // Reaching the heap limit has no kind of its own.
    if error.to_string().contains("allocation limit") {
        return Error::TooLargeToSearch {
            path: path.to_string(),
            cause: "it has a line of over 64 MiB",
        };
    }
    read::failure(path, error)
}

/// All that a reader has, for a [`Matcher::Whole`].
pub(super) fn read_whole(path: impl ToString, reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| read::failure(path.to_string(), error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = r"it has over 64 MiB, and the pattern spans lines or has \A or \z";
        return Err(Error::TooLargeToSearch {
            path: path.to_string(),
            cause,
        });
    }
    Ok(bytes)
}

/// A reader for a long search. It fails once the call is cancelled, and lets other calls have the core.
pub(super) struct Cancellable<'a, R> {
    pub(super) workspace: &'a Workspace,
    pub(super) reader: R,
}

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        devkit_platform::allow_preemption();
        self.workspace.check_cancelled().map_err(io::Error::other)?;
        self.reader.read(buffer)
    }
}
