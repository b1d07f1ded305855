use std::sync::{Arc, Mutex};

use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::order::Turn;
use crate::tool::Declared;

/// What a call gets on arrival, before rmcp hands it to a task of its own.
pub(super) struct Ticket {
    pub(super) tool: &'static Declared,
    pub(super) turn: Turn,
    pub(super) _window: OwnedSemaphorePermit,
    /// The input has ended, and commands and fetches have had their time.
    pub(super) overdue: CancellationToken,
    pub(super) _running: TaskTrackerToken,
}

/// Request extensions must be `Clone`, so the one ticket is taken out of this.
#[derive(Clone)]
pub(super) struct TicketSlot(Arc<Mutex<Option<Ticket>>>);

impl TicketSlot {
    pub(super) fn new(ticket: Ticket) -> Self {
        Self(Arc::new(Mutex::new(Some(ticket))))
    }

    pub(super) fn take(&self) -> Option<Ticket> {
        self.0.lock().ok()?.take()
    }
}
