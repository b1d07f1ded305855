//! Which steps of some changes are to be reversed.

use super::filter::Filter;
use super::selection::unusable;
use crate::error::{Error, WithPath};
use crate::journal::{Keep, STATE, Step, Stored};
use crate::workspace::Workspace;

/// The part of a change that is to be undone.
pub(super) struct Part {
    pub(super) number: u64,
    pub(super) stored: Stored,
    pub(super) steps: Vec<usize>,
    /// If it is not all of the change: those of its steps that nothing is left of afterwards.
    pub(super) finished: Option<Vec<usize>>,
}

impl Workspace {
    /// The parts of some changes, the latest first, that a `filter` selects. That comes to select
    /// the earlier names of its files too.
    pub(super) fn parts(
        &self,
        numbers: &[u64],
        mut filter: Option<&mut Filter>,
    ) -> Result<Vec<Part>, Error> {
        let first = numbers.last().copied().unwrap_or(u64::MAX);
        let undos = self
            .journal()
            .undos()
            .reading(STATE)?
            .into_iter()
            .filter(|((after, _), _)| *after >= first);
        let undos = undos.filter_map(|((after, _), folder)| {
            Some((after, Stored::read(&self.disk, folder).ok()?))
        });
        let moves_something = |step: &Step| matches!(step, Step::Move { .. });
        let undos: Vec<_> = undos
            .filter(|(_, undo)| undo.record.steps.iter().any(moves_something))
            .collect();

        let mut parts = Vec::new();
        for &number in numbers {
            let mut stored = self.read_change(number)?;
            for (_, undo) in undos.iter().filter(|(after, _)| *after >= number) {
                follow_moves(&mut stored, number, undo);
            }
            let part = self.part(number, stored, filter.as_deref())?;
            let steps = &part.stored.record.steps;
            if let Some(filter) = &mut filter {
                filter.trace_back(number, steps)?;
            }
            if filter.is_none()
                || part
                    .steps
                    .iter()
                    .any(|index| !matches!(steps[*index], Step::MakeFolder { .. }))
            {
                parts.push(part);
            }
        }
        Ok(parts)
    }

    fn part(&self, number: u64, stored: Stored, filter: Option<&Filter>) -> Result<Part, Error> {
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
                let saved = step
                    .ends(&stored.folder, index)
                    .filter(|_| matches!(step, Step::Remove { .. }));
                let parts = filter
                    .zip(saved)
                    .map(|(filter, (path, saved))| filter.parts_of(&self.disk, path, &saved));
                if parts.is_some_and(|parts| !parts.is_empty()) {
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

/// If an `undo` has taken back a move from before a change, the files of that change have their old
/// paths now.
fn follow_moves(change: &mut Stored, number: u64, undo: &Stored) {
    let Keep::Undo(undone) = &undo.record.keep else {
        return;
    };
    if undone.iter().any(|other| other.number >= number) {
        return;
    }
    for moved in &undo.record.steps {
        if let Step::Move { from, path, .. } = moved {
            change
                .record
                .steps
                .iter_mut()
                .for_each(|step| step.follow(from, path));
        }
    }
}
