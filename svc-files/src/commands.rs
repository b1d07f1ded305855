//! The command service.
//!
//! `catalog` reads what is configured, and `confinement` what a command may do. A `job` has the
//! workspace look at the root before and after, and in between talks to the `launcher`
//! (`pool`, `process`, `protocol`) and collects the `output`.

mod catalog;
mod confinement;
mod denial;
mod error;
mod excerpt;
mod job;
mod launcher;
mod mask;
mod output;
mod pool;
mod process;
mod protocol;
mod settings;
mod toolchains;
mod variables;

use std::sync::Arc;
use std::time::Duration;

use devkit_proto::files::v1::command_service_server::CommandService;
use devkit_proto::files::v1::{
    ExecCommandRequest, ExecCommandResponse, ListCommandsRequest, ListCommandsResponse,
};
use devkit_service::Lifecycle;
use devkit_workspace::{Protection, Root};
use devkit_workspace_service::{Call, serve};
use opentelemetry::context::FutureExt;
use tokio::sync::{Semaphore, oneshot};
use tonic::{Request, Response, Status};
use tracing::Instrument;

use self::confinement::Confinement;
use self::error::Error;
use self::job::Job;
pub use self::launcher::launch_if_asked;
pub use self::settings::CommandSettings;

const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
const DEFAULT_TIMEOUT_SECONDS: f64 = 60.0;
/// The most commands at once, counting those that have left processes running.
const MAX_RUNNING: usize = 128;
/// The most unused keys that a list names, and the most characters of each.
const MAX_UNUSED_KEYS: usize = 10;
const MAX_KEY_CHARACTERS: usize = 60;

/// How far commands in a root are confined on this machine, if they can be.
pub fn protection(root: &Root) -> Option<Protection> {
    let confinement = Confinement::new(CommandSettings::default());
    confinement.protection(root.host_path()).ok()
}

pub(crate) struct Commands {
    root: Root,
    confinement: Arc<Confinement>,
    lifecycle: Lifecycle,
    places: Arc<Semaphore>,
}

impl Commands {
    pub(crate) fn new(root: Root, settings: CommandSettings, lifecycle: Lifecycle) -> Self {
        let commands = Self {
            root,
            confinement: Arc::new(Confinement::new(settings)),
            lifecycle,
            places: Arc::new(Semaphore::new(MAX_RUNNING)),
        };
        commands.warn_if_hidden_paths_are_open();
        commands
    }

    /// Finding out takes a process, so only a program that hides something pays for it.
    fn warn_if_hidden_paths_are_open(&self) {
        let settings = self.root.settings();
        if settings.read_only || settings.ignore.as_deref().is_none_or(str::is_empty) {
            return;
        }
        let cause = match self.confinement.protection(self.root.host_path()) {
            Ok(Protection::PutBack) => "this system allows no user namespaces",
            Ok(Protection::Off) => "--no-sandbox is set",
            Ok(Protection::Covered) | Err(_) => return,
        };
        tracing::warn!("commands can read what --ignore hides, since {cause}");
    }

    /// The job belongs to a task of its own, which stops it if this future is dropped.
    async fn run(&self, job: Job) -> Result<ExecCommandResponse, Error> {
        let place = Arc::clone(&self.places)
            .try_acquire_owned()
            .map_err(|_| Error::TooMany(MAX_RUNNING))?;
        let lifecycle = self.lifecycle.clone();
        let (reply, response) = oneshot::channel();
        let span = tracing::info_span!("exec", command = job.name);
        let task = async move {
            job.run(&lifecycle, reply).await;
            drop(place);
        };
        self.lifecycle.spawn(task.with_current_context());
        let response = response.instrument(span).await;
        response.unwrap_or_else(|lost| Err(Error::Lost(std::io::Error::other(lost))))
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
        let root = self.root.clone();
        let confinement = Arc::clone(&self.confinement);
        let prepared = serve(&self.root, request, |call, request| {
            prepare(call, request, root, confinement)
        });
        let (metadata, job, extensions) = prepared.await?.into_parts();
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
    let unused = catalog::unused_keys(workspace.config(), &names)
        .into_iter()
        .take(MAX_UNUSED_KEYS);
    Ok(ListCommandsResponse {
        unused_keys: unused
            .map(|key| key.chars().take(MAX_KEY_CHARACTERS).collect())
            .collect(),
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
    root: Root,
    confinement: Arc<Confinement>,
) -> Result<Job, Error> {
    if !may_run_commands {
        return Err(Error::Disabled);
    }
    let seconds = request.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    if !(seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS) {
        return Err(Error::Argument(
            "timeout must be above 0, and 3600 seconds at most",
        ));
    }
    Ok(Job {
        root,
        confinement,
        invocation: catalog::invocation(workspace.config(), &request.name, request.arguments)?,
        name: request.name,
        client: workspace.client().map(str::to_owned),
        is_writable: workspace.check_writable().is_ok(),
        timeout: Duration::from_secs_f64(seconds),
        max_output: budget.left(),
    })
}
