//! A command's process group, from its start until its last member is gone.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use devkit_proto::files::v1::Interruption;
use devkit_service::Lifecycle;
use rustix::process::{self, Pid, Signal, WaitOptions};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::launcher;
use super::output::Output;

/// The time between SIGTERM and SIGKILL.
const KILL_DELAY: Duration = Duration::from_secs(5);
/// Nothing announces that a group has become empty, so it is asked this often.
const POLL: Duration = Duration::from_millis(50);
const READ_BYTES: usize = 64 << 10;

pub(super) struct Job {
    pub(super) name: String,
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
    pub(super) timeout: Duration,
    pub(super) max_output: usize,
}

pub(super) struct Ending {
    pub(super) status: ExitStatus,
    pub(super) interruption: Interruption,
    pub(super) output: Output,
}

type Reply = oneshot::Sender<io::Result<Ending>>;

/// Runs a job and replies when its own process exits. The rest of its group may go on until the
/// timeout or the shutdown, and is then stopped too. Dropping the other end of `reply` stops them
/// all.
pub(super) async fn supervise(job: Job, lifecycle: &Lifecycle, mut reply: Reply) {
    if reply.is_closed() {
        return;
    }
    let deadline = Instant::now() + job.timeout;
    let mut group = match Group::start(&job).await {
        Ok(group) => group,
        Err(error) => return drop(reply.send(Err(error))),
    };
    let mut output = Output::new(job.max_output);
    let due = || async {
        tokio::select! {
            () = sleep_until(deadline) => Interruption::Timeout,
            () = lifecycle.stopped() => Interruption::Shutdown,
        }
    };
    let exited = tokio::select! {
        status = group.leader_exit(&mut output) => Ok(status),
        interruption = due() => Err(interruption),
        // Nobody is left to be told why.
        () = reply.closed() => Err(Interruption::Shutdown),
    };
    let (status, interruption, kill_at) = match exited {
        Ok(status) => (status, Interruption::Unspecified, None),
        Err(interruption) => {
            let kill_at = group.terminate().await;
            let status = match timeout(KILL_DELAY, group.leader_exit(&mut output)).await {
                Ok(status) => status,
                Err(_) => {
                    group.signal(Signal::KILL);
                    let stuck = |_| {
                        Err(io::Error::other(
                            "it outlives SIGKILL, so it is stuck in the kernel",
                        ))
                    };
                    timeout(KILL_DELAY, group.leader_exit(&mut output))
                        .await
                        .unwrap_or_else(stuck)
                }
            };
            (status, interruption, Some(kill_at))
        }
    };
    let is_heard = reply
        .send(status.map(|status| Ending {
            status,
            interruption,
            output,
        }))
        .is_ok();

    let kill_at = match kill_at {
        Some(kill_at) => kill_at,
        None if is_heard && group.empties_before(due()).await => return,
        None => group.terminate().await,
    };
    group.empties_before(sleep_until(kill_at)).await;
}

/// Dropping it kills whatever is left of it.
struct Group {
    /// Its number, and on termination those that its descendants have made. Cleared once they are
    /// empty, as they may then be reused.
    ids: Vec<Pid>,
    leader: Child,
    /// Both stdout and stderr, until the last process has closed them.
    pipe: Option<Receiver>,
    buffer: Vec<u8>,
}

impl Group {
    async fn start(job: &Job) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let pipe = Receiver::from_owned_fd(reader.into())?;
        let errors = writer.try_clone()?;
        let configure = |command: &mut Command| {
            command
                .args(&job.arguments)
                .current_dir(&job.folder)
                .env("PWD", &job.folder)
                .process_group(0);
            command.stdout(writer).stderr(errors);
            for (name, _) in std::env::vars_os().filter(|(name, _)| is_secret(name)) {
                command.env_remove(name);
            }
        };
        let leader = launcher::spawn(&job.program, configure).await?;
        let id = leader
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(Self {
            ids: id.into_iter().collect(),
            leader,
            pipe: Some(pipe),
            buffer: vec![0; READ_BYTES],
        })
    }

    /// Collects output until the command's own process exits, even if others still hold the pipe.
    async fn leader_exit(&mut self, output: &mut Output) -> io::Result<ExitStatus> {
        let status = loop {
            tokio::select! {
                biased;
                status = self.leader.wait() => break status,
                len = read(&mut self.pipe, &mut self.buffer) => output.push(&self.buffer[..len]),
            }
        };
        // All that it wrote is in the pipe by now, whether or not the runtime has noticed.
        if let Some(pipe) = &self.pipe {
            let mut rest = vec![0; rustix::io::ioctl_fionread(pipe)? as usize];
            let len = rustix::io::read(pipe, &mut rest[..]).unwrap_or(0);
            output.push(&rest[..len]);
        }
        status
    }

    /// Waits for the processes that the leader left, and discards what they print so that they do
    /// not block.
    async fn empties_before<T>(&mut self, limit: impl Future<Output = T>) -> bool {
        let ids = self.ids.clone();
        let mut limit = std::pin::pin!(limit);
        let mut emptied = std::pin::pin!(async move {
            while ids.iter().copied().any(has_members) {
                sleep(POLL).await;
            }
        });
        loop {
            tokio::select! {
                biased;
                () = &mut emptied => break self.ids.clear(),
                _ = &mut limit => break,
                _ = read(&mut self.pipe, &mut self.buffer) => {}
            }
        }
        self.ids.is_empty()
    }

    /// Asks the group to end, and says when its time is up. A stopped process has to go on to hear
    /// that.
    async fn terminate(&mut self) -> Instant {
        let ids = self.ids.clone();
        let search = tokio::task::spawn_blocking(|| {
            ids.into_iter()
                .flat_map(devkit_platform::descendant_groups)
                .collect()
        });
        if let Ok(found) = search.await {
            self.ids = found;
        }
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
        Instant::now() + KILL_DELAY
    }

    fn signal(&self, signal: Signal) {
        // It fails only if nobody is left, or if those left have taken another user's identity.
        for &id in &self.ids {
            let _ = process::kill_process_group(id, signal);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

/// Reads some output. After its end, this never returns.
async fn read(pipe: &mut Option<Receiver>, buffer: &mut [u8]) -> usize {
    // A command that floods its pipe must not keep the thread from other calls.
    tokio::task::yield_now().await;
    if let Some(open) = pipe
        && let Ok(len @ 1..) = open.read(buffer).await
    {
        return len;
    }
    *pipe = None;
    std::future::pending().await
}

/// As the first process of a container, this program inherits the orphans, and they count until it
/// reaps them.
fn has_members(id: Pid) -> bool {
    while matches!(process::waitpgid(id, WaitOptions::NOHANG), Ok(Some(_))) {}
    process::test_kill_process_group(id).is_ok()
}

/// Devkit's tokens, the paths to them, and the credentials for its telemetry collector.
fn is_secret(variable: &OsStr) -> bool {
    let name = variable.to_string_lossy();
    (name.starts_with("DEVKIT_") && name.contains("TOKEN"))
        || (name.starts_with("OTEL_") && name.ends_with("_HEADERS"))
}
