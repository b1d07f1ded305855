//! A transaction from its first plan to its commit.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::commit::Change;
use super::commit_error::CommitError;
use super::locks::Locks;
use super::mode::Mode;
use super::plan::Plan;
use super::transaction::Transaction;
use crate::error::Error;
use crate::journal::{BLOCK_BYTES, Keep, STATE, is_in_journal};
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// For how long a change is planned again while another program keeps changing its files, and the
/// pause between.
const RETRY_TIME: Duration = Duration::from_millis(1500);
const RETRY_PAUSE: Duration = Duration::from_millis(30);
/// How often history is dropped for one change, since what it needs is only an estimate.
const MAX_PRUNINGS: usize = 8;

impl Workspace {
    /// Makes all the changes that `planner` stages or none, durably, and enters them in the history
    /// under the name of a `tool`. Gives no [`Change`] if nothing was written.
    ///
    /// `planner` runs again whenever a file that it changes has gone stale, so it must resolve and
    /// read its paths itself and have no other effect.
    pub fn transact<T, E: From<Error>>(
        &self,
        tool: &'static str,
        mode: Mode,
        planner: impl FnMut(&mut Transaction<'_>) -> Result<T, E>,
    ) -> Result<(T, Option<Change>), E> {
        self.check_writable()?;
        self.run(tool, mode, planner)
    }

    /// [`Workspace::transact`], even in read-only mode.
    pub(super) fn run<T, E: From<Error>>(
        &self,
        tool: &'static str,
        mode: Mode,
        mut planner: impl FnMut(&mut Transaction<'_>) -> Result<T, E>,
    ) -> Result<(T, Option<Change>), E> {
        self.waited.begin_write();
        let mut locks = Locks::default();
        let mut retries = Retries::default();
        let mut prunings = 0;
        loop {
            self.memory.restart();
            let mut transaction = Transaction::new(Plan::new(self, mode, locks));
            let value = planner(&mut transaction)?;
            let mut plan = transaction.into_plan()?;
            self.check_whole()?;
            plan.check_granted()?;
            let outcome = match mode {
                _ if plan.actions.is_empty() => return Ok((value, None)),
                Mode::DryRun => plan.record(tool).map(|_| None),
                Mode::Apply => self.commit(tool, &mut plan).map(Some),
            };
            locks = match outcome {
                Ok(None) => return Ok((value, None)),
                Ok(Some(change)) => return Ok((value, Some(self.finish(plan, change)?))),
                Err(CommitError::Stale(path)) => {
                    self.check_cancelled()?;
                    let is_undisturbed = plan.locks.is_unbroken() || mode == Mode::DryRun;
                    retries.next_locks(plan, &path, is_undisturbed)?
                }
                Err(CommitError::Failed(error))
                    if prunings < MAX_PRUNINGS && self.make_room(&plan, &error) =>
                {
                    prunings += 1;
                    plan.locks.relaxed()
                }
                Err(CommitError::Failed(error)) => {
                    drop(plan);
                    if mode == Mode::Apply {
                        self.journal().empty_trash();
                    }
                    return Err(error.into());
                }
            };
        }
    }

    /// Deletes what a change has put in the trash. That can take long, and needs no lock.
    fn finish(&self, plan: Plan<'_>, change: Change) -> Result<Change, Error> {
        let is_permanent = plan.is_rm && plan.keep == Keep::Number;
        drop(plan);
        let own_name = format!("{:016x}", change.id);
        let mut failures = self.journal().empty_trash().into_iter();
        match failures
            .find(|(path, _)| is_permanent && path.name().to_string_lossy().starts_with(&own_name))
        {
            Some((path, cause)) => Err(Error::Refused(format!(
                "it was taken out of the tree, but not all of it could be deleted ({cause}); the rest is in {path}, \
                 where the user has to delete it"
            ))),
            None => Ok(change),
        }
    }

    /// Drops old history if a plan has failed for lack of space, and if that can help. Says whether
    /// it did.
    fn make_room(&self, plan: &Plan<'_>, error: &Error) -> bool {
        let failed = match error {
            Error::Write { path, source } if source.kind() == ErrorKind::StorageFull => path,
            _ => return false,
        };
        let journal = self.journal();
        journal.empty_trash();
        let state = RelPath::root().join(STATE);
        let paths = || plan.actions.iter().flat_map(|action| action.step.paths());
        let is_apart = |path: &RelPath| {
            !self
                .disk
                .is_same_mount(path, &state.join("entry"))
                .unwrap_or(true)
        };
        if paths().any(|path| path.to_string() == *failed && is_apart(path)) {
            return false;
        }
        // The least that it can be, since file systems differ in what they add.
        let needed = plan.journal_bytes() - BLOCK_BYTES + plan.new_bytes;
        let lacking = needed.saturating_sub(self.disk.free_bytes(&state).unwrap_or(0));
        let used: Vec<_> = paths().filter(|path| is_in_journal(path)).collect();
        let is_used = |folder: &RelPath| used.iter().any(|path| path.below(folder).is_some());
        let has_dropped = journal.make_room(lacking.max(1), is_used).unwrap_or(false);
        journal.empty_trash();
        has_dropped
    }
}

/// The attempts of one change that have found a file changed.
#[derive(Default)]
struct Retries {
    /// The first that was made with Devkit's other writers kept out, so that another program must
    /// have been at work.
    met_outsider: Option<Instant>,
}

impl Retries {
    /// The locks to plan again with, unless it is time to give up.
    fn next_locks(
        &mut self,
        plan: Plan<'_>,
        stale: &RelPath,
        was_undisturbed: bool,
    ) -> Result<Locks, Error> {
        if !was_undisturbed && plan.locks.is_held() {
            return Ok(plan.locks.relaxed());
        }
        if self.met_outsider.get_or_insert_with(Instant::now).elapsed() > RETRY_TIME {
            return Err(Error::KeptChanging(stale.to_string()));
        }
        // Locks do not stop that program, and would only hold up other writers.
        drop(plan);
        std::thread::sleep(RETRY_PAUSE);
        Ok(Locks::default())
    }
}
