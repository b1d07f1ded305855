//! Replacing a section's body, or inserting the section.

use std::collections::HashMap;
use std::ops::Range;

use devkit_markdown_core::Document;
use devkit_outline::{AddressError, Extent, Heading, Outline};
use devkit_proto::markdown::v1 as pb;
use devkit_text::{Splice, Text};

use super::insert::Insertion;
use super::patch::{Patch, trim_blank};
use super::redefine;
use crate::edit::Draft;
use crate::error::Error;
use crate::library::Call;
use crate::read::{self, extent};

type Upserted = (pb::UpsertSectionResponse, Vec<Splice>);

impl Call<'_> {
    pub(crate) fn upsert_section(self, request: pb::UpsertSectionRequest) -> Result<pb::UpsertSectionResponse, Error> {
        if request.heading_level.is_some_and(|level| !(1..=6).contains(&level)) {
            return Err(Error::Argument("heading_level must be from 1 to 6"));
        }
        let content = Text::normalize(&request.content);
        let content: Vec<_> = content.split('\n').collect();
        let (response, edit) = self.edit("md_upsert_section", request.target.clone(), |draft| {
            match draft.document.outline().resolve(&request.heading) {
                Ok(heading) => replace(draft, heading, &request, trim_blank(&content)),
                Err(AddressError::NotFound { .. }) => insert(draft, &request, trim_blank(&content)),
                Err(ambiguous) => Err(ambiguous.into()),
            }
        })?;
        Ok(pb::UpsertSectionResponse { edit: Some(edit), ..response })
    }
}

fn replace(
    draft: &mut Draft<'_>,
    heading: &Heading,
    request: &pb::UpsertSectionRequest,
    content: &[&str],
) -> Result<Upserted, Error> {
    let (document, extent) = (draft.document, extent(request.without_children));
    if let Some(parent) = document.outline().parent(heading)
        && let Some(Ok(sibling)) = request.insert_after.as_deref().map(|address| document.outline().resolve(address))
        && !parent.section(Extent::WithChildren).contains(&sibling.lines().start)
    {
        return Err(Error::Elsewhere { parent: parent.text().to_owned(), line: heading.line() });
    }
    let shown = read::section(document, heading, extent, true, draft.budget).excerpt.unwrap_or_default();
    if !draft.may_replace_unseen && (shown.line_cut || shown.end_line < shown.wanted_end_line) {
        return Err(Error::UnseenSection);
    }
    let children = document.outline().headings_in(heading.body(extent));
    // A subsection may have its parent's name.
    let content = without_heading(content, heading.source(), |first| first.level() > heading.level());
    redefine::check(document, heading.body(extent), content)?;
    let is_last = heading.body(extent).end == document.outline().closing_definitions().start;
    let (content, definitions) =
        if is_last { redefine::in_place(document, content) } else { (content.to_vec(), Vec::new()) };
    let patch = Patch::body(&document.text, heading.body(extent), &content);
    let lines = patch.new_lines();
    let (splice, revised) = patch.verify(draft)?;

    let (child_sections_removed, children_omitted) = draft.budget.texts(gone(children, &revised, lines));
    let response = pb::UpsertSectionResponse {
        heading: draft.budget.label(heading.text()),
        heading_level: heading.level().into(),
        child_sections_removed,
        children_omitted,
        ..Default::default()
    };
    Ok((response, [splice].into_iter().chain(definitions).collect()))
}

fn insert(draft: &mut Draft<'_>, request: &pb::UpsertSectionRequest, content: &[&str]) -> Result<Upserted, Error> {
    let insertion = Insertion::new(draft.document.outline(), request)?;
    let title = format!("{} {}", "#".repeat(insertion.level.into()), insertion.title);
    let section = match without_heading(content, insertion.title, |_| false) {
        [] => vec![&*title],
        body => [&[&*title, ""], body].concat(),
    };
    redefine::check(draft.document, insertion.line..insertion.line, content)?;
    let (patch, line) = Patch::set_off(&draft.document.text, insertion.line, &section);
    let (splice, revised) = patch.verify(draft)?;
    let swallowed = || Error::Collateral { what: "the new heading".to_owned(), line: line + 1 };
    let heading = revised.outline().headings_in(line..line + 1).first().ok_or_else(swallowed)?;
    let response = pb::UpsertSectionResponse {
        inserted: true,
        heading: draft.budget.label(heading.text()),
        heading_level: heading.level().into(),
        ..Default::default()
    };
    Ok((response, vec![splice]))
}

/// Drops a heading at the start of some content if it repeats the section's `title`, unless it `is_meant`.
fn without_heading<'a>(content: &'a [&'a str], title: &str, is_meant: impl Fn(&Heading) -> bool) -> &'a [&'a str] {
    let [start, own] = [content[..content.len().min(2)].join("\n"), format!("# {title}")].map(|it| Outline::parse(&it));
    let is_repeat = |first: &Heading| {
        let mut names = [title].into_iter().chain(own.headings().iter().map(Heading::text));
        names.any(|name| start.resolve(name).is_ok_and(|found| found == first)) && !is_meant(first)
    };
    match start.headings_in(0..1) {
        [first] if is_repeat(first) => trim_blank(&content[first.lines().end..]),
        _ => content,
    }
}

/// The texts of the `old` headings that the new `lines` of the document no longer have.
fn gone<'a>(old: &'a [Heading], revised: &Document, lines: Range<usize>) -> Vec<&'a str> {
    let mut kept = HashMap::<&str, usize>::new();
    revised.outline().headings_in(lines).iter().for_each(|heading| *kept.entry(heading.text()).or_default() += 1);
    let is_gone = |text: &&str| kept.get_mut(*text).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    old.iter().map(Heading::text).filter(is_gone).collect()
}
