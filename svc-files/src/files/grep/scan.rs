//! From a file's chunks to its matching lines and their context.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use devkit_proto::files::v1::Excerpt;
use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};

use super::excerpt;
use super::pattern::Pattern;
use super::window::Window;

/// Hands each line to be shown to `emit`, in order, until that breaks.
pub(super) struct Scan<'a, F> {
    pattern: &'a Pattern,
    context: usize,
    emit: F,
    /// How many lines have been passed.
    passed: u64,
    /// The latest lines that were not shown, in case a match follows.
    before: VecDeque<Excerpt>,
    /// How many more lines are context of the last match.
    after: usize,
    /// The line that the last chunk left unfinished.
    open: Window,
}

impl<'a, F: FnMut(Excerpt) -> ControlFlow<()>> Scan<'a, F> {
    pub(super) fn new(pattern: &'a Pattern, context: usize, emit: F) -> Self {
        Self { pattern, context, emit, passed: 0, before: VecDeque::new(), after: 0, open: Window::default() }
    }

    /// Takes the next chunk of text. An empty one is the end.
    pub(super) fn feed(&mut self, mut chunk: &[u8]) -> ControlFlow<()> {
        if !self.open.is_empty() {
            let end = memchr(b'\n', chunk);
            self.open.push(self.pattern, &chunk[..end.unwrap_or(chunk.len())]);
            if end.is_none() && !chunk.is_empty() {
                return ControlFlow::Continue(());
            }
            let line = self.open.finish(self.pattern, self.passed + 1);
            self.pass(line)?;
            chunk = &chunk[end.map_or(0, |end| end + 1)..];
        }
        let (mut lines, unfinished) = chunk.split_at(memrchr(b'\n', chunk).map_or(0, |end| end + 1));
        while let Some((line, found)) = self.pattern.first_line(lines) {
            self.pass_unmatched(&lines[..line.start])?;
            self.pass(excerpt::of(self.passed + 1, &lines[line.clone()], Some(found)))?;
            lines = &lines[line.end + 1..];
        }
        self.open.push(self.pattern, unfinished);
        self.pass_unmatched(lines)
    }

    /// Looks at those of some terminated lines that may be context, and only counts the others.
    fn pass_unmatched(&mut self, lines: &[u8]) -> ControlFlow<()> {
        let head = memchr_iter(b'\n', lines).take(self.after).last().map_or(0, |end| end + 1);
        let tail = memrchr_iter(b'\n', lines).nth(self.context).map_or(0, |end| end + 1).max(head);
        self.pass_context(&lines[..head])?;
        self.passed += memchr_iter(b'\n', &lines[head..tail]).count() as u64;
        self.pass_context(&lines[tail..])
    }

    fn pass_context(&mut self, lines: &[u8]) -> ControlFlow<()> {
        let mut start = 0;
        for end in memchr_iter(b'\n', lines) {
            self.pass(excerpt::of(self.passed + 1, &lines[start..end], None))?;
            start = end + 1;
        }
        ControlFlow::Continue(())
    }

    fn pass(&mut self, line: Excerpt) -> ControlFlow<()> {
        self.passed += 1;
        if !line.is_context {
            self.after = self.context;
            self.before.drain(..).try_for_each(&mut self.emit)?;
        } else if self.after > 0 {
            self.after -= 1;
        } else {
            self.before.push_back(line);
            if self.before.len() > self.context {
                self.before.pop_front();
            }
            return ControlFlow::Continue(());
        }
        (self.emit)(line)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{ProptestConfig, prop_assert_eq, proptest};
    use proptest::sample::select;

    use super::*;

    const PATTERNS: &[&str] = &["a", "^$", "^a", "b$", r"\Aa", r"b\z", r"a\s*b", "[^a]", r"\bé\b", r"\w+ab\w+", ""];

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn chunks_of_any_size_give_what_a_look_at_each_line_gives(
            text in "[ab é\n\n]{0,60}", pattern in select(PATTERNS), context in 0..4_usize, size in 1..70_usize,
        ) {
            let (regex, lines) = (regex::Regex::new(pattern).unwrap(), text.lines().collect::<Vec<_>>());
            let is_shown = |at: usize| {
                lines[at.saturating_sub(context)..lines.len().min(at + context + 1)].iter().any(|it| regex.is_match(it))
            };
            let expected: Vec<_> = (0..lines.len())
                .filter(|at| is_shown(*at))
                .map(|at| (at as u64 + 1, lines[at].to_owned(), !regex.is_match(lines[at])))
                .collect();

            let (pattern, mut found) = (Pattern::new(pattern, false, false).unwrap(), Vec::new());
            let mut scan = Scan::new(&pattern, context, |line| {
                found.push((line.number, line.text, line.is_context));
                ControlFlow::Continue(())
            });
            let _ = text.as_bytes().chunks(size).chain([&b""[..]]).try_for_each(|chunk| scan.feed(chunk));
            prop_assert_eq!(found, expected);
        }
    }
}
