use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// How long work that could go on for ever may still run once the program is asked to end.
pub const GRACE: Duration = Duration::from_secs(5);

/// The longest that calls in flight are waited for. Compose and Kubernetes are set to wait 30
/// seconds.
const DRAIN: Duration = Duration::from_secs(26);

/// How long no call must have been running for the last reply to have got out.
const QUIET: Duration = Duration::from_secs(2);

/// The end of a program, as seen by work that must be cleaned up after, such as a child process.
#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Lifecycle {
    /// Runs a task that the program does not exit without. It must end soon after
    /// [`Lifecycle::stopped`].
    pub fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.tasks.spawn(task)
    }

    /// The token behind [`Lifecycle::stopped`]. Cancelling it stops all open-ended work for good.
    pub fn stop_token(&self) -> CancellationToken {
        self.stop.clone()
    }

    /// Resolves when open-ended work has to stop.
    pub async fn stopped(&self) {
        self.stop.cancelled().await;
    }

    /// Waits for the calls in flight, and stops open-ended work after the [`GRACE`] period so that
    /// they can end.
    pub async fn drain(&self, calls: impl Future<Output = ()>) {
        let deadline = async {
            tokio::time::sleep(GRACE).await;
            self.stop.cancel();
            tokio::time::sleep(DRAIN - GRACE).await;
            tracing::warn!("exiting with calls in flight");
        };
        // A connection that never finishes its request must not count as a call.
        let idle = async {
            let mut quiet = Duration::ZERO;
            while quiet < QUIET {
                tokio::time::sleep(QUIET / 20).await;
                quiet = if self.tasks.is_empty() {
                    quiet + QUIET / 20
                } else {
                    Duration::ZERO
                };
            }
        };
        tokio::select! {
            () = calls => {}
            () = idle => {}
            () = deadline => {}
        }
    }

    /// Keeps the program from exiting until the token is dropped.
    pub fn hold(&self) -> impl Send + Sync + use<> {
        self.tasks.token()
    }

    pub(crate) async fn finish(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

/// Takes over SIGTERM, SIGINT and SIGHUP at once, and gives a future that resolves on the first of
/// them.
pub fn termination() -> std::io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(if devkit_platform::ignores_hangup() {
        SignalKind::terminate()
    } else {
        SignalKind::hangup()
    })?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
        tracing::info!("shutting down");
    })
}
