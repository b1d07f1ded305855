//! What a connection has written, which decides what its bare `undo` means.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use devkit_proto::service::v1::Change;

/// A bare `undo` walks back this far.
const MAX_REMEMBERED: usize = 10_000;

/// The writes of one connection.
#[derive(Default)]
pub(crate) struct OwnWrites {
    state: Mutex<State>,
    /// It stands for all clients that have no session, since they cannot be told apart.
    is_shared: bool,
}

#[derive(Default)]
struct State {
    /// The numbers and IDs of the changes that it has not undone.
    changes: BTreeMap<u64, u64>,
    latest_call: Option<Outcome>,
}

/// How a writing call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Kept,
    NotKept,
    ChangedNothing,
    Failed,
}

/// A writing call. Unless it is finished, it has failed.
pub(crate) struct Write<'a> {
    own_writes: &'a OwnWrites,
    outcome: Outcome,
}

impl OwnWrites {
    pub(crate) fn shared() -> Self {
        Self {
            is_shared: true,
            ..Self::default()
        }
    }

    pub(crate) fn begin(&self) -> Write<'_> {
        Write {
            own_writes: self,
            outcome: Outcome::Failed,
        }
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// How the latest writing call ended, if there has been one.
    pub(crate) fn latest_call(&self) -> Option<Outcome> {
        self.state().latest_call
    }

    /// The number and the ID of the latest change that it has not undone.
    pub(crate) fn latest_change(&self) -> Option<(u64, u64)> {
        self.state()
            .changes
            .last_key_value()
            .map(|(number, id)| (*number, *id))
    }

    /// Takes a change that was redone for its own latest write.
    pub(crate) fn remember(&self, number: u64, id: u64) {
        let mut state = self.state();
        state.changes.insert(number, id);
        state.latest_call = Some(Outcome::Kept);
    }

    pub(crate) fn forget(&self, number: u64) {
        self.state().changes.remove(&number);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write<'_> {
    pub(crate) fn finish(mut self, change: Option<Change>) {
        self.outcome = match change {
            None => Outcome::ChangedNothing,
            Some(Change { number: 0, .. }) => Outcome::NotKept,
            Some(Change { number, id, .. }) => {
                let changes = &mut self.own_writes.state().changes;
                // Numbers only rise, unless the history was deleted. Calls without a session may
                // end in any order.
                if !self.own_writes.is_shared {
                    changes.split_off(&number);
                }
                changes.insert(number, id);
                if changes.len() > MAX_REMEMBERED {
                    changes.pop_first();
                }
                Outcome::Kept
            }
        };
    }
}

impl Drop for Write<'_> {
    fn drop(&mut self) {
        self.own_writes.state().latest_call = Some(self.outcome);
    }
}
