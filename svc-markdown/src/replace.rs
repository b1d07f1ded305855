//! Edits that know nothing of sections: replacing matches, and inserting lines.

use std::ops::{ControlFlow, Range};

use devkit_proto::markdown::v1 as pb;
use devkit_text::{Replacement, Splice, Text};
use devkit_workspace::MAX_FILE_BYTES;

use crate::budget::number;
use crate::error::Error;
use crate::library::Call;
use crate::pattern::Pattern;
use crate::read::index_of;
use crate::section::check_rest;

const MAX_REPLACEMENTS: usize = 1_000_000;
/// How many spellings an error lists, and how much of each.
const MAX_SPELLINGS: usize = 10;
const SPELLING_BYTES: usize = 60;

impl Call<'_> {
    pub(crate) fn replace_text(self, request: pb::ReplaceTextRequest) -> Result<pb::ReplaceTextResponse, Error> {
        let file = request.target.as_ref().map_or("", |target| &target.file);
        // A missing "[id].md" is a mistyped name rather than a glob.
        if self.collection(file)?.is_some() && !file.contains('[') {
            return Err(Error::Argument(
                "file must be one document; to replace text across a directory or glob, use sed with it as pathspec",
            ));
        }
        let wanted = request.pattern.unwrap_or_default();
        let pattern = Pattern::new(&wanted, self.workspace)?;
        let exact = pb::Pattern { case_sensitive: Some(true), ..wanted.clone() };
        let exact = wanted.case_sensitive.is_none().then(|| Pattern::new(&exact, self.workspace)).transpose()?;
        let replacement = if wanted.is_regex {
            with_groups(&request.replacement, &pattern, request.target.as_ref().is_some_and(|target| target.force))?
        } else {
            Replacement::literal(&request.replacement)
        };
        let (response, edit) = self.edit("md_replace_text", request.target, |draft| {
            let (text, lines) = (&draft.document.text, draft.document.scope(request.section.as_deref())?);
            let splices = replace(text, lines.clone(), &pattern, &replacement, request.first_only)?;
            if let Some(exact) = &exact {
                check_case(text, &splices, &replace(text, lines.clone(), exact, &replacement, request.first_only)?)?;
            }
            if request.section.is_some() {
                check_rest(draft.document, &*draft.preview(&splices)?, lines)?;
            }
            let mut lines: Vec<_> = splices.iter().map(|splice| number(text.line_at(splice.range.start) + 1)).collect();
            lines.dedup();
            let (lines_affected, lines_omitted) = draft.budget.list(lines, |line| line.ilog10() as usize + 2);
            let replacements_made = number(splices.len());
            Ok((pb::ReplaceTextResponse { edit: None, replacements_made, lines_affected, lines_omitted }, splices))
        })?;
        Ok(pb::ReplaceTextResponse { edit: Some(edit), ..response })
    }

    pub(crate) fn insert_at_line(self, request: pb::InsertAtLineRequest) -> Result<pb::InsertAtLineResponse, Error> {
        let content = Text::normalize(&request.content);
        let lines: Vec<_> = content.strip_suffix('\n').unwrap_or(&content).split('\n').collect();
        let ((), edit) = self.edit("md_insert_at_line", request.target, |draft| {
            let text = &draft.document.text;
            let at = index_of("line", request.line, text.line_count() + 1, text.line_count())?;
            Ok(((), vec![text.replace_lines(at..at, &lines)]))
        })?;
        Ok(pb::InsertAtLineResponse { edit: Some(edit) })
    }
}

fn replace(
    text: &Text,
    lines: Range<usize>,
    pattern: &Pattern<'_>,
    replacement: &Replacement,
    first_only: bool,
) -> Result<Vec<Splice>, Error> {
    let (mut splices, mut new_bytes) = (Vec::new(), 0);
    pattern.each_match(text, lines, |found| {
        let parts = || replacement.expand(|group| found.groups.get(group).map(|group| group.as_str()));
        new_bytes += parts().map(|part| part.len() as u64).sum::<u64>();
        if splices.len() == MAX_REPLACEMENTS || new_bytes > MAX_FILE_BYTES {
            return Err(Error::Argument(
                "one call may make a million replacements, of 64 MiB in all; narrow the pattern",
            ));
        }
        splices.push(Splice::new(found.range(), parts().collect::<String>()));
        Ok(if first_only { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(splices)
}

/// Reads a replacement as JavaScript does. What only other tools would expand is most likely meant to, so it is a slip.
fn with_groups(text: &str, pattern: &Pattern<'_>, force: bool) -> Result<Replacement, Error> {
    let replacement = Replacement::parse(text, &pattern.regex.capture_names().collect::<Vec<_>>());
    let foreign = replacement.references().find(|reference| !reference.is_standard && reference.group.is_some());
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
    let is_exact =
        |splice: &&Splice| exact.binary_search_by_key(&splice.range.start, |other| other.range.start).is_ok();
    let (alike, others): (Vec<_>, Vec<_>) = ignoring_case.iter().partition(is_exact);
    for splice in others.into_iter().chain(alike) {
        let found = &text.as_str()[splice.range.clone()];
        let found = &found[..found.floor_char_boundary(SPELLING_BYTES)];
        if spellings.iter().all(|(known, _)| *known != found) && spellings.len() < MAX_SPELLINGS {
            spellings.push((found, text.line_at(splice.range.start) + 1));
        }
    }
    let listed: Vec<_> = spellings.iter().map(|(spelling, line)| format!("{spelling:?} (line {line})")).collect();
    Err(Error::CaseUndecided(listed.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_regex(source: &str, regex: &str, replacement: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let workspace =
            devkit_workspace::Root::open(Some(folder.path()), &Default::default()).unwrap().enter().unwrap();
        let pattern = pb::Pattern { text: regex.into(), is_regex: true, case_sensitive: Some(true) };
        let pattern = Pattern::new(&pattern, &workspace).unwrap();
        let text = Text::decode(source.into()).unwrap();
        let splices =
            replace(&text, 0..text.line_count(), &pattern, &with_groups(replacement, &pattern, false).unwrap(), false)
                .unwrap();
        Splice::apply(source, &splices)
    }

    #[test]
    fn references_expand_and_other_dollars_stay() {
        let all = "$1a ${n}|$2|$12|$& $$1 $9 ${HOME} $";
        assert_eq!(by_regex("v7\n", r"v(?<n>\d)(x)?", all), "7a 7||72|v7 $1 $9 ${HOME} $\n");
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
