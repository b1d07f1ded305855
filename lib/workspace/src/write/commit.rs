//! Carrying out a plan under its locks: all of it, or after a rollback none.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::time::Duration;

use super::apply::{Applier, check_untouched};
use super::commit_error::{AtPath, CommitError};
use super::plan::Plan;
use super::rollback::Rollback;
use crate::disk::{Barrier, Reversed};
use crate::error::{Error, WithPath};
use crate::journal::{Keep, Record, Replaced, Rewrite, STATE, Slot, Step, damaged};
use crate::workspace::Workspace;

/// How often a commit is tried while something like `git clean` is deleting the journal, and the
/// pause between.
const ATTEMPTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(10);

/// A write that was applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The number to undo it by, if the history has kept it.
    pub number: Option<u64>,
    /// As in its entry in the history.
    pub id: u64,
    /// The history did not keep it because of its size.
    pub is_too_large: bool,
}

impl Workspace {
    pub(super) fn commit(&self, tool: &str, plan: &mut Plan<'_>) -> Result<Change, CommitError> {
        self.journal().prepare()?;
        self.lock_for(plan)?;
        check_untouched(&self.disk, &plan.actions)?;
        let record = plan.record(tool)?;
        self.check_cancelled()?;

        let _span = tracing::info_span!("write", steps = plan.actions.len()).entered();
        let slot = Slot::begin(self.journal(), &record).in_journal()?;
        let mut run = Applier::new(self, &plan.actions, &record, slot, plan.renews_times);
        let applied = run.apply(&mut plan.locks);
        let Applier {
            mut slot,
            progress,
            in_place,
            ..
        } = run;
        let committed = applied.and_then(|unsynced| {
            Ok(self
                .settle(plan, &record, &mut slot, unsynced)
                .writing(STATE)?)
        });
        match committed {
            Ok(number) => {
                slot.drop_working_files(&in_place);
                let is_too_large =
                    plan.keep == Keep::History && record.keep == Keep::Number && record.limit > 0;
                Ok(Change {
                    number,
                    is_too_large,
                    id: record.id,
                })
            }
            Err(failure) => {
                let replaced = |index: usize| {
                    let action = &plan.actions[index];
                    let is_delta =
                        matches!(action.step, Step::Replace(Rewrite { delta: Some(_), .. }));
                    Replaced::decode(action.payload.clone(), is_delta).ok_or_else(damaged)
                };
                let rollback = Rollback::by_writer(
                    self,
                    &record,
                    &replaced,
                    progress,
                    plan.locks.file_locks(),
                );
                let conflicts = rollback
                    .run(&mut slot)
                    .map_err(|cause| Error::Unrecovered(cause.to_string()))?;
                let kept = slot.path();
                let message = match conflicts.first() {
                    None => return Err(failure),
                    Some((path, Reversed::Lost)) => format!(
                        "the write was rolled back, except that {path} is gone, since another program deleted it meanwhile"
                    ),
                    Some((path, _)) => format!(
                        "another program changed {path} during the write, so read it again; the version that was \
                         displaced is kept in {kept}, and nothing else was changed"
                    ),
                };
                Err(Error::Changed(message).into())
            }
        }
    }

    fn lock_for(&self, plan: &mut Plan<'_>) -> Result<(), CommitError> {
        let mut seen = HashSet::new();
        let origins = plan
            .actions
            .iter()
            .filter_map(|action| action.origin.as_ref());
        let distinct = origins.filter(|origin| seen.insert(origin.metadata.id));
        let paths: Vec<_> = distinct.map(|origin| &origin.path.path).collect();
        let new_files = plan
            .actions
            .iter()
            .filter(|action| matches!(action.step, Step::Create { .. }));
        plan.locks.take_files(self, &paths, new_files.count())?;
        let all: Vec<_> = plan
            .actions
            .iter()
            .flat_map(|action| action.step.paths())
            .collect();
        Ok(self.check_outer_journals(&all)?)
    }

    /// Commits a change whose steps are all taken. It stands even if the journal has vanished
    /// meanwhile.
    fn settle<'a>(
        &'a self,
        plan: &Plan<'_>,
        record: &Record,
        slot: &mut Slot<'a>,
        mut unsynced: Barrier,
    ) -> io::Result<Option<u64>> {
        let journal = self.journal();
        let mut outcome = journal.commit(slot, record, &plan.undone, &mut unsynced);
        for _ in 0..ATTEMPTS {
            if !outcome
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::NotFound)
            {
                break;
            }
            std::thread::sleep(PAUSE);
            let _ = journal.prepare();
            outcome = journal
                .recreate_folder(slot)
                .and_then(|()| journal.commit(slot, record, &plan.undone, &mut unsynced));
        }
        outcome
    }
}
