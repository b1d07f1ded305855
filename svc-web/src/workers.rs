//! Runs parsers off the async threads, a bounded number at once and for a bounded time.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::timeout;
use tracing::Span;

use crate::error::Error;

const WORK: Duration = Duration::from_secs(5);
const QUEUE: Duration = Duration::from_secs(10);
pub(crate) const HEAVY_BYTES: usize = 512 << 10;
const HEAVY_JOBS: usize = 2;
const LIGHT_JOBS: usize = 8;

/// Large inputs queue apart from small ones, so they cannot keep those waiting.
pub(crate) struct Workers {
    light: Arc<Semaphore>,
    heavy: Arc<Semaphore>,
}

/// Tells a job when to stop.
pub(crate) struct Deadline {
    /// None if the job's whole process is ended instead.
    caller: Option<Weak<()>>,
}

impl Deadline {
    pub(crate) const NONE: Self = Self { caller: None };

    /// Fails once nobody waits for the job: its time is up, or the call was cancelled. It is also
    /// where a conversion lets other calls have the core.
    pub(crate) fn check(&self) -> Result<(), Error> {
        devkit_platform::allow_preemption();
        if self.has_passed() {
            Err(Error::TooSlow)
        } else {
            Ok(())
        }
    }

    pub(crate) fn has_passed(&self) -> bool {
        let caller = self.caller.as_ref();
        caller.is_some_and(|caller| caller.strong_count() == 0)
    }
}

impl Workers {
    pub(crate) fn new() -> Self {
        Self {
            light: Arc::new(Semaphore::new(LIGHT_JOBS)),
            heavy: Arc::new(Semaphore::new(HEAVY_JOBS)),
        }
    }

    /// Runs a job on an input of that many `bytes`, within `span`.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        span: Span,
        bytes: usize,
        job: impl FnOnce(&Deadline) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let lane = Arc::clone(if bytes > HEAVY_BYTES {
            &self.heavy
        } else {
            &self.light
        });
        let Ok(Ok(place)) = timeout(QUEUE, lane.acquire_owned()).await else {
            return Err(Error::Busy);
        };
        let running = until_dropped(span, move |deadline| {
            // An abandoned job keeps its place until it has really stopped.
            let _place = place;
            job(deadline)
        });
        timeout(WORK, running).await.or(Err(Error::TooSlow))?
    }
}

/// Runs a job that has bounds of its own. Its deadline passes when this future is dropped.
pub(crate) async fn until_dropped<T: Send + 'static>(
    span: Span,
    job: impl FnOnce(&Deadline) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let waiting = Arc::new(());
    let deadline = Deadline {
        caller: Some(Arc::downgrade(&waiting)),
    };
    let running = tokio::task::spawn_blocking(move || span.in_scope(|| job(&deadline)));
    running.await.or(Err(Error::Converter))?
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn heavy_jobs_leave_room_for_light_ones_and_stop_when_cancelled() {
        let workers = Arc::new(Workers::new());
        let (events, mut seen) = mpsc::unbounded_channel();
        let mut calls = tokio::task::JoinSet::new();
        for _ in 0..HEAVY_JOBS + LIGHT_JOBS {
            let workers = Arc::clone(&workers);
            let events = events.clone();
            let job = move |deadline: &Deadline| {
                events.send("started").unwrap();
                while deadline.check().is_ok() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                events.send("stopped").or(Err(Error::Converter))
            };
            calls.spawn(async move { workers.run(Span::none(), HEAVY_BYTES + 1, job).await });
        }
        drop(events);
        assert_eq!(
            [seen.recv().await, seen.recv().await],
            [Some("started"); HEAVY_JOBS]
        );

        assert_eq!(workers.run(Span::none(), 1, |_| Ok(7)).await, Ok(7));
        assert!(seen.is_empty());

        calls.abort_all();
        assert_eq!(
            [seen.recv().await, seen.recv().await],
            [Some("stopped"); HEAVY_JOBS]
        );
    }
}
