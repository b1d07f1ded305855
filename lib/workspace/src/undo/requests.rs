//! Undo, redo, their previews, and the diff of a run of changes.

use std::ops::ControlFlow;

use super::differences::Difference;
use super::filter::Filter;
use super::rewind::{Goal, Rewind};
use super::selection::{Selection, unusable};
use crate::disk::Stamp;
use crate::error::{Error, WithPath};
use crate::journal::{BLOCK_BYTES, Keep, STATE, Step, Stored, UndoneChange, Usage};
use crate::workspace::Workspace;
use crate::write::{Action, Mode, Plan};

/// What an undo or a redo did, or would do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reverted {
    /// The changes that were undone, or made again, the latest first.
    pub changes: Vec<RevertedChange>,
    /// The paths that changed, as they are displayed.
    pub paths: Vec<String>,
}

/// One of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RevertedChange {
    /// Its number.
    pub number: u64,
    /// As in its entry in the history.
    pub id: u64,
    /// The tool that made it.
    pub tool: String,
    /// Other paths of it are not undone, so it stays in the history.
    pub is_partial: bool,
}

/// Gets each difference that an undo would make, until it breaks.
type Show<'a> = &'a mut dyn FnMut(Difference) -> ControlFlow<()>;

/// The part of a change that is to be undone.
struct Part {
    number: u64,
    stored: Stored,
    steps: Vec<usize>,
    /// If it is not all of the change: those of its steps that nothing is left of afterwards.
    finished: Option<Vec<usize>>,
}

