use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::cancellation::Cancellation;
use crate::error::Error;

/// The longest wait for a lock.
const TIMEOUT: Duration = Duration::from_secs(20);
const PAUSES: RangeInclusive<Duration> = Duration::from_micros(100)..=Duration::from_millis(4);

/// A bounded wait. Locks are polled, since a blocked `flock` can be neither timed out nor
/// cancelled.
pub(crate) struct LockTimeout<'a> {
    cancellation: Option<&'a Cancellation>,
    deadline: Instant,
    pause: Duration,
}

impl<'a> LockTimeout<'a> {
    pub(crate) fn new(cancellation: &'a Cancellation) -> Self {
        Self {
            cancellation: Some(cancellation),
            ..Self::uninterruptible()
        }
    }

    /// For a write that has begun, and so must end or be rolled back.
    pub(crate) fn uninterruptible() -> Self {
        Self {
            cancellation: None,
            deadline: Instant::now() + TIMEOUT,
            pause: *PAUSES.start(),
        }
    }

    /// Pauses before the next attempt, a little longer each time.
    pub(crate) fn wait(&mut self, obstacle: impl ToString) -> Result<(), Error> {
        self.check(obstacle)?;
        std::thread::sleep(self.pause);
        self.pause = (self.pause * 2).min(*PAUSES.end());
        Ok(())
    }

    pub(crate) fn check(&self, obstacle: impl ToString) -> Result<(), Error> {
        self.cancellation.map_or(Ok(()), Cancellation::check)?;
        if Instant::now() < self.deadline {
            Ok(())
        } else {
            Err(Error::Busy(obstacle.to_string()))
        }
    }
}
