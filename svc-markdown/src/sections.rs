//! The writes to one document's body: each reads its request, has a planner run, and fills in its
//! reply.

use devkit_markdown_core::section::{self, Placement, Position, Upsert};
use devkit_markdown_core::{Replace, insert_lines};
use devkit_proto::markdown::v1 as pb;

use crate::documents::Call;
use crate::error::Error;
use crate::messages::{extent, number, query};
use crate::read::{fits_one_reply, index_of};

impl Call<'_> {
    pub(crate) fn upsert_section(
        self,
        request: pb::UpsertSectionRequest,
    ) -> Result<pb::UpsertSectionResponse, Error> {
        let upsert = Upsert {
            address: &request.heading,
            content: &request.content,
            extent: extent(request.without_children),
            placement: placement(&request)?,
        };
        let target = request.target.clone().unwrap_or_default();
        let may_replace_unseen = target.if_match.is_some() || target.force;
        let (done, written) = self.write("md_upsert_section", &target, |page| {
            let (done, edit) = section::upsert(page, upsert)?;
            if done.is_inserted
                || may_replace_unseen
                || fits_one_reply(page, &done.heading, upsert.extent, self.budget)
            {
                Ok((done, edit))
            } else {
                Err(Error::UnseenSection)
            }
        })?;
        let mut budget = self.budget;
        let (child_sections_removed, children_omitted) = budget.texts(done.removed_children);
        Ok(pb::UpsertSectionResponse {
            inserted: done.is_inserted,
            heading: budget.label(done.heading.text()),
            heading_level: done.heading.level().into(),
            child_sections_removed,
            children_omitted,
            edit: written.report(budget),
        })
    }

    pub(crate) fn append_to_section(
        self,
        request: pb::AppendToSectionRequest,
    ) -> Result<pb::AppendToSectionResponse, Error> {
        let (done, written) = self.write(
            "md_append_to_section",
            &request.target.unwrap_or_default(),
            |page| {
                Ok(section::append(
                    page,
                    &request.heading,
                    extent(request.without_children),
                    &request.content,
                )?)
            },
        )?;
        let mut budget = self.budget;
        Ok(pb::AppendToSectionResponse {
            heading: budget.label(&done.heading),
            appended_lines: number(done.line_count),
            edit: written.report(budget),
        })
    }

    pub(crate) fn delete_section(
        self,
        request: pb::DeleteSectionRequest,
    ) -> Result<pb::DeleteSectionResponse, Error> {
        let (done, written) = self.write(
            "md_delete_section",
            &request.target.unwrap_or_default(),
            |page| {
                Ok(section::delete(
                    page,
                    &request.heading,
                    extent(request.without_children),
                )?)
            },
        )?;
        let mut budget = self.budget;
        let (child_sections_deleted, children_omitted) = budget.texts(done.children);
        Ok(pb::DeleteSectionResponse {
            heading: budget.label(&done.heading),
            lines_deleted: number(done.line_count),
            child_sections_deleted,
            children_omitted,
            edit: written.report(budget),
        })
    }

    pub(crate) fn insert_at_line(
        self,
        request: pb::InsertAtLineRequest,
    ) -> Result<pb::InsertAtLineResponse, Error> {
        let ((), written) = self.write(
            "md_insert_at_line",
            &request.target.unwrap_or_default(),
            |page| {
                let count = page.text.line_count();
                Ok((
                    (),
                    insert_lines(
                        page,
                        index_of("line", request.line, count + 1, count)?,
                        &request.content,
                    )?,
                ))
            },
        )?;
        Ok(pb::InsertAtLineResponse {
            edit: written.report(self.budget),
        })
    }

    pub(crate) fn replace_text(
        self,
        request: pb::ReplaceTextRequest,
    ) -> Result<pb::ReplaceTextResponse, Error> {
        let target = request.target.unwrap_or_default();
        if self.collection_to_change(&target.file)?.is_some() {
            return Err(Error::Argument(
                "file must be one document; to replace text across a directory or glob, use sed \
                 with it as pathspec",
            ));
        }
        let is_cancelled = || self.workspace.check_cancelled().is_err();
        let pattern = request.pattern.unwrap_or_default();
        let replace = Replace::new(
            query(&pattern),
            &request.replacement,
            target.force,
            &is_cancelled,
        )?;
        let ((), written) = self.write("md_replace_text", &target, |page| {
            Ok((
                (),
                replace.plan(page, request.section.as_deref(), request.first_only)?,
            ))
        })?;
        let starts = written.splices.iter().map(|splice| splice.range.start);
        let mut lines: Vec<_> = starts
            .map(|start| number(written.old.text.line_at(start) + 1))
            .collect();
        lines.dedup();
        let mut budget = self.budget;
        let (lines_affected, lines_omitted) =
            budget.list(lines, |budget, line| budget.entry_cost(&line.to_string()));
        Ok(pb::ReplaceTextResponse {
            replacements_made: number(written.splices.len()),
            lines_affected,
            lines_omitted,
            edit: written.report(budget),
        })
    }
}

fn placement(request: &pb::UpsertSectionRequest) -> Result<Placement<'_>, Error> {
    let level = match request.heading_level {
        None => None,
        Some(level @ 1..=6) => Some(level as u8),
        Some(_) => return Err(Error::Argument("heading_level must be from 1 to 6")),
    };
    let position = match request.insert_position() {
        pb::Position::Unspecified => None,
        pb::Position::Start => Some(Position::Start),
        pb::Position::End => Some(Position::End),
    };
    Ok(Placement {
        level,
        after: request.insert_after.as_deref(),
        position,
    })
}
