//! Renaming and moving sections, with the repair of every link that this affects.

use std::ops::ControlFlow;

use devkit_markdown_core::links::{Edited, Rearranged, Redirects, Repaired, repair};
use devkit_markdown_core::section::{self, Place};
use devkit_proto::markdown::v1 as pb;
use devkit_proto::markdown::v1::move_section_request;
use devkit_service::Budget;
use devkit_workspace::{Mode, Transaction, VisiblePath, in_order};

use crate::all_documents::AllDocuments;
use crate::collection::Coverage;
use crate::documents::{Call, Opened};
use crate::error::Error;
use crate::messages::{self, link_payload, number};

const MAX_UNRESOLVED: usize = 20;
/// How much text is repaired at a time, give or take one document.
const BATCH_BYTES: usize = 8 << 20;

/// A rename or a move, before its links are repaired.
struct Planned<'a> {
    all_documents: AllDocuments<'a>,
    /// The files of the `rearranged` pages, in the same order.
    opened: Vec<Opened>,
    rearranged: Rearranged,
}

/// Stages repaired pages, and keeps count for the reply.
struct Staging<'a, 't> {
    call: Call<'a>,
    target: &'a pb::Target,
    transaction: &'a mut Transaction<'t>,
    changed: Vec<VisiblePath>,
    relinking: pb::Relinking,
}

impl<'a> Call<'a> {
    pub(crate) fn rename_heading(
        self,
        request: pb::RenameHeadingRequest,
    ) -> Result<pb::RenameHeadingResponse, Error> {
        let target = request.target.unwrap_or_default();
        let (relinking, anchor) = self.rearrange("md_rename_heading", &target, |source| {
            let rearranged = section::rename(&source, &request.heading, &request.new_heading)?;
            Ok(Planned {
                all_documents: self.all_documents()?,
                opened: vec![source],
                rearranged,
            })
        })?;
        Ok(pb::RenameHeadingResponse {
            relinking: Some(relinking),
            anchor: anchor.unwrap_or_default(),
        })
    }

    pub(crate) fn move_section(
        self,
        request: pb::MoveSectionRequest,
    ) -> Result<pb::MoveSectionResponse, Error> {
        if request.place.is_none() && request.to_file.is_none() {
            return Err(Error::Argument(
                "say where to: give one of before, after and under, or to_file",
            ));
        }
        let place = request.place.as_ref().map(|place| match place {
            move_section_request::Place::Before(address) => Place::Before(address),
            move_section_request::Place::After(address) => Place::After(address),
            move_section_request::Place::Under(address) => Place::Under(address),
        });
        let target = request.target.unwrap_or_default();
        let (relinking, anchor) = self.rearrange("md_move_section", &target, |source| {
            let other = request
                .to_file
                .as_deref()
                .map(|file| self.open_destination(file))
                .transpose()?;
            let all_documents = self.all_documents()?;
            let rearranged = section::relocate(
                &all_documents.site,
                &source,
                &request.heading,
                place,
                other.as_deref(),
            )?;
            Ok(Planned {
                all_documents,
                opened: [source].into_iter().chain(other).collect(),
                rearranged,
            })
        })?;
        Ok(pb::MoveSectionResponse {
            relinking: Some(relinking),
            anchor,
        })
    }

    fn open_destination(self, file: &str) -> Result<Opened, Error> {
        self.open(file).map_err(|error| match error {
            Error::Workspace(devkit_workspace::Error::NotFound(path)) => Error::NoDestination(path),
            error => error,
        })
    }

    /// Writes the pages that `planner` rearranges, and every other whose links have to change. Also
    /// gives the anchor.
    fn rearrange(
        self,
        tool: &'static str,
        target: &pb::Target,
        planner: impl Fn(Opened) -> Result<Planned<'a>, Error>,
    ) -> Result<(pb::Relinking, Option<String>), Error> {
        let ((relinking, anchor), change) =
            self.workspace
                .transact(tool, Mode::of(target.dry_run), |transaction| {
                    // The plan depends on every document, and not only on those that it changes.
                    transaction.hold_root()?;
                    let Planned {
                        all_documents,
                        opened,
                        rearranged,
                    } = planner(self.open_target(target)?)?;
                    let Rearranged {
                        pages,
                        redirects,
                        anchor,
                    } = rearranged;
                    let mut staging = Staging {
                        call: self,
                        target,
                        transaction,
                        changed: Vec::new(),
                        relinking: Default::default(),
                    };
                    for (old, edited) in opened.iter().zip(pages) {
                        staging.add(
                            old,
                            repair(&all_documents.site, &redirects, edited, &opened[0].path)?,
                        )?;
                    }
                    let covered = if redirects.is_empty() {
                        Coverage::default()
                    } else {
                        self.repair_others(all_documents, &redirects, &opened, &mut staging)?
                    };
                    let mut budget = self.budget;
                    let anchor = anchor.map(|anchor| budget.label(&anchor));
                    Ok::<_, Error>((staging.report(covered, budget), anchor))
                })?;
        Ok((
            pb::Relinking {
                change: devkit_workspace_service::change(change),
                ..relinking
            },
            anchor,
        ))
    }

