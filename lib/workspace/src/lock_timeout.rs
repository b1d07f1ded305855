//! Bounded waits. Locks are polled, since a blocked `flock` can be neither timed out nor cancelled.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::cancellation::Cancellation;
use crate::disk::Lock;
use crate::error::Error;

/// How long a call waits in all. One that only reads can do without the locked files.
const READING: Duration = Duration::from_secs(5);
const WRITING: Duration = Duration::from_secs(19);
const PAUSES: RangeInclusive<Duration> = Duration::from_micros(100)..=Duration::from_millis(4);
/// In a crowd the pauses grow longer, until the attempts of all are this far apart. Otherwise they
/// would leave no processor time to the holder of the lock.
const GAP_IN_A_CROWD: Duration = Duration::from_millis(1);

/// How many of this process's threads are pausing.
static PAUSING: AtomicU32 = AtomicU32::new(0);

/// The time that one call has spent waiting for locks, however many there were.
#[derive(Debug, Default)]
pub(crate) struct WaitedTime(Mutex<Tally>);

#[derive(Debug, Default)]
struct Tally {
    total: Duration,
    /// The end of the latest pause. Threads that pause at the same time count once.
    until: Option<Instant>,
    is_writing: bool,
}

/// One wait.
pub(crate) struct LockTimeout<'a> {
    waited: &'a WaitedTime,
    cancellation: Option<&'a Cancellation>,
    pause: Duration,
}

impl WaitedTime {
    /// Allows the longer wait of a write.
    pub(crate) fn begin_write(&self) {
        self.tally().is_writing = true;
    }

    pub(crate) fn is_writing(&self) -> bool {
        self.tally().is_writing
    }

    fn add(&self, start: Instant) {
        let now = Instant::now();
        let mut tally = self.tally();
        let start = tally.until.map_or(start, |until| until.max(start));
        tally.total += now.saturating_duration_since(start);
        tally.until = Some(now.max(start));
    }

    fn is_up(&self) -> bool {
        let tally = self.tally();
        tally.total >= if tally.is_writing { WRITING } else { READING }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> LockTimeout<'a> {
    pub(crate) fn new(waited: &'a WaitedTime, cancellation: &'a Cancellation) -> Self {
        Self {
            cancellation: Some(cancellation),
            ..Self::uninterruptible(waited)
        }
    }

    /// For a write that has begun, and so must end or be rolled back.
    pub(crate) fn uninterruptible(waited: &'a WaitedTime) -> Self {
        Self {
            waited,
            cancellation: None,
            pause: *PAUSES.start(),
        }
    }

    /// Pauses before the next attempt, a little longer each time.
    pub(crate) fn wait(&mut self, obstacle: impl ToString) -> Result<(), Error> {
        let start = Instant::now();
        self.cancellation.map_or(Ok(()), Cancellation::check)?;
        if self.waited.is_up() {
            return Err(Error::Locked(obstacle.to_string()));
        }
        PAUSING.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(self.pause);
        let crowd = PAUSING.fetch_sub(1, Ordering::Relaxed);
        self.waited.add(start);
        let longest = (GAP_IN_A_CROWD * crowd).max(*PAUSES.end());
        self.pause = (self.pause * 2).min(longest);
        Ok(())
    }

    /// Waits for an exclusive lock.
    pub(crate) fn lock(mut self, mut file: File) -> io::Result<Lock> {
        loop {
            file = match Lock::exclusive_or_back(file)? {
                Ok(lock) => return Ok(lock),
                Err(file) => file,
            };
            if self.wait("").is_err() {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "another program keeps it locked",
                ));
            }
        }
    }
}
