//! Sharing out what a process has only so much of. A call that finds too little left waits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::cancellation::Cancellation;
use crate::error::Error;

/// How often a call that waits looks whether it is still wanted.
const POLL: Duration = Duration::from_millis(50);

/// Memory, or file descriptors.
#[derive(Debug)]
pub(crate) struct Quota {
    capacity: u64,
    /// What each call holds, in the order of their arrival. One that waits to be admitted holds
    /// nothing.
    held: Mutex<BTreeMap<u64, u64>>,
    freed: Condvar,
    arrivals: AtomicU64,
}

/// One call's part of a [`Quota`], until it is dropped.
#[derive(Debug)]
pub(crate) struct Share<'a> {
    quota: &'a Quota,
    arrival: u64,
}

impl Quota {
    pub(crate) const fn new(capacity: u64) -> Self {
        Self {
            capacity,
            held: Mutex::new(BTreeMap::new()),
            freed: Condvar::new(),
            arrivals: AtomicU64::new(0),
        }
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.capacity
    }

    /// An empty share.
    pub(crate) fn share(&self) -> Share<'_> {
        Share {
            quota: self,
            arrival: self.arrivals.fetch_add(1, Ordering::Relaxed),
        }
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<u64, u64>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share<'_> {
    /// Waits until the share can be `amount`. Calls are admitted in their order. Of those that
    /// grow, the oldest never waits, or they could all wait for each other.
    pub(crate) fn raise_to(&self, amount: u64, cancellation: &Cancellation) -> Result<(), Error> {
        let amount = amount.min(self.quota.capacity);
        let mut held = self.quota.held();
        loop {
            let own = *held.entry(self.arrival).or_default();
            let fits = held.values().sum::<u64>() - own + amount <= self.quota.capacity;
            let mut earlier = held.range(..self.arrival).map(|(_, amount)| *amount);
            let is_granted = if own == 0 {
                fits && earlier.all(|amount| amount > 0)
            } else {
                fits || amount <= own || earlier.all(|amount| amount == 0)
            };
            if is_granted {
                held.insert(self.arrival, amount.max(own));
                self.quota.freed.notify_all();
                return Ok(());
            }
            cancellation.check()?;
            held = self
                .quota
                .freed
                .wait_timeout(held, POLL)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    /// Takes `amount` at once, for a call that others may be waiting for.
    pub(crate) fn force_to(&self, amount: u64) {
        let mut held = self.quota.held();
        let own = held.entry(self.arrival).or_default();
        *own = amount.min(self.quota.capacity).max(*own);
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.quota.held().remove(&self.arrival).is_some() {
            self.quota.freed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a call that is cancelled already, a share is granted at once or not at all.
    fn is_granted(share: &Share<'_>, amount: u64) -> bool {
        let cancellation = Cancellation::default();
        cancellation.cancel();
        share.raise_to(amount, &cancellation).is_ok()
    }

    #[test]
    fn a_call_waits_for_room_and_later_ones_wait_behind_it() {
        let quota = Quota::new(10);
        let [first, large, small] = [(); 3].map(|()| quota.share());
        assert!(is_granted(&first, 6));
        assert!(!is_granted(&large, 99));
        assert!(!is_granted(&small, 1));
        drop(first);
        assert!(is_granted(&large, 99));
    }

    #[test]
    fn of_two_that_outgrow_the_quota_the_older_goes_on() {
        let quota = Quota::new(10);
        let [older, younger] = [(); 2].map(|()| quota.share());
        assert!(is_granted(&older, 5) && is_granted(&younger, 5));
        assert!(!is_granted(&younger, 8));
        assert!(is_granted(&older, 8));
    }
}
