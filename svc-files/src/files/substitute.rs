//! Replacing a regex's matches across files.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use devkit_proto::files::v1::{SubstituteRequest, SubstituteResponse};
use devkit_workspace::{
    Kind, MAX_FILE_BYTES, Mode, Origin, Plan, Splice, Text, VisiblePath, Workspace, in_order, spans_lines,
};
use regex::{Regex, RegexBuilder};

use super::browse;
use super::diff::{Differ, Version};
use crate::budget::Budget;
use crate::error::Error;

/// The most matches in one file, each of which is held as a splice.
const MAX_MATCHES: usize = 2_000_000;

pub(super) fn substitute(workspace: &Workspace, request: SubstituteRequest) -> Result<SubstituteResponse, Error> {
    let rule = Rule::new(&request.pattern, &request.replacement)?;
    if request.pathspec.is_empty() {
        return Err(Error::Argument("pathspec is empty; name a file, a directory or a glob, or ** for every file"));
    }
    let (response, change) =
        workspace.transact("sed", Mode::of(request.dry_run), |plan| walk(workspace, plan, &rule, &request))?;
    Ok(SubstituteResponse { change, ..response })
}

fn walk(
    workspace: &Workspace,
    plan: &mut Plan<'_>,
    rule: &Rule,
    request: &SubstituteRequest,
) -> Result<SubstituteResponse, Error> {
    let scope = workspace.pathspec(&request.pathspec)?;
    let (has_start, is_named) = (scope.has_start(), scope.itself().is_some());
    let mut walk = workspace.walk(scope, request.include_ignored);
    let mut differ = request.dry_run.then(|| Differ::new(workspace));
    let (mut changed, mut unreadable, mut encodings, mut protected_files) = (vec![], vec![], BTreeSet::new(), 0);

    let new_bytes = AtomicUsize::new(0);
    let mut take = |rewrite: Result<Option<Rewrite>, Error>| {
        match rewrite {
            Err(error) if is_named => return Err(error),
            Err(error) => browse::pass_over(error, &mut unreadable)?,
            Ok(None) => {}
            Ok(Some(Rewrite { origin, .. })) if origin.path().is_protected() && !is_named => protected_files += 1,
            Ok(Some(Rewrite { origin, old, new })) => {
                let path = origin.path().to_string();
                if let Some(differ) = &mut differ {
                    differ.change(Some(Version::new(&path, old.as_bytes())), Some(Version::new(&path, &new)));
                }
                plan.rewrite(&origin, new, None)?;
                encodings.extend(old.guessed_encoding());
                changed.push(path);
            }
        }
        Ok(())
    };
    let flow = in_order(
        &mut walk.by_ref().filter(|path| is_named || path.kind() == Some(Kind::File)),
        |path| rule.rewrite(workspace, &path, &new_bytes),
        |rewrite| take(rewrite).map_or_else(ControlFlow::Break, ControlFlow::Continue),
    );
    flow.break_value().map_or(Ok(()), Err)?;
    workspace.check_cancelled()?;
    Ok(SubstituteResponse {
        change: None,
        preview: differ.map(Differ::finish),
        changed: Some(Budget::of(workspace).paths(changed)),
        omissions: Some(browse::omissions(&walk, has_start, unreadable)),
        protected_files,
        guessed_encodings: encodings.into_iter().map(str::to_owned).collect(),
    })
}

struct Rule {
    regex: Regex,
    spans_lines: bool,
    replacement: String,
}

struct Rewrite {
    origin: Origin,
    old: Text,
    new: Vec<u8>,
}

impl Rule {
    fn new(pattern: &str, replacement: &str) -> Result<Self, Error> {
        if pattern.is_empty() {
            return Err(Error::Argument("pattern is empty; ^ matches at the start of each line, and $ at its end"));
        }
        super::grep::check_length(pattern)?;
        Ok(Self {
            regex: RegexBuilder::new(&Text::normalize(pattern)).multi_line(true).build()?,
            spans_lines: spans_lines(pattern),
            replacement: Text::normalize(replacement).into_owned(),
        })
    }

    /// Gives nothing if the file stays as it is.
    fn rewrite(
        &self,
        workspace: &Workspace,
        path: &VisiblePath,
        total: &AtomicUsize,
    ) -> Result<Option<Rewrite>, Error> {
        let (origin, old) = workspace.read_text(path).map_err(|error| match error {
            // A binary file is not worth a mention, however large.
            devkit_workspace::Error::TooLarge { .. } => workspace.stream_text(path).err().unwrap_or(error),
            _ => error,
        })?;
        let splices = self.splices(old.as_str()).ok_or_else(|| Error::TooManyMatches(path.to_string()))?;
        if splices.is_empty() {
            return Ok(None);
        }
        let new = origin.encode(&old, &splices)?;
        // Files are rewritten in parallel, ahead of the plan.
        Plan::check_total((total.fetch_add(new.len(), Ordering::Relaxed) + new.len()) as u64)?;
        Ok(Some(Rewrite { origin, old, new }))
    }

    /// Gives nothing if there would be too many.
    fn splices(&self, text: &str) -> Option<Vec<Splice>> {
        let limit = MAX_MATCHES.min(MAX_FILE_BYTES as usize / self.replacement.len().max(1));
        // After the last terminator there is no line for an empty match to be in.
        let is_in_a_line = |at: usize| at < text.len() || !text.ends_with('\n');
        let (mut splices, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let line_len = if self.spans_lines { None } else { memchr::memchr(b'\n', &text.as_bytes()[start..]) };
            let end = line_len.map_or(text.len(), |len| start + len);
            for found in self.regex.find_iter(&text[start..end]) {
                if found.as_str() != self.replacement && is_in_a_line(start + found.start()) {
                    (splices.len() < limit).then_some(())?;
                    splices.push(Splice::new(start + found.start()..start + found.end(), &self.replacement));
                }
            }
            start = end + 1;
        }
        Some(splices)
    }
}
