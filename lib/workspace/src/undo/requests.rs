//! Undo, redo, their previews, and the diff of a run of changes.

use std::ops::ControlFlow;

use super::differences::Difference;
use super::filter::Filter;
use super::parts::Part;
use super::rewind::{Goal, Rewind};
use super::selection::Selection;
use crate::disk::Stamp;
use crate::error::{Error, WithPath};
use crate::journal::{BLOCK_BYTES, Keep, STATE, Step, UndoneChange, Usage};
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
            let mut filter = pathspec
                .map(|pathspec| Filter::new(self, pathspec))
                .transpose()?;
            let parts = self.parts(&numbers, filter.as_mut())?;
            if parts.is_empty() {
                return Err(Error::Refused(
                    match filter.filter(|_| !numbers.is_empty()) {
                        Some(filter) => format!(
                            "there is nothing to undo at {}; list shows the paths of each change",
                            filter.literal
                        ),
                        None => {
                            "there is nothing to undo: those changes are undone already".to_owned()
                        }
                    },
                ));
            }
            self.plan_undo(plan, &parts, filter.as_ref(), show)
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
        for Part {
            number,
            stored,
            steps,
            ..
        } in self.parts(&self.numbers_of(Selection::Since(first))?, None)?
        {
            rewind.reverse(Some(number), &stored, &steps, None)?;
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
            rewind.reverse(Some(*number), stored, steps, filter)?;
        }
        rewind.check_finished()?;
        show.map_or(Ok(()), |show| rewind.differences(None, show))?;
        let restored_parts = std::mem::take(&mut rewind.restored_parts);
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
        // Of a removed folder, only what was asked for has come back.
        let is_whole = |step: &&Step| {
            filter.is_none_or(|filter| step.paths().any(|path| filter.selects(path)))
        };
        let mut paths = self.shown_paths(steps.filter(is_whole));
        paths.extend(restored_parts.iter().map(ToString::to_string));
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
        rewind.reverse(None, &undo, &steps, None)?;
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
}

fn reverted(UndoneChange { number, id, tool }: UndoneChange, is_partial: bool) -> RevertedChange {
    RevertedChange {
        number,
        id,
        tool,
        is_partial,
    }
}
