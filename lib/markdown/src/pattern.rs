//! Literal text and regexes, matched within bounds on size, steps and time.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use devkit_text::Text;
use fancy_regex::{Captures, CompileError, Expr, Regex, RegexBuilder, RegexInput};

use crate::error::Error;

const MAX_REGEX_BYTES: usize = 16 << 10;
const MAX_LITERAL_BYTES: usize = 64 << 10;
const MAX_COMPILED_BYTES: usize = 32 << 20;
const MAX_STEPS: usize = 1_000_000;
/// The step limit holds for one line, so a document needs this one as well.
const MAX_TIME: Duration = Duration::from_secs(10);

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// Plain text, or a regex as JavaScript has them.
    pub text: &'a str,
    /// Which of the two it is.
    pub is_regex: bool,
    /// Whether letter case counts. If that is not said, a search ignores it.
    pub case_sensitive: Option<bool>,
}

/// A compiled [`Query`].
pub struct Pattern<'a> {
    is_cancelled: &'a (dyn Fn() -> bool + Sync),
    pub(crate) regex: Regex,
    translated: devkit_text::Pattern,
    /// Each line is searched by itself, and so has the step limit to itself.
    is_by_line: bool,
}

/// One match in a document.
pub(crate) struct Match<'a> {
    pub(crate) groups: Captures<'a, str>,
}

impl<'a> Pattern<'a> {
    /// Matching stops once `is_cancelled` says so.
    pub fn new(
        query: Query<'_>,
        is_cancelled: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self, Error> {
        let translated = match (query.is_regex, query.text.len()) {
            (_, 0) => return Err(Error::Argument("the text to look for is empty")),
            (true, ..=MAX_REGEX_BYTES) => devkit_text::Pattern::regex(query.text),
            (false, ..=MAX_LITERAL_BYTES) => devkit_text::Pattern::literal(query.text),
            (true, _) => return Err(Error::Argument("a regex may have 16 KiB at most")),
            (false, _) => {
                return Err(Error::Argument(
                    "the text to look for may have 64 KiB at most; use a part of it",
                ));
            }
        };
        let mut builder = RegexBuilder::new(translated.as_str());
        builder
            .case_insensitive(query.case_sensitive != Some(true))
            .multi_line(true)
            .delegate_size_limit(MAX_COMPILED_BYTES / large_parts(translated.as_str()));
        let regex = builder
            .backtrack_limit(MAX_STEPS)
            .build()
            .map_err(explain)?;
        let is_by_line = query.is_regex && translated.is_line_by_line();
        Ok(Self {
            is_cancelled,
            regex,
            translated,
            is_by_line,
        })
    }

    /// Where the first match is on each of some lines that has one.
    pub fn first_on_each_line(
        &self,
        text: &Text,
        lines: Range<usize>,
    ) -> Result<Vec<usize>, Error> {
        let mut offsets: Vec<usize> = Vec::new();
        self.each_match(text, lines, |found| {
            let offset = found.range().start;
            if offsets
                .last()
                .is_none_or(|&last| text.line_at(last) != text.line_at(offset))
            {
                offsets.push(offset);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(offsets)
    }

    /// Hands `take` each match within some lines, until it breaks.
    pub(crate) fn each_match(
        &self,
        text: &Text,
        lines: Range<usize>,
        mut take: impl FnMut(Match<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let deadline = Instant::now() + MAX_TIME;
        let check_time = || match Instant::now() {
            now if now >= deadline => Err(Error::SlowMatching),
            _ if (self.is_cancelled)() => Err(Error::Cancelled),
            _ => Ok(()),
        };
        let source = text.as_str();
        let scope = text.span_of(lines.clone());
        let line_span = |line| text.offset_of(line)..text.offset_of(line) + text.line(line).len();
        let mut each_line = lines.map(line_span);
        let mut whole = std::iter::once(scope.clone());
        let parts: &mut dyn Iterator<Item = _> = if self.is_by_line {
            &mut each_line
        } else {
            &mut whole
        };
        for part in parts {
            check_time()?;
            for groups in self
                .regex
                .captures_iter_input(RegexInput::new(source).range(part))
            {
                let found = Match {
                    groups: groups.map_err(|_| Error::TooManySteps)?,
                };
                // The end of a section is the start of the next one's heading.
                let is_in_scope = found.range().start < scope.end || scope.end == source.len();
                if is_in_scope
                    && self.translated.counts(source.as_bytes(), &found.range())
                    && take(found)?.is_break()
                {
                    return Ok(());
                }
                check_time()?;
            }
        }
        Ok(())
    }
}

/// Lookaround and the like split a regex into parts, which are compiled apart and must share the
/// limit. Only counted repeats can make a part much larger than its source.
fn large_parts(source: &str) -> usize {
    let Ok(tree) = Expr::parse_tree(source) else {
        return 1;
    };
    let mut pending = vec![&tree.expr];
    let mut is_split = false;
    let mut counted = 0;
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Repeat { lo, hi, .. } => {
                counted += usize::from(*lo > 1 || (2..usize::MAX).contains(hi))
            }
            Expr::Empty | Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => {}
            Expr::Concat(_) | Expr::Alt(_) | Expr::Group(_) => {}
            _ => is_split = true,
        }
        pending.extend(expr.children_iter());
    }
    if is_split { counted.max(1) } else { 1 }
}

fn explain(error: fancy_regex::Error) -> Error {
    if let fancy_regex::Error::CompileError(cause) = &error
        && matches!(&**cause, CompileError::InnerError(inner) if inner.size_limit().is_some())
    {
        return Error::Argument(
            "the regex takes over 32 MiB once compiled; shorten it, or lower its repeat counts",
        );
    }
    Error::BadRegex(error.to_string())
}

impl Match<'_> {
    /// Its offsets in the document.
    pub(crate) fn range(&self) -> Range<usize> {
        self.groups
            .get(0)
            .map(|whole| whole.range())
            .unwrap_or_default()
    }
}
