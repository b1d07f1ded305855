//! The writes that address a section.

mod append;
mod insert;
mod patch;
mod redefine;
mod relocate;
mod rename;
mod upsert;

use devkit_outline::Heading;
use devkit_proto::markdown::v1 as pb;
use devkit_text::Text;

pub(crate) use self::patch::check_rest;
use self::patch::{Patch, trim_blank};
use crate::budget::number;
use crate::error::Error;
use crate::library::Call;
use crate::read::extent;

impl Call<'_> {
    pub(crate) fn append_to_section(
        self,
        request: pb::AppendToSectionRequest,
    ) -> Result<pb::AppendToSectionResponse, Error> {
        let content = Text::normalize(&request.content);
        let content: Vec<_> = content.split('\n').collect();
        let content = trim_blank(&content);
        let (heading, edit) = self.edit("md_append_to_section", request.target, |draft| {
            let heading = draft.document.outline().resolve(&request.heading)?;
            let section = heading.section(extent(request.without_children));
            redefine::check(draft.document, section.end..section.end, content)?;
            let (splice, _) = append::plan(draft.document, section, content).verify(draft)?;
            Ok((draft.budget.label(heading.text()), vec![splice]))
        })?;
        Ok(pb::AppendToSectionResponse { edit: Some(edit), heading, appended_lines: number(content.len()) })
    }

    pub(crate) fn delete_section(self, request: pb::DeleteSectionRequest) -> Result<pb::DeleteSectionResponse, Error> {
        let (response, edit) = self.edit("md_delete_section", request.target, |draft| {
            let outline = draft.document.outline();
            let heading = outline.resolve(&request.heading)?;
            let extent = extent(request.without_children);
            let (splice, _) = Patch::new(heading.section(extent), &[]).verify(draft)?;
            let children = outline.headings_in(heading.body(extent)).iter().map(Heading::text);
            let (child_sections_deleted, children_omitted) = draft.budget.texts(children);
            let response = pb::DeleteSectionResponse {
                edit: None,
                heading: draft.budget.label(heading.text()),
                lines_deleted: number(heading.section(extent).len()),
                child_sections_deleted,
                children_omitted,
            };
            Ok((response, vec![splice]))
        })?;
        Ok(pb::DeleteSectionResponse { edit: Some(edit), ..response })
    }
}
