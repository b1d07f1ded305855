//! Edits that know nothing of sections: replacing matches, and inserting lines.

use std::ops::{ControlFlow, Range};

use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{MAX_FILE_BYTES, Splice, Text};
use fancy_regex::Captures;

use crate::document::number;
use crate::error::Error;
use crate::library::Call;
use crate::pattern::Pattern;
use crate::read::index_of;
use crate::section::check_rest;

const MAX_REPLACEMENTS: usize = 1_000_000;

/// A part of a replacement.
enum Piece<'a> {
    Text(&'a str),
    Group(usize),
}

impl Call<'_> {
    pub(crate) fn replace_text(self, request: pb::ReplaceTextRequest) -> Result<pb::ReplaceTextResponse, Error> {
        let file = request.target.as_ref().map_or("", |target| &target.file);
        // A missing "[id].md" is a mistyped name rather than a glob.
        if self.collection(file)?.is_some() && !file.contains('[') {
            return Err(Error::Argument(
                "file must be one document; to replace text across a directory or glob, use sed with it as pathspec",
            ));
        }
        let pattern = Pattern::new(&request.pattern.unwrap_or_default(), self.workspace)?;
        let replacement = Text::normalize(&request.replacement);
        let pieces = if pattern.is_regex { pieces(&replacement, &pattern) } else { vec![Piece::Text(&replacement)] };
        let (response, edit) = self.edit("md_replace_text", request.target, |draft| {
            let (text, lines) = (&draft.document.text, draft.document.scope(request.section.as_deref())?);
            let splices = replace(text, lines.clone(), &pattern, &pieces, request.first_only)?;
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
    pieces: &[Piece<'_>],
    first_only: bool,
) -> Result<Vec<Splice>, Error> {
    let (mut splices, mut new_bytes) = (Vec::new(), 0);
    pattern.each_match(text, lines, |found| {
        let parts = || pieces.iter().map(|piece| piece.expand(&found.groups));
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

/// Reads `$1`, `${name}`, `$&` and `$$`. A `$` that names no group of the pattern stands for itself, as in a price.
fn pieces<'a>(replacement: &'a str, pattern: &Pattern<'_>) -> Vec<Piece<'a>> {
    let numbered = |digits: &str| {
        let number = digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?;
        number.filter(|&number| number < pattern.regex.captures_len())
    };
    let named = |name: &str| pattern.regex.capture_names().position(|it| it == Some(name)).or_else(|| numbered(name));
    let (mut pieces, mut rest) = (Vec::new(), replacement);
    while let Some((before, after)) = rest.split_once('$') {
        let reference = match after.as_bytes().first() {
            Some(b'$') => Some((Piece::Text("$"), 1)),
            Some(b'&') => Some((Piece::Group(0), 1)),
            Some(b'{') => after.find('}').and_then(|end| Some((Piece::Group(named(&after[1..end])?), end + 1))),
            _ => [2, 1].into_iter().find_map(|len| Some((Piece::Group(numbered(after.get(..len)?)?), len))),
        };
        let (piece, len) = reference.unwrap_or((Piece::Text("$"), 0));
        pieces.extend([Piece::Text(before), piece]);
        rest = &after[len..];
    }
    pieces.push(Piece::Text(rest));
    pieces
}

impl Piece<'_> {
    fn expand<'a>(&'a self, groups: &Captures<'a, str>) -> &'a str {
        match *self {
            Self::Text(text) => text,
            Self::Group(number) => groups.get(number).map_or("", |group| group.as_str()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_regex(source: &str, regex: &str, replacement: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let workspace =
            devkit_workspace::Root::open(Some(folder.path()), &Default::default()).unwrap().enter().unwrap();
        let pattern = pb::Pattern { text: regex.into(), is_regex: true, case_sensitive: true };
        let pattern = Pattern::new(&pattern, &workspace).unwrap();
        let text = Text::decode(source.into()).unwrap();
        let splices = replace(&text, 0..text.line_count(), &pattern, &pieces(replacement, &pattern), false).unwrap();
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
