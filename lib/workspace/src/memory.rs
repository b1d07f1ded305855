//! Admitting calls by the memory that they will need.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::cancellation::Cancellation;
use crate::error::Error;
use crate::quota::{Quota, Share};

static ALL_CALLS: Quota = Quota::new(1 << 30);
/// A call that needs no more than this is not counted, so large calls hold up no small one.
const FREE_BYTES: u64 = 1 << 20;

/// What one call has reserved. It is given back when the call ends.
#[derive(Debug)]
pub(crate) struct Memory {
    share: Share<'static>,
    needed: AtomicU64,
    holds_locks: AtomicBool,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            share: ALL_CALLS.share(),
            needed: AtomicU64::new(0),
            holds_locks: AtomicBool::new(false),
        }
    }
}

impl Memory {
    pub(crate) fn reserve(&self, bytes: u64, cancellation: &Cancellation) -> Result<(), Error> {
        // All calls share the threads of parallel passes, so none may wait there. Each holds one
        // file at a time.
        if rayon::current_thread_index().is_some() {
            return Ok(());
        }
        let needed = self.needed.fetch_add(bytes, Ordering::Relaxed) + bytes;
        if needed <= FREE_BYTES {
            Ok(())
        } else if self.holds_locks.load(Ordering::Relaxed) {
            self.share.force_to(needed);
            Ok(())
        } else {
            self.share.raise_to(needed, cancellation)
        }
    }

    /// Starts another plan, which can use the memory of the one before.
    pub(crate) fn restart(&self) {
        self.needed.store(0, Ordering::Relaxed);
    }

    /// From here on the call never waits for memory, since those who have it may be waiting for its
    /// locks.
    pub(crate) fn note_locks(&self) {
        self.holds_locks.store(true, Ordering::Relaxed);
    }
}
