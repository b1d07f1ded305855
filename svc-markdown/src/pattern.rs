//! Literal text and regexes, matched within bounds on size, steps and time.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use devkit_proto::markdown::v1 as pb;
use devkit_text::Text;
use devkit_workspace::Workspace;
use fancy_regex::{Captures, CompileError, Expr, Regex, RegexBuilder, RegexInput};

use crate::error::Error;

const MAX_REGEX_BYTES: usize = 16 << 10;
const MAX_LITERAL_BYTES: usize = 64 << 10;
const MAX_COMPILED_BYTES: usize = 32 << 20;
const MAX_STEPS: usize = 1_000_000;
/// The step limit holds for one line, so a document needs this one as well.
const MAX_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Pattern<'a> {
    workspace: &'a Workspace,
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
    pub(crate) fn new(pattern: &pb::Pattern, workspace: &'a Workspace) -> Result<Self, Error> {
        let translated = match (pattern.is_regex, pattern.text.len()) {
            (_, 0) => return Err(Error::Argument("the text to look for is empty")),
            (true, ..=MAX_REGEX_BYTES) => devkit_text::Pattern::regex(&pattern.text),
            (false, ..=MAX_LITERAL_BYTES) => devkit_text::Pattern::literal(&pattern.text),
            (true, _) => return Err(Error::Argument("a regex may have 16 KiB at most")),
            (false, _) => {
                return Err(Error::Argument("the text to look for may have 64 KiB at most; use a part of it"));
            }
        };
        let mut builder = RegexBuilder::new(translated.as_str());
        builder
            .case_insensitive(!pattern.case_sensitive())
            .multi_line(true)
            .delegate_size_limit(MAX_COMPILED_BYTES / large_parts(translated.as_str()));
        let regex = builder.backtrack_limit(MAX_STEPS).build().map_err(explain)?;
        let is_by_line = pattern.is_regex && translated.is_line_by_line();
        Ok(Self { workspace, regex, translated, is_by_line })
    }

    /// Hands `take` each match within some lines, until it breaks.
    pub(crate) fn each_match(
        &self,
        text: &Text,
        lines: Range<usize>,
        mut take: impl FnMut(Match<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let deadline = Instant::now() + MAX_TIME;
        let check_time =
            || if Instant::now() < deadline { Ok(self.workspace.check_cancelled()?) } else { Err(Error::SlowMatching) };
        let source = text.as_str();
        let scope = text.span_of(lines.clone());
        let line_span = |line| text.offset_of(line)..text.offset_of(line) + text.line(line).len();
        let mut each_line = lines.map(line_span);
        let mut whole = std::iter::once(scope.clone());
        let parts: &mut dyn Iterator<Item = _> = if self.is_by_line { &mut each_line } else { &mut whole };
        for part in parts {
            check_time()?;
            for groups in self.regex.captures_iter_input(RegexInput::new(source).range(part)) {
                let found = Match { groups: groups.map_err(|_| Error::TooManySteps)? };
                // The end of a section is the start of the next one's heading.
                let is_in_scope = found.range().start < scope.end || scope.end == source.len();
                if is_in_scope && self.translated.counts(source.as_bytes(), &found.range()) && take(found)?.is_break() {
                    return Ok(());
                }
                check_time()?;
            }
        }
        Ok(())
    }
}

/// Lookaround and the like split a regex into parts, which are compiled apart and must share the limit. Only counted
/// repeats can make a part much larger than its source.
fn large_parts(source: &str) -> usize {
    let Ok(tree) = Expr::parse_tree(source) else { return 1 };
    let (mut pending, mut is_split, mut counted) = (vec![&tree.expr], false, 0);
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Repeat { lo, hi, .. } => counted += usize::from(*lo > 1 || (2..usize::MAX).contains(hi)),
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
        return Error::Argument("the regex takes over 32 MiB once compiled; shorten it, or lower its repeat counts");
    }
    Error::BadRegex(error.to_string())
}

impl Match<'_> {
    /// Its offsets in the document.
    pub(crate) fn range(&self) -> Range<usize> {
        self.groups.get(0).map(|whole| whole.range()).unwrap_or_default()
    }
}
