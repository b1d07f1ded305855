//! From a file's text to its matching lines and their context.

use std::collections::VecDeque;
use std::io;
use std::ops::{ControlFlow, Range};

use devkit_proto::files::v1::Excerpt;
use devkit_workspace::{TextStream, VisiblePath, Workspace};
use grep_matcher::Matcher as _;
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};

use super::excerpt;
use crate::error::Error;
use crate::files::pattern::{self, Cancellable, Matcher};

/// Hands each line to be shown to `emit`, in order, until that breaks.
pub(super) fn search(
    workspace: &Workspace,
    path: &VisiblePath,
    reader: &mut TextStream,
    matcher: &Matcher,
    context: usize,
    emit: impl FnMut(Excerpt) -> ControlFlow<()>,
) -> Result<(), Error> {
    match matcher {
        Matcher::Lines(matcher) => {
            let mut searcher = pattern::searcher()
                .before_context(context)
                .after_context(context)
                .build();
            let sink = Excerpts { matcher, emit };
            let outcome = match reader.whole() {
                Some(text) => searcher.search_slice(matcher, text, sink),
                None => searcher.search_reader(matcher, Cancellable { workspace, reader }, sink),
            };
            outcome.map_err(|error| pattern::search_failure(path, error))
        }
        Matcher::Whole(regex, pattern) => {
            let text = pattern::read_whole(path, reader)?;
            let matches = regex.find_iter(&text).map(|found| found.range());
            let matches = matches.take_while(|_| workspace.check_cancelled().is_ok());
            let _ = lines_of(
                &text,
                matches.filter(|found| pattern.counts(&text, found)),
                context,
                emit,
            );
            Ok(())
        }
    }
}

struct Excerpts<'a, F> {
    matcher: &'a RegexMatcher,
    emit: F,
}

impl<F: FnMut(Excerpt) -> ControlFlow<()>> Sink for Excerpts<'_, F> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, line: &SinkMatch<'_>) -> io::Result<bool> {
        let text = unterminated(line.bytes());
        let found = self
            .matcher
            .find(text)
            .ok()
            .flatten()
            .map_or(0..0, |found| found.start()..found.end());
        Ok((self.emit)(excerpt::of(
            line.line_number().unwrap_or(0),
            text,
            Some(found),
        ))
        .is_continue())
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext<'_>) -> io::Result<bool> {
        Ok((self.emit)(excerpt::of(
            line.line_number().unwrap_or(0),
            unterminated(line.bytes()),
            None,
        ))
        .is_continue())
    }
}

/// Emits every line that a match touches. grep-searcher has a mode for this, but there `\A` holds
/// after each match.
fn lines_of(
    text: &[u8],
    matches: impl Iterator<Item = Range<usize>>,
    context: usize,
    mut emit: impl FnMut(Excerpt) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut matches = matches.peekable();
    let mut before = VecDeque::new();
    let mut owed_after = 0;
    let mut matched_to = 0;
    let mut end = 0;
    for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
        let start = end;
        end += line.len();
        let line = unterminated(line);
        let within = |offset: usize| (offset - start).min(line.len());
        let mut found = (matched_to > start).then(|| 0..within(matched_to));
        while let Some(next) = matches.next_if(|next| next.start < end || end == text.len()) {
            found.get_or_insert(within(next.start)..within(next.end));
            matched_to = next.end;
        }
        if found.is_some() {
            before
                .drain(..)
                .try_for_each(|(number, line)| emit(excerpt::of(number, line, None)))?;
            owed_after = context;
        } else if owed_after > 0 {
            owed_after -= 1;
        } else {
            before.push_back((number, line));
            before.drain(..before.len().saturating_sub(context));
            continue;
        }
        emit(excerpt::of(number, line, found))?;
    }
    ControlFlow::Continue(())
}

fn unterminated(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}
