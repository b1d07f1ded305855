//! Running work that blocks, without holding up the messages.
//!
//! Most calls are over in less time than it takes to wake another thread and to be woken by it. So
//! in a program with one async thread, that thread does a job itself while there is no other job.
//! If it has not come back after a moment, a standby thread runs the async tasks until it has.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::sync::{oneshot, watch};
use tokio::task::{JoinHandle, spawn_blocking};
use tonic::Status;

use crate::layers::panic;

/// The standby thread looks this often, so the async tasks stand still for up to about twice that.
const LOOK_EVERY: Duration = Duration::from_millis(1);

/// As much as a main thread has, so that how deep a job may recurse does not depend on where it runs.
pub(crate) const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// The jobs that have not ended, on whichever thread.
static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Where this thread takes its next job, if it is in [`run_until`] and has none.
    static NEXT_JOB: Cell<Option<oneshot::Sender<Job>>> = const { Cell::new(None) };
}

/// Does some `work` that may block for any time. It goes on if the future is dropped, and the
/// program may not be able to end before it. The error stands for a panic.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Status> {
    let (sender, outcome) = oneshot::channel();
    let is_alone = UNFINISHED.fetch_add(1, Ordering::Relaxed) == 0;
    let job: Job = Box::new(move || {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        UNFINISHED.fetch_sub(1, Ordering::Relaxed);
        if let Ok(outcome) = outcome {
            let _ = sender.send(outcome);
        }
    });
    let this_thread = if is_alone { NEXT_JOB.take() } else { None };
    let sent = match this_thread {
        Some(this_thread) => this_thread.send(job),
        None => Err(job),
    };
    if let Err(job) = sent {
        // Not `block_in_place`: the connections would wander over all threads, and the allocator
        // keeps memory for each. With 250 clients that takes five times as much.
        spawn_blocking(job);
    }
    outcome.await.map_err(|_| panic::status())
}

/// Runs the tasks of a single-threaded `runtime`, and jobs between them, until the `main` one ends.
pub(crate) fn run_until<T>(runtime: &Runtime, mut main: JoinHandle<T>) -> T {
    let _context = runtime.enter();
    thread::scope(|scope| {
        // The standby thread ends when this is dropped.
        let is_in_job = watch::Sender::new(false);
        loop {
            let (sender, next_job) = oneshot::channel();
            NEXT_JOB.set(Some(sender));
            let next = runtime.block_on(async {
                tokio::select! {
                    biased;
                    Ok(job) = next_job => Next::Job(job),
                    outcome = &mut main => Next::End(outcome),
                }
            });
            let job = match next {
                Next::Job(job) => job,
                Next::End(Ok(outcome)) => return outcome,
                // Nothing cancels it.
                Next::End(Err(error)) => resume_unwind(error.into_panic()),
            };
            // It is started only now, so that it adds nothing to the program's start.
            if is_in_job.is_closed() {
                let watched = is_in_job.subscribe();
                let started = thread::Builder::new()
                    .name("standby".to_owned())
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || stand_by(runtime, watched));
                if let Err(error) = started {
                    tracing::warn!(%error, "cannot start a thread, so all waits for this call");
                }
            }
            is_in_job.send_replace(true);
            job();
            is_in_job.send_replace(false);
        }
    })
}

enum Next<T> {
    Job(Job),
    End(T),
}

/// Runs the tasks whenever the other thread stays in one job from one look to the next. While jobs
/// keep coming it needs no waking, and without them it sleeps.
fn stand_by(runtime: &Runtime, mut is_in_job: watch::Receiver<bool>) {
    // A handle waits without running any task.
    while runtime.handle().block_on(is_in_job.changed()).is_ok() {
        thread::sleep(LOOK_EVERY);
        if is_in_job.has_changed().is_ok_and(|changed| !changed) && *is_in_job.borrow() {
            let _ = runtime.block_on(is_in_job.wait_for(|&is_in_job| !is_in_job));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Mutex, PoisonError, mpsc};

    use tokio::runtime::Builder;

    use super::*;

    /// Runs a program as the only one, since the count of jobs is the process's.
    fn run<T: Send + 'static>(program: impl Future<Output = T> + Send + 'static) -> T {
        static ONLY: Mutex<()> = Mutex::new(());
        let _only = ONLY.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        run_until(&runtime, runtime.spawn(program))
    }

    /// A job that has started, and that ends once the sender is dropped.
    async fn stuck_job() -> (mpsc::Sender<()>, JoinHandle<Result<(), Status>>) {
        let (release, released) = mpsc::channel();
        let (start, started) = oneshot::channel();
        let job = tokio::spawn(blocking(move || {
            start.send(()).unwrap();
            let outcome = released.recv_timeout(Duration::from_secs(60));
            assert_eq!(outcome, Err(mpsc::RecvTimeoutError::Disconnected));
        }));
        started.await.unwrap();
        (release, job)
    }

    #[test]
    fn a_lone_job_stays_on_the_async_thread() {
        let worker = run(blocking(|| thread::current().id()));
        assert_eq!(worker.unwrap(), thread::current().id());
    }

    #[test]
    fn tasks_timers_and_other_jobs_go_on_while_a_job_is_stuck() {
        run(async {
            // The standby thread has to take over again and again, also after it has gone to sleep.
            for pause in [0, 0, 1, 10, 0] {
                tokio::time::sleep(Duration::from_millis(pause)).await;
                let (release, stuck) = stuck_job().await;
                tokio::time::sleep(Duration::from_millis(1)).await;
                assert_eq!(blocking(|| 7).await.unwrap(), 7);
                drop(release);
                stuck.await.unwrap().unwrap();
            }
        });
    }

    #[test]
    fn a_program_that_ends_during_a_job_gives_its_outcome_after_the_job() {
        let outcome = run(async {
            let (_release, _stuck) = stuck_job().await;
            7
        });
        assert_eq!(outcome, 7);
    }

    #[test]
    fn a_panic_is_an_error_and_the_next_job_is_done() {
        let outcomes = run(async { (blocking(|| panic!("a bug")).await, blocking(|| 7).await) });
        assert_eq!(outcomes.0.unwrap_err().code(), tonic::Code::Internal);
        assert_eq!(outcomes.1.unwrap(), 7);
        assert_eq!(run(async { UNFINISHED.load(Ordering::Relaxed) }), 0);
    }

    #[test]
    fn no_job_is_lost_whenever_it_ends_and_whoever_starts_it() {
        let client = |seed: u64| async move {
            for round in 0..150 {
                let time = Duration::from_micros((seed + round) * 617 % 2500);
                let job = move || (thread::sleep(time), round).1;
                assert_eq!(blocking(job).await.unwrap(), round);
                if round % seed == 0 {
                    tokio::time::sleep(time).await;
                }
            }
        };
        run(async move {
            let other = tokio::spawn(client(1));
            client(3).await;
            other.await.unwrap();
        });
    }
}
