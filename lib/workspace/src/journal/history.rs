//! Committing a change, and what is known of the gaps in the history.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering;

use super::handle::Journal;
use super::layout::{LEDGER, TRASH, UNDONE, entry, state};
use super::ledger::Ledger;
use super::record::{Keep, Record};
use super::slot::Slot;
use super::usage::Usage;
use crate::disk::Barrier;

/// The latest changes that the history lacks although they were not undone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gaps {
    pub(crate) unkept: u64,
    pub(crate) dropped: u64,
    /// The number of the latest write.
    pub(crate) latest: u64,
}

impl Journal<'_> {
    /// Commits a pending change, and syncs that together with what is in `barrier`. Gives its
    /// number if it joins the history. The changes that it has `undone` count no longer.
    pub(crate) fn commit(
        self,
        slot: &mut Slot<'_>,
        record: &Record,
        undone: &[Usage],
        barrier: &mut Barrier,
    ) -> io::Result<Option<u64>> {
        if record.keep == Keep::Nothing {
            barrier.wait()?;
            return slot.discard().map(|()| None);
        }
        let (file, before) = self.lock_ledger()?;
        let mut ledger = before;
        let number = before.latest + 1;
        undone.iter().for_each(|usage| ledger.release(*usage));
        let place = match record.keep {
            Keep::Undo(_) if slot.is_whole() => {
                ledger.add(Usage::of(record));
                // Its name must sort last, even if a lost ledger has made the numbers go back.
                let latest = self
                    .undos()?
                    .pop()
                    .map(|((after, count), _)| (after, count.saturating_add(1)));
                let (after, count) = latest.unwrap_or_default().max((before.latest, 0));
                barrier.add(&file)?;
                state(UNDONE).join(format!("{after}-{count}"))
            }
            Keep::History if slot.is_whole() => {
                ledger.latest = number;
                ledger.add(Usage::of(record));
                entry(number)
            }
            _ => {
                ledger.latest = number;
                ledger.unkept = number;
                barrier.add(&file)?;
                state(TRASH).join(slot.path().name())
            }
        };
        let is_numbered = place == entry(number);
        // The ledger goes first. If the rename is lost it only overstates, and recovery counts
        // again.
        ledger.store(&file)?;
        let from = slot
            .move_to(place)
            .inspect_err(|_| drop(before.store(&file)))?;
        self.highest_number
            .fetch_max(ledger.latest, Ordering::Relaxed);
        drop(file);
        slot.sync_move(from, barrier)
            .inspect_err(|_| drop(self.recount()))?;
        if ledger.removals.bytes.max(ledger.others.bytes) > record.limit
            && let Err(error) = self.prune(record.limit, slot.path())
        {
            tracing::warn!(%error, "cannot cut the history to its size");
        }
        Ok(is_numbered.then_some(number))
    }

    pub(crate) fn gaps(self) -> io::Result<Gaps> {
        let Ledger {
            unkept,
            dropped,
            latest,
            ..
        } = self.read_ledger()?;
        Ok(Gaps {
            unkept,
            dropped,
            latest,
        })
    }

    /// The ledger as it is, for a caller that may not be able to write.
    pub(super) fn read_ledger(self) -> io::Result<Ledger> {
        let file = match self.disk.open(&state(LEDGER)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Ledger::default()),
            opened => opened?.0,
        };
        // Its hash shows if it was being written just then.
        Ledger::load(&file)
            .or_else(|| Ledger::load(&file))
            .map_or_else(|| self.count(Ledger::default()), Ok)
    }
}
