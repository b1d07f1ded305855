//! A pattern with its replacement.

use std::ops::Range;
use std::sync::OnceLock;

use devkit_text::{Pattern, Replacement, Splice};
use devkit_workspace::{MAX_FILE_BYTES, VisiblePath, Workspace};
use regex::{Regex, RegexBuilder};

use crate::error::Error;
use crate::files::pattern::{self, Matcher};

/// The most matches in one file, each of which is held as a splice.
const MAX_MATCHES: usize = 2_000_000;

pub(super) struct Rule {
    pattern: Pattern,
    regex: Regex,
    replacement: Replacement,
    matcher: OnceLock<Matcher>,
}

impl Rule {
    pub(super) fn new(pattern: &str, replacement: &str, groups: Option<bool>) -> Result<Self, Error> {
        if pattern.is_empty() {
            return Err(Error::Argument("pattern is empty; ^ matches at the start of each line, and $ at its end"));
        }
        let pattern = pattern::translate(pattern, false)?;
        let regex = RegexBuilder::new(pattern.as_str()).multi_line(true).build()?;
        let parsed = Replacement::parse(replacement, &regex.capture_names().collect::<Vec<_>>());
        let missing = parsed.references().find(|reference| reference.group.is_none() && reference.is_numbered());
        // Every pattern has a whole match, so beside a `$1` that it lacks, `$0` or `$&` is taken to be plain text too.
        let first_group =
            usize::from(parsed.references().any(|reference| reference.spelling == "$1" && reference.group.is_none()));
        let present = parsed.references().find(|reference| reference.group >= Some(first_group));
        match (groups, missing, present) {
            (Some(true), Some(missing), _) => return Err(Error::NoSuchGroup(missing.spelling.clone())),
            (None, _, Some(present)) => return Err(Error::GroupsUndecided(present.spelling.clone())),
            _ => {}
        }
        let replacement = if groups == Some(true) { parsed } else { Replacement::literal(replacement) };
        Ok(Self { pattern, regex, replacement, matcher: OnceLock::new() })
    }

    /// The pattern for files that are not text. Most calls meet none.
    pub(super) fn matcher(&self) -> Result<&Matcher, Error> {
        if let Some(matcher) = self.matcher.get() {
            return Ok(matcher);
        }
        let matcher = Matcher::new(&self.pattern, false)?;
        Ok(self.matcher.get_or_init(|| matcher))
    }

    /// The splices that change something in a file's text, and how many matches there are.
    pub(super) fn splices(
        &self,
        workspace: &Workspace,
        path: &VisiblePath,
        text: &str,
    ) -> Result<(Vec<Splice>, u64), Error> {
        let mut splices = Vec::new();
        let mut matches = 0;
        let mut new_bytes = 0;
        let mut take = |range: Range<usize>, pieces: &mut dyn Iterator<Item = &str>| {
            workspace.check_cancelled()?;
            if !self.pattern.counts(text.as_bytes(), &range) {
                return Ok(());
            }
            let mut new = String::new();
            for piece in pieces {
                new_bytes += piece.len() as u64;
                if new_bytes > MAX_FILE_BYTES || splices.len() == MAX_MATCHES {
                    return Err(Error::TooManyMatches(path.to_string()));
                }
                new.push_str(piece);
            }
            matches += 1;
            if new != text[range.clone()] {
                splices.push(Splice::new(range, new));
            }
            Ok(())
        };
        // Finding the groups takes several times as long as finding the match.
        if self.replacement.references().next().is_some() {
            for groups in self.regex.captures_iter(text) {
                let text_of = |group| groups.get(group).map(|found| found.as_str());
                take(groups.get_match().range(), &mut self.replacement.expand(text_of))?;
            }
        } else {
            for found in self.regex.find_iter(text) {
                take(found.range(), &mut self.replacement.expand(|_| None))?;
            }
        }
        Ok((splices, matches))
    }
}
