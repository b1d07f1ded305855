//! Keeping long work from holding up the short calls beside it.

use std::cell::Cell;
use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
use rustix::time::{ClockId, DynamicClockId, clock_gettime_dynamic};

use crate::branch::is_linux;

/// Much less than a time slice, and much more than a system call takes.
const EVERY: Duration = Duration::from_micros(100);

thread_local! {
    static LAST: Cell<Instant> = Cell::new(Instant::now());
}

/// Hands the core to a waiting thread if this one's time slice is over. Work that keeps a core busy
/// calls it often.
///
/// Left alone, Linux notices the end of a slice only at its next tick, which can be 4 ms away.
/// Asking for the thread's processor time makes it look at once. `sched_yield` is no substitute: it
/// also gives away the rest of a slice, so that a search beside a build takes four times as long.
pub fn allow_preemption() {
    if !is_linux() || LAST.get().elapsed() < EVERY {
        return;
    }
    #[cfg(target_os = "linux")]
    let _ = clock_gettime_dynamic(DynamicClockId::Known(ClockId::ThreadCPUTime));
    LAST.set(Instant::now());
}
