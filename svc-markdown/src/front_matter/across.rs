//! The front matter of a directory or a glob.

use std::ops::ControlFlow;

use devkit_guards::{Manner, Write};
use devkit_markdown_core::Document;
use devkit_markdown_core::front_matter::{Block, Changes};
use devkit_proto::markdown::v1 as pb;
use devkit_workspace::Error::{Binary, Protected, Secret};
use devkit_workspace::{Mode, Origin, Scope, VisiblePath};

use super::select;
use crate::budget::{cost, number};
use crate::collection::Visit;
use crate::error::Error;
use crate::library::Call;

/// The field names of one listed file.
const FILE_BYTES: usize = 24;

impl Call<'_> {
    pub(super) fn get_all_front_matter(
        self,
        scope: Scope,
        request: &pb::GetFrontMatterRequest,
    ) -> Result<pb::GetFrontMatterResponse, Error> {
        let mut budget = self.budget(&request.file);
        let (share, whole) = (Visit::reserve(&mut budget), budget);
        let read = |path: &VisiblePath| {
            let (origin, bytes) = self.read_bytes(path)?;
            let block = Block::read(origin.decode(bytes)?.as_str()).map_err(|error| Error::from(error).within(path))?;
            let mut left = whole;
            left.take(FILE_BYTES + cost(&path.to_string()));
            let (values, omitted) = select(block.map(|it| it.values).unwrap_or_default(), &request.keys, &mut left);
            Ok((values, omitted, whole.left() - left.left()))
        };
        let mut response = pb::GetFrontMatterResponse::default();
        let visit = self.each_document(scope, request.offset as usize, read, |path, (values, omitted, size)| {
            if !budget.take(size) {
                return ControlFlow::Break(());
            }
            response.keys_omitted += omitted;
            response.files.push(pb::FileFrontMatter { file: path.to_string(), parsed: Some(values.into()) });
            ControlFlow::Continue(())
        })?;
        let next_offset = visit.is_cut.then(|| request.offset + number(visit.done));
        Ok(pb::GetFrontMatterResponse { next_offset, coverage: Some(visit.report(share)), ..response })
    }

    pub(super) fn set_all_front_matter(
        self,
        scope: &Scope,
        target: &pb::Target,
        changes: &Changes,
    ) -> Result<pb::SetFrontMatterResponse, Error> {
        if target.if_match.is_some() {
            return Err(Error::Argument("if_match is the version of one file; leave it out for a directory or glob"));
        }
        let (response, change) = self.workspace.transact("md_set_frontmatter", Mode::of(target.dry_run), |plan| {
            let (mut files, mut failure) = (Vec::new(), None);
            // A binary, secret or protected file is passed over, as in any walk. Any other failure stops the change.
            let work = |path: &VisiblePath| match self.with_changes(path, changes, target.force) {
                Err(error @ Error::Workspace(Binary(_) | Protected(_) | Secret(_))) => Err(error),
                outcome => Ok(outcome),
            };
            let visit = self.each_document(scope.clone(), 0, work, |path, outcome| {
                let write = |(origin, bytes)| Ok(plan.rewrite(&origin, bytes, None)?);
                match outcome.and_then(|changed| changed.map(write).transpose()) {
                    Ok(written) => files.extend(written.map(|_| path.to_string())),
                    Err(error) => failure = Some(error),
                }
                if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            failure.map_or(Ok(()), Err)?;
            let mut budget = self.budget(&target.file);
            let coverage = Some(visit.report(Visit::reserve(&mut budget)));
            let fitting = files.iter().take_while(|file| budget.take(cost(file) + 3)).count();
            let files_omitted = number(files.split_off(fitting).len());
            Ok::<_, Error>(pb::SetFrontMatterResponse { coverage, files, files_omitted, ..Default::default() })
        })?;
        Ok(pb::SetFrontMatterResponse { edit: Some(pb::Edit { change, ..Default::default() }), ..response })
    }

    /// A document's new bytes, unless it stays as it is.
    fn with_changes(
        self,
        path: &VisiblePath,
        changes: &Changes,
        force: bool,
    ) -> Result<Option<(Origin, Vec<u8>)>, Error> {
        if self.workspace.is_protected(path) {
            return Err(Protected(path.to_string()).into());
        }
        let (origin, bytes) = self.read_bytes(path)?;
        let text = origin.decode(bytes)?;
        let (_, splices) = changes.plan(&text).map_err(|error| Error::from(error).within(path))?;
        if splices.is_empty() {
            return Ok(None);
        }
        let new = Document::new(origin.spliced(&text, &splices)?);
        self.check_size(path, new.text.as_bytes())?;
        let write = Write { old: &Document::new(text), new: &new, splices: &splices, manner: Manner::ByContent };
        self.workspace.guard(path, write, force)?;
        Ok(Some((origin, new.text.into_bytes())))
    }
}
