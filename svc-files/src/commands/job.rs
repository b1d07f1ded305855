//! One command, from the look at the root before it until its last process is gone.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use devkit_proto::files::v1::exec_command_response::End;
use devkit_proto::files::v1::{CommandChanges, ExecCommandResponse, Interruption, Paths};
use devkit_service::Lifecycle;
use devkit_service::telemetry::in_current_trace;
use devkit_workspace::{Caller, CommandEffects, CommandWatch, Protection, Root};
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until, timeout};

use super::catalog::Invocation;
use super::confinement::Confinement;
use super::denial::Limits;
use super::error::Error;
use super::mask::Masker;
use super::output::Output;
use super::process::{Event, Process};
use super::protocol::{Exit, Failure, KILL_DELAY, Launch};
use super::toolchains;
use super::variables::Variables;

/// A process that outlives SIGKILL for this long is stuck in the kernel.
const STUCK: Duration = KILL_DELAY.saturating_mul(2);
/// The most paths in one line of a note, and the most that they may take.
const NAMED_PATHS: usize = 10;
const NAMED_BYTES: usize = 600;
const NAMED_CHANGES: usize = 10;

pub(super) struct Job {
    pub(super) root: Root,
    pub(super) confinement: Arc<Confinement>,
    pub(super) name: String,
    /// Who asked for it, where clients have names.
    pub(super) client: Option<String>,
    pub(super) invocation: Invocation,
    pub(super) is_writable: bool,
    pub(super) timeout: Duration,
    pub(super) max_output: usize,
}

type Reply = oneshot::Sender<Result<ExecCommandResponse, Error>>;

/// A command that runs.
struct Started {
    process: Process,
    watch: CommandWatch,
    output: Output,
    limits: Limits,
}

impl Job {
    /// Runs the command and replies when its own process exits. Others that it has started may go on
    /// until the timeout or the shutdown, and are then stopped too. Dropping the other end of `reply`
    /// stops them all.
    pub(super) async fn run(self, lifecycle: &Lifecycle, mut reply: Reply) {
        let allowed = self.timeout;
        let program = lifecycle.clone();
        let start = move || match self.start(&reply, &program) {
            Ok(started) => Some((started, reply)),
            Err(error) => reply.send(Err(error)).ok().and(None),
        };
        let Ok(Some((started, returned))) = spawn_blocking(in_current_trace(start)).await else {
            return;
        };
        reply = returned;
        let Started {
            mut process,
            watch,
            mut output,
            limits,
        } = started;
        let deadline = Instant::now() + allowed;
        let due = || async move {
            tokio::select! {
                () = sleep_until(deadline) => Interruption::Timeout,
                () = lifecycle.stopped() => Interruption::Shutdown,
            }
        };
        let stop = async {
            tokio::select! {
                interruption = due() => interruption,
                // Nobody is left to be told why.
                () = reply.closed() => Interruption::Shutdown,
            }
        };
        let (exit, interruption) = collect(&mut process, &mut output, stop).await;
        let is_interrupted = interruption != Interruption::Unspecified;
        let has_survivors = exit.as_ref().is_none_or(|exit| exit.has_survivors);
        let Some((watch, effects)) = finish(watch).await else {
            return process.close();
        };
        let response = match exit {
            Some(exit) => Ok(response(&exit, interruption, output, &limits, effects).await),
            None => Err(Error::Lost(io::Error::other(
                "it outlives SIGKILL, or its launcher was killed",
            ))),
        };
        let is_heard = reply.send(response).is_ok();

        if has_survivors {
            if is_heard && !is_interrupted {
                tokio::select! {
                    () = process.gone() => {}
                    _ = due() => {}
                }
            }
            process.terminate().await;
            let _ = timeout(STUCK, process.gone()).await;
            if let Some((_, CommandEffects { put_back, .. })) = finish(watch).await
                && !put_back.paths.is_empty()
            {
                tracing::warn!(
                    kept = put_back.kept,
                    "protected files changed while a command's last processes ran, and are put back"
                );
            }
        }
        process.close();
    }

