use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, ensure};
use devkit_proto::READ_ONLY_HEADER;
use devkit_proto::service::v1::CapabilitiesResponse;
use tokio_util::sync::CancellationToken;
use tonic::metadata::MetadataValue;
use tonic::{Request, Response, Status};

use crate::disk::Disk;
use crate::error::Error;
use crate::path::{LinkTargets, Policy, RootLinks};
use crate::settings::{Config, MarkdownSettings, Settings};

/// The folder that tools are confined to, with the settings that hold for the life of the program.
#[derive(Clone, Debug)]
pub struct Root(Arc<Fixed>);

#[derive(Debug)]
pub(crate) struct Fixed {
    /// The host path with no symlink in it.
    pub(crate) resolved: PathBuf,
    /// The host path as the user gave it, made absolute.
    pub(crate) given: PathBuf,
    pub(crate) policy: Policy,
    pub(crate) links: RootLinks,
    pub(crate) settings: Settings,
    markdown: MarkdownSettings,
    markdown_read_only: bool,
    /// The endings of the files that the Markdown tools take.
    pub(crate) markdown_extensions: Vec<String>,
    /// Whether a request has dealt with the trash that a killed process may have left.
    pub(crate) is_swept: AtomicBool,
}

/// The root as one request sees it. Every method may block.
#[derive(Debug)]
pub struct Workspace {
    pub(crate) root: Arc<Fixed>,
    pub(crate) disk: Disk,
    pub(crate) link_targets: LinkTargets,
    config: Config,
    cancel: CancellationToken,
}

impl Root {
    /// Opens `folder`, or the working directory unless that is `/` or the home directory.
    pub fn open(folder: Option<&Path>, settings: &Settings) -> anyhow::Result<Self> {
        let given = std::path::absolute(folder.unwrap_or(Path::new("."))).context("the root")?;
        let resolved = given.canonicalize().with_context(|| format!("the root {}", given.display()))?;
        ensure!(resolved.is_dir(), "the root {} is not a directory", given.display());
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        ensure!(
            folder.is_some() || (resolved.parent().is_some() && Some(&resolved) != home.as_ref()),
            "no root was given, and the working directory {} is too wide to be one; name the folder to work in",
            resolved.display()
        );
        let markdown = MarkdownSettings::load(&resolved)?;
        Ok(Self(Arc::new(Fixed {
            policy: Policy::new(settings)?,
            links: RootLinks::default(),
            settings: settings.clone(),
            markdown_read_only: markdown.read_only()?,
            markdown_extensions: markdown.allowed_extensions().unwrap_or_default(),
            markdown,
            is_swept: AtomicBool::new(false),
            resolved,
            given,
        })))
    }

    /// The `MARKDOWN_*` variables and `markdown.config.json`.
    pub fn markdown_settings(&self) -> &MarkdownSettings {
        &self.0.markdown
    }

    /// Starts a request: reads `config.ini`, and rolls back any write whose process died.
    pub fn enter(&self) -> Result<Workspace, Error> {
        self.enter_until(CancellationToken::new())
    }

    /// The root is opened anew each time, so that one which was replaced or remounted is found again.
    fn look(&self, cancel: CancellationToken) -> Result<Workspace, Error> {
        let disk = Disk::open_root(&self.0.resolved).map_err(Error::RootGone)?;
        let config = Config::load(&disk, self.0.settings.encoding);
        Ok(Workspace { root: Arc::clone(&self.0), link_targets: LinkTargets::default(), config, disk, cancel })
    }

    fn enter_until(&self, cancel: CancellationToken) -> Result<Workspace, Error> {
        let workspace = self.look(cancel)?;
        if workspace.check_writable().is_ok()
            && let Err(error) = workspace.recover()
        {
            tracing::warn!(%error, "recovery failed");
        }
        Ok(workspace)
    }

    /// Answers an RPC with a `handler` that runs off the async threads. Dropping the future cancels the handler,
    /// unless it has begun to write.
    pub async fn serve<Q: Send + 'static, R: Send + 'static, E: Into<Status>>(
        &self,
        request: Request<Q>,
        handler: impl FnOnce(&Workspace, Q) -> Result<R, E> + Send + 'static,
    ) -> Result<Response<R>, Status> {
        let (root, span, cancel) = (self.clone(), tracing::Span::current(), CancellationToken::new());
        let _cancel_on_drop = cancel.clone().drop_guard();
        let task = tokio::task::spawn_blocking(move || {
            let _entered = span.enter();
            let workspace = root.enter_until(cancel)?;
            // They hold the call's place in the limit, and keep the program from exiting in mid-write.
            let (_, _extensions, message) = request.into_parts();
            let mut outcome = handler(&workspace, message).map(Response::new).map_err(Into::into);
            let metadata = outcome.as_mut().map_or_else(Status::metadata_mut, Response::metadata_mut);
            let read_only = if workspace.is_read_only() { "true" } else { "false" };
            metadata.insert(READ_ONLY_HEADER, MetadataValue::from_static(read_only));
            outcome
        });
        task.await.unwrap_or_else(|_| Err(Status::internal("the handler panicked")))
    }

    /// What the `Capabilities` RPC of a service on this root reports. It waits for no lock.
    pub fn capabilities(&self) -> CapabilitiesResponse {
        CapabilitiesResponse {
            read_only: self.look(CancellationToken::new()).is_ok_and(|workspace| workspace.is_read_only()),
            commands_disabled: self.0.settings.read_only,
            ..CapabilitiesResponse::default()
        }
    }
}

impl Workspace {
    /// `config.ini`, as it was when the request began.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The program's flags.
    pub fn settings(&self) -> &Settings {
        &self.root.settings
    }

    /// The root's host path, for commands to run in. It must never reach a reply.
    pub fn host_path(&self) -> &Path {
        &self.root.resolved
    }

    /// Fails once nobody waits for the answer. Long loops call this.
    pub fn check_cancelled(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        let cause = self.read_only_cause().map(str::to_owned).or_else(|| self.config.doubt());
        cause.map_or(Ok(()), |cause| Err(Error::ReadOnly(cause)))
    }

    /// A doubtful `config.ini` does not count: the writing tools stay listed, so that a caller learns what to mend.
    fn is_read_only(&self) -> bool {
        self.read_only_cause().is_some()
    }

    fn read_only_cause(&self) -> Option<&'static str> {
        let causes = [
            (self.root.settings.read_only, "Devkit was started with --read-only"),
            (self.root.markdown_read_only, "MARKDOWN_READ_ONLY or read_only in markdown.config.json is set"),
            (self.config.is_read_only(), "core.readonly is set in .nixdevkit/config.ini"),
        ];
        causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
    }
}
