//! A transaction from its first plan to its commit.

use super::commit::Change;
use super::locks::Locks;
use super::mode::Mode;
use super::plan::Plan;
use super::stale::CommitError;
use super::transaction::Transaction;
use crate::error::Error;
use crate::journal::Journal;
use crate::lock_timeout::LockTimeout;
use crate::workspace::Workspace;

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
        self.run(Some(tool), mode, planner)
    }

    /// Without a `tool`, the change stays out of the history.
    pub(super) fn run<T, E: From<Error>>(
        &self,
        tool: Option<&'static str>,
        mode: Mode,
        mut planner: impl FnMut(&mut Transaction<'_>) -> Result<T, E>,
    ) -> Result<(T, Option<Change>), E> {
        let timeout = LockTimeout::new(&self.cancellation);
        let mut locks = Locks::default();
        loop {
            let mut transaction = Transaction::new(Plan::new(self, mode, locks));
            let value = planner(&mut transaction)?;
            let mut plan = transaction.into_plan()?;
            if mode == Mode::DryRun || plan.actions.is_empty() {
                return Ok((value, None));
            }
            let outcome = match self.commit(tool, &mut plan) {
                Ok(change) => Ok((value, Some(change))),
                Err(CommitError::Failed(error)) => Err(error.into()),
                Err(CommitError::Stale(path)) => {
                    timeout.check(path)?;
                    locks = plan.locks.relaxed();
                    continue;
                }
            };
            // Deleting can take long, and needs no lock.
            drop(plan);
            Journal::new(&self.disk).empty_trash();
            return outcome;
        }
    }
}
