//! What a connection has written, which decides what its bare `undo` means.

use std::collections::BTreeSet;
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
    /// The changes that it has not undone.
    changes: BTreeSet<u64>,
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

/// What a bare `undo` is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BareUndo {
    /// The connection has not written.
    LatestOfAll,
    Own(u64),
    /// The latest write by a client without a session. If another has followed, either may be meant.
    Shared(u64),
    /// The caller may believe that its latest call made a change, so the one before it must be named.
    Unclear {
        latest_call: Outcome,
        earlier: Option<u64>,
    },
    NoneLeft,
}

/// A writing call. Unless it is finished, it has failed.
pub(crate) struct Write<'a> {
    own_writes: &'a OwnWrites,
    outcome: Outcome,
}

impl OwnWrites {
    pub(crate) fn shared() -> Self {
        Self { is_shared: true, ..Self::default() }
    }

    pub(crate) fn begin(&self) -> Write<'_> {
        Write { own_writes: self, outcome: Outcome::Failed }
    }

    pub(crate) fn bare_undo(&self) -> BareUndo {
        let state = self.state();
        match (state.latest_call, state.changes.last().copied()) {
            (None, _) => BareUndo::LatestOfAll,
            (Some(Outcome::Kept), None) => BareUndo::NoneLeft,
            (Some(Outcome::Kept), Some(number)) if self.is_shared => BareUndo::Shared(number),
            (Some(Outcome::Kept), Some(number)) => BareUndo::Own(number),
            (Some(latest_call), earlier) => BareUndo::Unclear { latest_call, earlier },
        }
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
            Some(Change { number, .. }) => {
                let changes = &mut self.own_writes.state().changes;
                // Numbers only rise, unless the history was deleted. Then the old ones name other changes.
                if !self.own_writes.is_shared {
                    changes.split_off(&number);
                }
                changes.insert(number);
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
