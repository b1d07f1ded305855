//! The command service: `catalog` reads what is configured, `group` runs it, and `output` keeps
//! what it prints.

mod catalog;
mod group;
mod launcher;
mod output;

use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use devkit_proto::files::v1::command_service_server::CommandService;
use devkit_proto::files::v1::exec_command_response::End;
use devkit_proto::files::v1::{
    ExecCommandRequest, ExecCommandResponse, ListCommandsRequest, ListCommandsResponse,
};
use devkit_service::Lifecycle;
use devkit_workspace::Root;
use devkit_workspace_service::{Call, serve};
use tokio::sync::{Semaphore, oneshot};
use tonic::{Request, Response, Status};
use tracing::Instrument;

use self::group::Job;
pub use self::launcher::launch_if_asked;
use crate::error::Error;

const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
const DEFAULT_TIMEOUT_SECONDS: f64 = 60.0;
/// The most process groups at once, counting those that a command left running.
const MAX_GROUPS: usize = 128;

pub(crate) struct Commands {
    root: Root,
    lifecycle: Lifecycle,
    places: Arc<Semaphore>,
}

impl Commands {
    pub(crate) fn new(root: Root, lifecycle: Lifecycle) -> Self {
        Self {
            root,
            lifecycle,
            places: Arc::new(Semaphore::new(MAX_GROUPS)),
        }
    }

    /// The group belongs to a task of its own, which stops it if this future is dropped.
    async fn run(&self, job: Job) -> Result<ExecCommandResponse, Error> {
        let place = Arc::clone(&self.places)
            .try_acquire_owned()
            .map_err(|_| Error::TooManyCommands(MAX_GROUPS))?;
        let name = job.name.clone();
        let lifecycle = self.lifecycle.clone();
        let (reply, ending) = oneshot::channel();
        let span = tracing::info_span!("exec", command = name);
        self.lifecycle.spawn(async move {
            group::supervise(job, &lifecycle, reply).await;
            drop(place);
        });
        let ending = ending
            .instrument(span)
            .await
            .unwrap_or_else(|lost| Err(std::io::Error::other(lost)));
        let ending = ending.map_err(|source| Error::Process { name, source })?;
        let (output, omitted_bytes, output_tail) = ending.output.finish();
        let end = ending
            .status
            .code()
            .map(End::ExitStatus)
            .or(ending.status.signal().map(End::Signal));
        Ok(ExecCommandResponse {
            output,
            omitted_bytes,
            output_tail,
            end,
            interruption: ending.interruption.into(),
        })
    }
}

#[tonic::async_trait]
impl CommandService for Commands {
    async fn list_commands(
        &self,
        request: Request<ListCommandsRequest>,
    ) -> Result<Response<ListCommandsResponse>, Status> {
        serve(&self.root, request, |call, _| list(call)).await
    }

    async fn exec_command(
        &self,
        request: Request<ExecCommandRequest>,
    ) -> Result<Response<ExecCommandResponse>, Status> {
        let (metadata, job, extensions) = serve(&self.root, request, prepare).await?.into_parts();
        Ok(Response::from_parts(
            metadata,
            self.run(job).await?,
            extensions,
        ))
    }
}

fn list(
    Call {
        workspace, budget, ..
    }: Call<'_>,
) -> Result<ListCommandsResponse, Error> {
    let names = catalog::names(workspace.config())?;
    let described = names
        .iter()
        .map(|name| catalog::describe(workspace.config(), name));
    let (commands, _) = budget.page(described, 0, |command| {
        let arguments: usize = command
            .arguments
            .iter()
            .map(|name| budget.entry_cost(name))
            .sum();
        command.name.len() + arguments + command.description().len()
    });
    Ok(ListCommandsResponse {
        omitted: (names.len() - commands.len()) as u64,
        commands,
    })
}

fn prepare(
    Call {
        workspace,
        budget,
        may_run_commands,
    }: Call<'_>,
    request: ExecCommandRequest,
) -> Result<Job, Error> {
    if !may_run_commands {
        return Err(Error::CommandsDisabled);
    }
    let seconds = request.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    if !(seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS) {
        return Err(Error::Argument(
            "timeout must be above 0, and 3600 seconds at most",
        ));
    }
    let (program, arguments) =
        catalog::invocation(workspace.config(), &request.name, request.arguments)?;
    Ok(Job {
        name: request.name,
        program,
        arguments,
        folder: workspace.host_path().to_owned(),
        timeout: Duration::from_secs_f64(seconds),
        max_output: budget.left(),
    })
}
