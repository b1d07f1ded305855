//! Reading and changing front matter, in one document or in a directory or glob of them.

use std::ops::ControlFlow;

use devkit_guards::{Addressing, Write};
use devkit_markdown_core::front_matter::{Block, Changes, Values};
use devkit_outline::Format;
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_workspace::Error::{Binary, Protected, Secret};
use devkit_workspace::{Guarded, Mode, Origin, Scope, VisiblePath};

use crate::collection::Coverage;
use crate::documents::Call;
use crate::error::Error;
use crate::messages::{excerpt, number};

impl Call<'_> {
    pub(crate) fn get_front_matter(
        self,
        request: pb::GetFrontMatterRequest,
    ) -> Result<pb::GetFrontMatterResponse, Error> {
        if let Some(scope) = self.collection(&request.file)? {
            return self.get_all_front_matter(scope, &request);
        }
        let document = self.open(&request.file)?;
        let mut response = pb::GetFrontMatterResponse {
            revision: Some(document.revision()),
            ..Default::default()
        };
        let Some(Block { place, values }) = Block::read(document.text.as_str())? else {
            return Ok(response);
        };
        let mut budget = self.budget;
        let (parsed, keys_omitted) = select(values, &request.keys, &mut budget);
        response.set_format(match place.format() {
            Format::Yaml => pb::FrontMatterFormat::Yaml,
            Format::Toml => pb::FrontMatterFormat::Toml,
        });
        let source = request
            .keys
            .is_empty()
            .then(|| excerpt(budget, &document.text, 1..place.lines().end - 1));
        let end_line = Some(number(place.lines().end));
        Ok(pb::GetFrontMatterResponse {
            source,
            end_line,
            parsed: Some(parsed.into()),
            keys_omitted,
            ..response
        })
    }

    fn get_all_front_matter(
        self,
        scope: Scope,
        request: &pb::GetFrontMatterRequest,
    ) -> Result<pb::GetFrontMatterResponse, Error> {
        let mut budget = self.budget;
        let share = Coverage::reserve(&mut budget);
        let whole = budget;
        let read = |path: &VisiblePath| {
            let page = self.read_uncached(path)?;
            let block =
                Block::read(page.text.as_str()).map_err(|error| Error::from(error).within(path))?;
            let mut left = whole;
            left.take(left.item_cost(left.cost(&page.path)));
            let (values, omitted) = select(
                block.map(|block| block.values).unwrap_or_default(),
                &request.keys,
                &mut left,
            );
            Ok((values, omitted, whole.left() - left.left()))
        };
        let mut response = pb::GetFrontMatterResponse::default();
        let covered = self.each_document(
            scope,
            request.offset as usize,
            read,
            |path, (values, omitted, size)| {
                if !budget.take(size) {
                    return ControlFlow::Break(());
                }
                response.keys_omitted += omitted;
                response.files.push(pb::FileFrontMatter {
                    file: path.to_string(),
                    parsed: Some(values.into()),
                });
                ControlFlow::Continue(())
            },
        )?;
        let next_offset = covered
            .is_cut
            .then(|| request.offset + number(covered.done));
        Ok(pb::GetFrontMatterResponse {
            next_offset,
            coverage: Some(covered.report(share)),
            ..response
        })
    }

    pub(crate) fn set_front_matter(
        self,
        request: pb::SetFrontMatterRequest,
    ) -> Result<pb::SetFrontMatterResponse, Error> {
        let changes = Changes::new(
            request.updates.unwrap_or_default().into(),
            request.remove_keys,
        )?;
        let target = request.target.unwrap_or_default();
        if let Some(scope) = self.collection_to_change(&target.file)? {
            return self.set_all_front_matter(&scope, &target, &changes);
        }
        let (effective, written) =
            self.write(
                "md_set_frontmatter",
                &target,
                |page| Ok(changes.plan(page)?),
            )?;
        let mut budget = self.budget;
        Ok(pb::SetFrontMatterResponse {
            keys_updated: budget.texts(effective.updated.iter().map(|(key, _)| key)).0,
            keys_added: budget.texts(effective.added.iter().map(|(key, _)| key)).0,
            keys_removed: budget.texts(effective.removed).0,
            edit: written.report(budget),
            ..Default::default()
        })
    }

    fn set_all_front_matter(
        self,
        scope: &Scope,
        target: &pb::Target,
        changes: &Changes,
    ) -> Result<pb::SetFrontMatterResponse, Error> {
        if target.if_match.is_some() {
            return Err(Error::Argument(
                "if_match is the version of one file; leave it out for a directory or glob",
            ));
        }
        let (response, change) = self.workspace.transact(
            "md_set_frontmatter",
            Mode::of(target.dry_run),
            |transaction| {
                transaction.set_forced(target.force);
                let mut files = Vec::new();
                let mut failure = None;
                // A binary, secret or protected file is passed over, as in any walk. Any other
                // failure stops the change.
                let work = |path: &VisiblePath| match self.with_changes(path, changes, target.force)
                {
                    Err(error @ Error::Workspace(Binary(_) | Protected(_) | Secret(_))) => {
                        Err(error)
                    }
                    outcome => Ok(outcome),
                };
                let covered = self.each_document(scope.clone(), 0, work, |path, outcome| {
                    let write = |(origin, bytes)| Ok(transaction.rewrite(&origin, bytes)?);
                    match outcome.and_then(|changed| changed.map(write).transpose()) {
                        Ok(written) => files.extend(written.map(|_| path.to_string())),
                        Err(error) => failure = Some(error),
                    }
                    if failure.is_some() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                })?;
                failure.map_or(Ok(()), Err)?;
                let mut budget = self.budget;
                let coverage = Some(covered.report(Coverage::reserve(&mut budget)));
                let fitting = files
                    .iter()
                    .take_while(|file| budget.take(budget.entry_cost(file)))
                    .count();
                let files_omitted = number(files.split_off(fitting).len());
                Ok::<_, Error>(pb::SetFrontMatterResponse {
                    coverage,
                    files,
                    files_omitted,
                    ..Default::default()
                })
            },
        )?;
        let change = devkit_workspace_service::change(change);
        Ok(pb::SetFrontMatterResponse {
            edit: Some(pb::Edit {
                change,
                ..Default::default()
            }),
            ..response
        })
    }

    /// A document's new bytes, unless it stays as it is.
    fn with_changes(
        self,
        path: &VisiblePath,
        changes: &Changes,
        force: bool,
    ) -> Result<Option<(Origin, Guarded)>, Error> {
        if self.workspace.is_protected(path) {
            return Err(Protected(path.to_string()).into());
        }
        let old = self.read_uncached(path)?;
        let (_, edit) = changes
            .plan(&old)
            .map_err(|error| Error::from(error).within(path))?;
        if edit.splices.is_empty() {
            return Ok(None);
        }
        let write = Write {
            old: &old,
            new: &edit.revised,
            splices: &edit.splices,
            addressing: Addressing::ByContent,
        };
        let bytes = self.workspace.guard(path, write, force)?;
        Ok(Some((old.origin, bytes)))
    }
}

/// The values of `keys`, or of all, that fit; and how many do not.
fn select(mut values: Values, keys: &[String], budget: &mut Budget) -> (Values, u32) {
    values.retain(|key, _| keys.is_empty() || keys.contains(key));
    let wanted = values.len();
    values.retain(|key, value| {
        budget.take(budget.entry_cost(key) + ":".len() + value.to_string().len())
    });
    let omitted = number(wanted - values.len());
    (values, omitted)
}
