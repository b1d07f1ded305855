//! Edits that know nothing of sections: replacing matches, and inserting lines.

use std::ops::{ControlFlow, Range};

use devkit_text::{Replacement, Splice, Substitution, Text};

use crate::error::Error;
use crate::page::{Edit, Page};
use crate::pattern::{Pattern, Query};
use crate::section::check_rest;

/// How many spellings an error lists, and how much of each.
const MAX_SPELLINGS: usize = 10;
const SPELLING_BYTES: usize = 60;

/// A query and its replacement, ready for any page.
pub struct Replace<'a> {
    pattern: Pattern<'a>,
    /// The same with letter case, if the caller has not said whether that counts.
    exact: Option<Pattern<'a>>,
    replacement: Replacement,
}

impl<'a> Replace<'a> {
    /// With `force`, what only other tools would expand is written as it stands.
    pub fn new(
        query: Query<'_>,
        replacement: &str,
        force: bool,
        is_cancelled: &'a (dyn Fn() -> bool + Sync),
    ) -> Result<Self, Error> {
        let pattern = Pattern::new(query, is_cancelled)?;
        let exact = Query {
            case_sensitive: Some(true),
            ..query
        };
        Ok(Self {
            exact: query
                .case_sensitive
                .is_none()
                .then(|| Pattern::new(exact, is_cancelled))
                .transpose()?,
            replacement: if query.is_regex {
                with_groups(replacement, &pattern, force)?
            } else {
                Replacement::literal(replacement)
            },
            pattern,
        })
    }

    /// Replaces the matches in a page or in one of its sections. The edit has a splice for each.
    pub fn plan(
        &self,
        page: &Page,
        section: Option<&str>,
        first_only: bool,
    ) -> Result<Edit, Error> {
        let lines = page.scope(section)?;
        let splices = self.splices(&self.pattern, &page.text, lines.clone(), first_only)?;
        if let Some(exact) = &self.exact {
            check_case(
                &page.text,
                &splices,
                &self.splices(exact, &page.text, lines.clone(), first_only)?,
            )?;
        }
        let edit = page.edit(splices)?;
        if section.is_some() {
            check_rest(page, &edit.revised, lines)?;
        }
        Ok(edit)
    }

    fn splices(
        &self,
        pattern: &Pattern<'_>,
        text: &Text,
        lines: Range<usize>,
        first_only: bool,
    ) -> Result<Vec<Splice>, Error> {
        let mut substitution = Substitution::new(&self.replacement);
        pattern.each_match(text, lines, |found| {
            substitution.add(found.range(), |group| {
                found.groups.get(group).map(|group| group.as_str())
            })?;
            Ok(if first_only {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        Ok(substitution.finish())
    }
}

/// Inserts whole lines before a line. A final terminator in `content` is optional.
pub fn insert_lines(page: &Page, line: usize, content: &str) -> Result<Edit, Error> {
    let content = Text::normalize(content);
    let lines: Vec<_> = content
        .strip_suffix('\n')
        .unwrap_or(&content)
        .split('\n')
        .collect();
    page.edit(vec![page.text.replace_lines(line..line, &lines)])
}

/// Reads a replacement as JavaScript does. What only other tools would expand is most likely meant
/// to, so it is a slip.
fn with_groups(text: &str, pattern: &Pattern<'_>, force: bool) -> Result<Replacement, Error> {
    let replacement = Replacement::parse(text, &pattern.regex.capture_names().collect::<Vec<_>>());
    let foreign = replacement
        .references()
        .find(|reference| !reference.is_standard && reference.group.is_some());
    match foreign {
        Some(reference) if !force => Err(Error::ForeignReference(reference.spelling.clone())),
        _ => Ok(replacement.only_standard()),
    }
}

/// Fails unless the splices are the same whether letter case is ignored or not.
fn check_case(text: &Text, ignoring_case: &[Splice], exact: &[Splice]) -> Result<(), Error> {
    if ignoring_case == exact {
        return Ok(());
    }
    let mut spellings: Vec<(&str, usize)> = Vec::new();
    // Those that only ignoring case finds come first, so that the list has them however long it is.
    let is_exact = |splice: &&Splice| {
        exact
            .binary_search_by_key(&splice.range.start, |other| other.range.start)
            .is_ok()
    };
    let (alike, others): (Vec<_>, Vec<_>) = ignoring_case.iter().partition(is_exact);
    for splice in others.into_iter().chain(alike) {
        let found = &text.as_str()[splice.range.clone()];
        let found = &found[..found.floor_char_boundary(SPELLING_BYTES)];
        if spellings.iter().all(|(known, _)| *known != found) && spellings.len() < MAX_SPELLINGS {
            spellings.push((found, text.line_at(splice.range.start) + 1));
        }
    }
    let listed: Vec<_> = spellings
        .iter()
        .map(|(spelling, line)| format!("{spelling:?} (line {line})"))
        .collect();
    Err(Error::CaseUndecided(listed.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_regex(source: &str, regex: &str, replacement: &str) -> String {
        let query = Query {
            text: regex,
            is_regex: true,
            case_sensitive: Some(true),
        };
        let replace = Replace::new(query, replacement, false, &|| false).unwrap();
        replace
            .plan(&Page::from_text("f.md", source), None, false)
            .unwrap()
            .revised
            .text
            .as_str()
            .to_owned()
    }

    #[test]
    fn references_expand_and_other_dollars_stay() {
        let all = "$1a ${n}|$2|$12|$& $$1 $9 ${HOME} $";
        assert_eq!(
            by_regex("v7\n", r"v(?<n>\d)(x)?", all),
            "7a 7||72|v7 $1 $9 ${HOME} $\n"
        );
    }

    #[test]
    fn a_regex_crosses_lines_only_if_it_names_a_line_break() {
        assert_eq!(by_regex("a \n\nb\n", r"\s+", "_"), "a_\n\nb\n");
        assert_eq!(by_regex("a \n\nb\n", r" \n+", "_"), "a_b\n");
        assert_eq!(by_regex("a\\n \n\n", r"\\n\s*", "_"), "a_\n\n");
    }

    #[test]
    fn the_end_of_the_file_is_no_line() {
        assert_eq!(by_regex("a\n\nb\n", "^", "> "), "> a\n> \n> b\n");
        assert_eq!(by_regex("a\nb\n", r"^(?:\n){0}", "> "), "> a\n> b\n");
    }
}