impl Workspace {
    /// Reverts changes, or only the paths of them that a `pathspec` selects. An undo takes no
    /// number of its own.
    ///
    /// With a `preview`, it only makes the checks and shows what it would do.
    pub fn undo(
        &self,
        selection: Selection,
        pathspec: Option<&str>,
        mut preview: Option<Show<'_>>,
    ) -> Result<Reverted, Error> {
        let mode = Mode::of(preview.is_some());
        let (reverted, _) = self.transact("undo", mode, |transaction| {
            let plan = &mut transaction.plan;
            plan.hold_root()?;
            let numbers = self.numbers_of(selection)?;
            let show = preview.as_mut().map(|show| &mut **show as Show<'_>);
            if selection == Selection::LatestUndo {
                return self.plan_redo(plan, show);
            }
            let filter = pathspec
                .map(|pathspec| Filter::new(self, pathspec))
                .transpose()?;
            self.plan_undo(
                plan,
                &self.parts(&numbers, filter.as_ref())?,
                filter.as_ref(),
                show,
            )
        })?;
        if selection == Selection::LatestUndo && mode == Mode::Apply {
            // The ledger only decides what is dropped when.
            let _ = self.journal().recount();
        }
        Ok(reverted)
    }

    /// Shows how the tree differs from what it would be without the change `first` and every later
    /// one.
    pub fn changes_since(
        &self,
        first: u64,
        pathspec: Option<&str>,
        show: Show<'_>,
    ) -> Result<(), Error> {
        let filter = pathspec
            .map(|pathspec| Filter::new(self, pathspec))
            .transpose()?;
        let mut rewind = Rewind::new(self, Goal::Compare, first);
        for number in self.numbers_of(Selection::Since(first))? {
            let Part { stored, steps, .. } = self.part(number, None)?;
            rewind.reverse(format!("change {number}"), &stored, &steps, None)?;
        }
        rewind.differences(filter.as_ref(), show)
    }

    fn plan_undo(
        &self,
        plan: &mut Plan<'_>,
        parts: &[Part],
        filter: Option<&Filter>,
        show: Option<Show<'_>>,
    ) -> Result<Reverted, Error> {
        let mut rewind = Rewind::new(self, Goal::Undo, parts.last().map_or(0, |part| part.number));
        for Part {
            number,
            stored,
            steps,
            ..
        } in parts
        {
            rewind.reverse(
                format!("change {number}"),
                stored,
                steps,
                filter.map(|filter| &filter.literal),
            )?;
        }
        show.map_or(Ok(()), |show| rewind.differences(None, show))?;
        rewind.plan(plan)?;

        let mut changes = Vec::new();
        for Part {
            number,
            stored,
            finished,
            ..
        } in parts
        {
            let record = &stored.record;
            if let Some(steps) = finished {
                let (path, bytes) = stored.note_of_undone(steps).writing(STATE)?;
                let step = Step::Create {
                    path,
                    staged_in: stored.folder.clone(),
                    new: Stamp::of(&bytes),
                };
                plan.push(Action::new(step, bytes.into(), None));
            } else {
                plan.push(
                    Step::Remove {
                        path: stored.folder.clone(),
                        into: None,
                    }
                    .into(),
                );
                plan.removed_bytes += BLOCK_BYTES + stored.len.next_multiple_of(BLOCK_BYTES);
                plan.undone.push(Usage::of(record));
            }
            changes.push(UndoneChange {
                number: *number,
                id: record.id,
                tool: record.tool.clone(),
            });
        }
        plan.keep = Keep::Undo(changes.clone());

        let steps = parts.iter().rev().flat_map(|part| {
            part.steps
                .iter()
                .map(|index| &part.stored.record.steps[*index])
        });
        let mut paths = self.shown_paths(steps);
        // Of a removed folder, only what was asked for has come back.
        if let Some(filter) = filter {
            let part = filter.literal.to_string();
            paths
                .iter_mut()
                .filter(|path| part.starts_with(&format!("{path}/")))
                .for_each(|path| path.clone_from(&part));
            paths.dedup();
        }
        let changes = changes
            .into_iter()
            .zip(parts)
            .map(|(change, part)| reverted(change, part.finished.is_some()));
        Ok(Reverted {
            changes: changes.collect(),
            paths,
        })
    }

    fn plan_redo(&self, plan: &mut Plan<'_>, show: Option<Show<'_>>) -> Result<Reverted, Error> {
        let undo = self.read_latest_undo()?;
        let steps: Vec<_> = (0..undo.record.steps.len()).collect();
        let mut rewind = Rewind::new(self, Goal::Redo, 0);
        rewind.reverse("the latest undo".to_owned(), &undo, &steps, None)?;
        show.map_or(Ok(()), |show| rewind.differences(None, show))?;
        rewind.plan(plan)?;
        plan.push(
            Step::Remove {
                path: undo.folder.clone(),
                into: None,
            }
            .into(),
        );
        plan.keep = Keep::Nothing;

        let paths = self.shown_paths(undo.record.steps.iter());
        let changes = if let Keep::Undo(changes) = undo.record.keep {
            changes
        } else {
            Vec::new()
        };
        Ok(Reverted {
            changes: changes
                .into_iter()
                .map(|change| reverted(change, false))
                .collect(),
            paths,
        })
    }

    /// The parts of some changes that a `filter` selects. Fails if there are none.
    fn parts(&self, numbers: &[u64], filter: Option<&Filter>) -> Result<Vec<Part>, Error> {
        let mut parts = numbers
            .iter()
            .map(|number| self.part(*number, filter))
            .collect::<Result<Vec<_>, _>>()?;
        let changes_something = |part: &Part| {
            part.steps
                .iter()
                .any(|index| !matches!(part.stored.record.steps[*index], Step::MakeFolder { .. }))
        };
        parts.retain(|part| filter.is_none() || changes_something(part));
        match (parts.is_empty(), filter) {
            (false, _) => Ok(parts),
            (true, Some(filter)) if !numbers.is_empty() => Err(Error::Refused(format!(
                "there is nothing to undo at {}; list shows the paths of each change",
                filter.literal
            ))),
            (true, _) => Err(Error::Refused(
                "there is nothing to undo: those changes are undone already".to_owned(),
            )),
        }
    }

    fn part(&self, number: u64, filter: Option<&Filter>) -> Result<Part, Error> {
        let stored = self.read_change(number)?;
        let undone = stored
            .undone_steps(&self.disk)
            .map_err(|cause| unusable(&format!("change {number}"), &cause))?;
        let mut steps = Vec::new();
        let mut finished = Vec::new();
        let mut is_whole = true;
        for (index, step) in stored
            .record
            .steps
            .iter()
            .enumerate()
            .filter(|(index, _)| !undone.contains(index))
        {
            if matches!(step, Step::MakeFolder { .. }) {
                // It goes only if it is empty by then.
                steps.push(index);
            } else if filter.is_none_or(|filter| step.paths().any(|path| filter.selects(path))) {
                steps.push(index);
                finished.push(index);
            } else {
                is_whole = false;
                // A removed folder may hold what is asked for.
                let part = filter.and_then(|filter| filter.literal.below(step.path()));
                let saved = step
                    .ends(&stored.folder, index)
                    .filter(|_| matches!(step, Step::Remove { .. }));
                if saved
                    .zip(part)
                    .is_some_and(|((_, saved), part)| self.disk.has_entry(&saved.join(part)))
                {
                    steps.push(index);
                }
            }
        }
        Ok(Part {
            number,
            stored,
            steps,
            finished: (!is_whole).then_some(finished),
        })
    }
}

fn reverted(UndoneChange { number, id, tool }: UndoneChange, is_partial: bool) -> RevertedChange {
    RevertedChange {
        number,
        id,
        tool,
        is_partial,
    }
}
