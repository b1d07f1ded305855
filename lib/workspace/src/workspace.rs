//! The root as one request sees it. The modules above this one add its methods: resolving, reading,
//! walking, writing.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crate::cancellation::Cancellation;
use crate::disk::{Disk, Listings};
use crate::error::{Error, is_missing_or_forbidden};
use crate::grant::WriteGrant;
use crate::journal::Journal;
use crate::link_targets::{LinkTargets, RootLinks};
use crate::lock_timeout::{LockTimeout, WaitedTime};
use crate::memory::Memory;
use crate::policy::Policy;
use crate::settings::{Config, MarkdownSettings, Settings};

/// What holds for the life of the program.
#[derive(Debug)]
pub(crate) struct RootState {
    /// The host path with no symlink in it.
    pub(crate) resolved: PathBuf,
    /// That path, the one that the user gave, and the aliases.
    pub(crate) names: Vec<PathBuf>,
    pub(crate) policy: Policy,
    pub(crate) links: RootLinks,
    pub(crate) settings: Settings,
    pub(crate) markdown: MarkdownSettings,
    pub(crate) markdown_read_only: bool,
    /// The endings of the files that the Markdown tools take.
    pub(crate) markdown_extensions: Vec<String>,
    /// Whether a request has dealt with the trash that a killed process may have left.
    pub(crate) is_swept: AtomicBool,
    /// The highest change number that this program has seen, in the journal or from a caller.
    pub(crate) highest_number: AtomicU64,
    /// Whether `config.ini` said `readonly` when it was last there.
    pub(crate) was_read_only: AtomicBool,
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
    pub(crate) write_grant: Option<WriteGrant>,
    pub(crate) client: Option<String>,
    pub(crate) waited: WaitedTime,
    pub(crate) memory: Memory,
    pub(crate) listings: Listings,
    /// The first path that could not be read for a reason that is not its own, and that reason. A
    /// locked file has none.
    pub(crate) failure: OnceLock<(String, Option<String>)>,
}

impl Workspace {
    /// `config.ini`, as it was when the request began.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The caller's name, if it has one.
    pub fn client(&self) -> Option<&str> {
        self.client.as_deref()
    }

    /// The program's flags.
    pub fn settings(&self) -> &Settings {
        &self.root.settings
    }

    /// The `MARKDOWN_*` variables and `markdown.config.json`.
    pub fn markdown_settings(&self) -> &MarkdownSettings {
        &self.root.markdown
    }

    /// The root's host path, for commands to run in. It must never reach a reply.
    pub fn host_path(&self) -> &Path {
        &self.root.resolved
    }

    /// Fails once nobody waits for the answer. Long loops call this.
    pub fn check_cancelled(&self) -> Result<(), Error> {
        self.cancellation.check()
    }

    /// Fails if the call's result must not be used: it was cancelled, or it has gone on without
    /// something that is neither missing nor forbidden, but could not be read, say for lack of
    /// descriptors. A write must not go on without a locked file either.
    pub fn check_whole(&self) -> Result<(), Error> {
        match self.failure.get().cloned() {
            Some((path, Some(cause))) => Err(Error::Unreadable {
                path,
                source: std::io::Error::other(cause),
            }),
            Some((path, None)) => Err(Error::Locked(path)),
            None => self.check_cancelled(),
        }
    }

    /// Remembers an error for [`Workspace::check_whole`], so that no caller can pass over it.
    pub(crate) fn noting_failure<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        match &outcome {
            Err(Error::Unreadable { path, source }) if !is_missing_or_forbidden(source) => {
                self.failure
                    .get_or_init(|| (path.clone(), Some(source.to_string())));
            }
            Err(Error::Locked(path)) if self.waited.is_writing() => {
                self.failure.get_or_init(|| (path.clone(), None));
            }
            _ => {}
        }
        outcome
    }

    /// Waits until the call may take so much more memory, which counts until it ends. Reading a
    /// file does this by itself.
    pub fn reserve_memory(&self, bytes: u64) -> Result<(), Error> {
        self.memory.reserve(bytes, &self.cancellation)
    }

    pub(crate) fn journal(&self) -> Journal<'_> {
        Journal {
            disk: &self.disk,
            waited: &self.waited,
            highest_number: &self.root.highest_number,
        }
    }

    pub(crate) fn lock_timeout(&self) -> LockTimeout<'_> {
        LockTimeout::new(&self.waited, &self.cancellation)
    }

    /// Fails if a setting, or the caller's grants, forbid writes.
    pub fn check_writable(&self) -> Result<(), Error> {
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
            (
                !self.config.exists() && self.root.was_read_only.load(Ordering::Relaxed),
                "core.readonly was set in .nixdevkit/config.ini, which has since vanished; bring it back, or restart Devkit",
            ),
        ];
        causes
            .into_iter()
            .find_map(|(holds, cause)| holds.then_some(cause))
    }
}