    /// It blocks, for long if the root has not been copied before.
    fn start(self, reply: &Reply, lifecycle: &Lifecycle) -> Result<Started, Error> {
        let settings = &self.confinement.settings;
        let workspace = self.root.enter_as(Caller {
            client: self.client.clone(),
            ..Caller::default()
        })?;
        let protection = self.confinement.protection(workspace.host_path())?;
        let is_recorded = self.invocation.is_recorded && self.is_writable;
        // Whatever changes in a root that the command cannot write is a person's doing.
        let restoring = if self.is_writable {
            protection
        } else {
            Protection::Off
        };
        let watch = workspace
            .watch_command(restoring, is_recorded)
            .map_err(Error::Start)?;
        let root = watch.workspace().host_path().to_owned();
        let covers = watch.covers().clone();
        let git_files = watch.git_files(&self.confinement.granted_write(&root));
        let sandbox = (protection != Protection::Off).then(|| {
            self.confinement
                .sandbox(&watch, &git_files, self.is_writable)
        });
        let secrets = watch.secret_values(&[git_files, toolchains::settings_files()].concat());
        let masker = Masker::new(&secrets).map_err(Error::Start)?;
        let Variables { passed, withheld } = Variables::new(settings);
        let Invocation {
            program, arguments, ..
        } = self.invocation;
        let launch = Launch {
            words: [program].into_iter().chain(arguments).collect(),
            folder: root.clone().into(),
            root_settings: watch.workspace().settings().clone(),
            variables: passed,
            sandbox,
            open_files: devkit_platform::inherited_open_file_limit(),
            end_marker: watch.end_marker().map(Into::into),
        };
        if reply.is_closed() {
            return Err(devkit_workspace::Error::Cancelled.into());
        }
        if lifecycle.stop_token().is_cancelled() {
            return Err(Error::ShuttingDown);
        }
        let launchers = &self.confinement.launchers;
        let launcher = launchers.launch(&launch).map_err(|failure| match failure {
            Failure::Launcher(cause) => Error::Start(io::Error::other(cause)),
            Failure::Program(number) => match io::Error::from_raw_os_error(number) {
                denied
                    if denied.kind() == io::ErrorKind::PermissionDenied
                        && launch.sandbox.is_some() =>
                {
                    Error::ProgramDenied { name: self.name }
                }
                source => Error::Program {
                    name: self.name,
                    source,
                },
            },
        })?;
        Ok(Started {
            process: Process::new(launcher).map_err(Error::Lost)?,
            watch,
            output: Output::new(self.root, masker, self.max_output),
            limits: Limits {
                sandbox: launch.sandbox,
                root,
                is_writable: self.is_writable,
                covers,
                withheld,
            },
        })
    }
}

/// Collects output until the command's own process exits, and has it ended once it is to `stop`.
async fn collect(
    process: &mut Process,
    output: &mut Output,
    stop: impl Future<Output = Interruption>,
) -> (Option<Exit>, Interruption) {
    let mut stop = std::pin::pin!(stop);
    let mut interruption = Interruption::Unspecified;
    let mut give_up_at = None;
    let exit = loop {
        let event = tokio::select! {
            biased;
            cause = &mut stop, if give_up_at.is_none() => {
                interruption = cause;
                give_up_at = Some(Instant::now() + STUCK);
                process.terminate().await;
                continue;
            }
            () = sleep_until(give_up_at.unwrap_or_else(Instant::now)), if give_up_at.is_some() => break None,
            event = process.next() => event,
        };
        match event {
            Event::Printed(len) => output.push(process.printed(len)).await,
            Event::Exited(exit) => break Some(exit),
            Event::Gone => break None,
        }
    };
    process.drain(output).await;
    (exit, interruption)
}

/// Gives nothing after a panic.
async fn finish(mut watch: CommandWatch) -> Option<(CommandWatch, CommandEffects)> {
    let work = move || {
        let effects = watch.finish();
        (watch, effects)
    };
    spawn_blocking(in_current_trace(work)).await.ok()
}

async fn response(
    exit: &Exit,
    interruption: Interruption,
    output: Output,
    limits: &Limits,
    effects: CommandEffects,
) -> ExecCommandResponse {
    let status = ExitStatus::from_raw(exit.status);
    let (excerpt, kept_output) = output.finish().await;
    let (output, omitted_bytes, output_tail) = excerpt.finish();
    let complaints = if status.success() {
        String::new()
    } else {
        format!("{output}\n{output_tail}")
    };
    let CommandEffects {
        change,
        mut shared_changes,
        paths,
        unrecorded,
        failure,
        put_back,
    } = effects;
    ExecCommandResponse {
        output,
        omitted_bytes,
        output_tail,
        kept_output,
        end: status
            .code()
            .map(End::ExitStatus)
            .or(status.signal().map(End::Signal)),
        interruption: interruption.into(),
        missing_grants: limits
            .missing_grants(&complaints)
            .into_iter()
            .map(Into::into)
            .collect(),
        missing_variables: named(limits.missing_variables(&complaints))
            .map(|names| names.paths)
            .unwrap_or_default(),
        changes: Some(CommandChanges {
            change: devkit_workspace_service::change(change),
            shared_changes: shared_changes
                .split_off(shared_changes.len().saturating_sub(NAMED_CHANGES)),
            changed: named(paths),
            unrecorded: named(unrecorded),
            recording_failure: failure,
            put_back: named(put_back.paths),
            displaced_in: put_back.kept,
            put_back_failure: put_back.failure,
        }),
    }
}

/// The first few of some paths, if there are any.
fn named(mut paths: Vec<String>) -> Option<Paths> {
    let mut bytes = 0;
    let fitting = paths.iter().take(NAMED_PATHS).take_while(|path| {
        bytes += path.len();
        bytes <= NAMED_BYTES
    });
    let count = fitting.count();
    let omitted = paths.split_off(count).len() as u64;
    (count > 0 || omitted > 0).then_some(Paths { paths, omitted })
}