    /// Repairs the documents other than the `edited` ones. One that cannot be read is noted and
    /// passed over.
    fn repair_others(
        self,
        all_documents: AllDocuments<'_>,
        redirects: &Redirects,
        edited: &[Opened],
        staging: &mut Staging<'_, '_>,
    ) -> Result<Coverage, Error> {
        let AllDocuments {
            site,
            documents,
            mut covered,
        } = all_documents;
        let is_other = |path: &&VisiblePath| {
            !self.workspace.is_protected(path)
                && edited
                    .iter()
                    .all(|page| page.origin.path().as_path() != path.as_path())
        };
        let prefilter = redirects.prefilter(&site);
        let mut batches = vec![Vec::new()];
        let mut bytes = 0;
        let measure = |path| (self.size_if_passing(path, &prefilter), path);
        let _: ControlFlow<()> = in_order(
            &mut documents.iter().filter(is_other),
            measure,
            |(size, path)| {
                match (size, batches.last_mut()) {
                    (Ok(Some(size)), Some(batch)) if bytes < BATCH_BYTES => {
                        batch.push(path);
                        bytes += size;
                    }
                    (Ok(Some(size)), _) => {
                        batches.push(vec![path]);
                        bytes = size;
                    }
                    (Ok(None), _) => {}
                    (Err(unreadable), _) => covered.skip(path, &unreadable),
                }
                ControlFlow::Continue(())
            },
        );

        let examine = |path| {
            let outcome = self.read(path).map(|old| {
                (
                    repair(&site, redirects, Edited::in_place(old.clone()), &old.path),
                    old,
                )
            });
            (outcome, path)
        };
        for batch in batches {
            let flow = in_order(&mut batch.into_iter(), examine, |(outcome, path)| {
                let staged = match outcome {
                    Ok((Ok(repaired), _))
                        if repaired.links_updated == 0 && repaired.unresolved.is_empty() =>
                    {
                        Ok(())
                    }
                    Ok((repaired, old)) => repaired
                        .map_err(Error::from)
                        .and_then(|repaired| staging.add(&old, repaired)),
                    Err(unreadable) => {
                        covered.skip(path, &unreadable);
                        Ok(())
                    }
                };
                staged.map_or_else(ControlFlow::Break, ControlFlow::Continue)
            });
            flow.break_value().map_or(Ok(()), Err)?;
        }
        self.workspace.check_cancelled()?;
        Ok(covered)
    }
}

impl Staging<'_, '_> {
    /// The first page that is added is the one whose revision the reply gives.
    fn add(&mut self, old: &Opened, repaired: Repaired) -> Result<(), Error> {
        let revision = self
            .call
            .stage(self.transaction, self.target, old, &repaired.page, None)?;
        if repaired.page.text.as_bytes() != old.text.as_bytes() {
            self.changed.push(old.origin.path().clone());
        }
        let relinking = &mut self.relinking;
        relinking.revision.get_or_insert(revision);
        relinking.links_updated += number(repaired.links_updated);
        for target in &repaired.unresolved {
            if relinking.unresolved.len() < MAX_UNRESOLVED {
                relinking.unresolved.push(messages::link(&old.path, target));
            } else {
                relinking.unresolved_omitted += 1;
            }
        }
        Ok(())
    }

    fn report(mut self, covered: Coverage, mut budget: Budget) -> pb::Relinking {
        let coverage = Some(covered.report(Coverage::reserve(&mut budget)));
        let (unresolved, omitted) = budget.list(self.relinking.unresolved, |budget, link| {
            budget.item_cost(link_payload(budget, link))
        });
        self.changed.sort();
        let (files, files_omitted) = budget.texts(self.changed.iter().map(ToString::to_string));
        let unresolved_omitted = self.relinking.unresolved_omitted + omitted;
        pb::Relinking {
            files,
            files_omitted,
            unresolved,
            unresolved_omitted,
            coverage,
            ..self.relinking
        }
    }
}
