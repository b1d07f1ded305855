//! The root as one request sees it. The modules above this one add its methods: resolving, reading,
//! walking, writing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::cancellation::Cancellation;
use crate::disk::Disk;
use crate::error::Error;
use crate::link_targets::{LinkTargets, RootLinks};
use crate::policy::Policy;
use crate::settings::{Config, MarkdownSettings, Settings};

/// What holds for the life of the program.
#[derive(Debug)]
pub(crate) struct RootState {
    /// The host path with no symlink in it.
    pub(crate) resolved: PathBuf,
    /// The host path as the user gave it, made absolute.
    pub(crate) given: PathBuf,
    pub(crate) policy: Policy,
    pub(crate) links: RootLinks,
    pub(crate) settings: Settings,
    pub(crate) markdown: MarkdownSettings,
    pub(crate) markdown_read_only: bool,
    /// The endings of the files that the Markdown tools take.
    pub(crate) markdown_extensions: Vec<String>,
    /// Whether a request has dealt with the trash that a killed process may have left.
    pub(crate) is_swept: AtomicBool,
}

/// The root as one request sees it. Every method may block.
#[derive(Debug)]
pub struct Workspace {
    pub(crate) root: Arc<RootState>,
    pub(crate) disk: Disk,
    pub(crate) link_targets: LinkTargets,
    pub(crate) config: Config,
    pub(crate) cancellation: Cancellation,
    /// Why this caller may not write, if it may not.
    pub(crate) caller_read_only: Option<String>,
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
        self.cancellation.check()
    }

    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        let cause = self
            .read_only_cause()
            .or(self.caller_read_only.as_deref())
            .map(str::to_owned)
            .or_else(|| self.config.problem());
        cause.map_or(Ok(()), |cause| Err(Error::ReadOnly(cause)))
    }

    /// Whether a setting forbids writes. A faulty `config.ini` does not count, so that the writing
    /// tools stay listed and a caller learns what to mend.
    pub fn is_read_only(&self) -> bool {
        self.read_only_cause().is_some()
    }

    fn read_only_cause(&self) -> Option<&'static str> {
        let causes = [
            (
                self.root.settings.read_only,
                "Devkit was started with --read-only",
            ),
            (
                self.root.markdown_read_only,
                "MARKDOWN_READ_ONLY or read_only in markdown.config.json is set",
            ),
            (
                self.config.is_read_only(),
                "core.readonly is set in .nixdevkit/config.ini",
            ),
        ];
        causes
            .into_iter()
            .find_map(|(holds, cause)| holds.then_some(cause))
    }
}
