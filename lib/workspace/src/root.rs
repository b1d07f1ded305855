use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};

use crate::cancellation::Cancellation;
use crate::disk::{Disk, Listings};
use crate::error::Error;
use crate::grant::WriteGrant;
use crate::link_targets::{LinkTargets, RootLinks};
use crate::lock_timeout::WaitedTime;
use crate::memory::Memory;
use crate::policy::Policy;
use crate::settings::{Config, MarkdownSettings, Settings};
use crate::workspace::{RootState, Workspace};

/// What one request brings along.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// Ends the request early.
    pub cancellation: Cancellation,
    /// Why it may not write, whatever the root's own settings say.
    pub read_only: Option<String>,
    /// The only paths that it may change, if it may not change all.
    pub write: Option<WriteGrant>,
    /// Its name, for the history.
    pub client: Option<String>,
    /// The highest change number that it has been given, by this program or another.
    pub highest_change: u64,
}

/// The folder that tools are confined to, with the settings that hold for the life of the program.
#[derive(Clone, Debug)]
pub struct Root(Arc<RootState>);

impl Root {
    /// Opens `folder`, or the working directory unless that is `/` or the home directory.
    pub fn open(folder: Option<&Path>, settings: &Settings) -> anyhow::Result<Self> {
        let given = std::path::absolute(folder.unwrap_or(Path::new("."))).context("the root")?;
        let resolved = given
            .canonicalize()
            .with_context(|| format!("the root {}", given.display()))?;
        ensure!(
            resolved.is_dir(),
            "the root {} is not a directory",
            given.display()
        );
        let home = || std::env::home_dir()?.canonicalize().ok();
        ensure!(
            folder.is_some() || (resolved.parent().is_some() && Some(&resolved) != home().as_ref()),
            "no root was given, and the working directory {} is too wide to be one; name the \
             folder to work in",
            resolved.display()
        );
        let markdown = MarkdownSettings::load(&resolved)?;
        Ok(Self(Arc::new(RootState {
            policy: Policy::new(settings)?,
            links: RootLinks::default(),
            settings: settings.clone(),
            markdown_read_only: markdown.read_only()?,
            markdown_extensions: markdown.allowed_extensions().unwrap_or_default(),
            markdown,
            is_swept: AtomicBool::new(false),
            highest_number: AtomicU64::new(0),
            was_read_only: AtomicBool::new(false),
            names: names_of(given, &resolved, &settings.root_aliases),
            resolved,
        })))
    }

    /// The `MARKDOWN_*` variables and `markdown.config.json`.
    pub fn markdown_settings(&self) -> &MarkdownSettings {
        &self.0.markdown
    }

    /// The settings that it was opened with.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// As [`Workspace::host_path`].
    pub fn host_path(&self) -> &Path {
        &self.0.resolved
    }

    /// Whether a setting forbids writes at this moment. It waits for no lock.
    pub fn is_read_only(&self) -> bool {
        self.look(Caller::default())
            .is_ok_and(|workspace| workspace.is_read_only())
    }

    /// Starts a request that may do all that the settings allow.
    pub fn enter(&self) -> Result<Workspace, Error> {
        self.enter_as(Caller::default())
    }

    /// Starts a request: reads `config.ini`, and ends any write whose process died.
    pub fn enter_as(&self, caller: Caller) -> Result<Workspace, Error> {
        let workspace = self.look(caller)?;
        if workspace.check_writable().is_ok()
            && let Err(error) = workspace.recover()
        {
            tracing::warn!(%error, "recovery failed");
        }
        Ok(workspace)
    }

    /// The root is opened anew each time, so that one which was replaced or remounted is found
    /// again.
    fn look(&self, caller: Caller) -> Result<Workspace, Error> {
        let disk = Disk::open_root(&self.0.resolved).map_err(Error::RootGone)?;
        let config = Config::load(&disk, self.0.settings.encoding);
        // `git clean` and `git stash -u` take the file away, and nobody means by that to allow
        // writes.
        if config.exists() && config.check_readable().is_ok() {
            self.0
                .was_read_only
                .store(config.is_read_only(), Ordering::Relaxed);
        }
        self.0
            .highest_number
            .fetch_max(caller.highest_change, Ordering::Relaxed);
        Ok(Workspace {
            root: Arc::clone(&self.0),
            link_targets: LinkTargets::default(),
            config,
            waited: WaitedTime::default(),
            memory: Memory::default(),
            listings: Listings::default(),
            failure: OnceLock::new(),
            disk,
            cancellation: caller.cancellation,
            caller_read_only: caller.read_only,
            write_grant: caller.write,
            client: caller.client,
        })
    }
}

/// The paths by which callers may know the root, the longest first.
fn names_of(given: PathBuf, resolved: &Path, aliases: &[PathBuf]) -> Vec<PathBuf> {
    let mut names = vec![given, resolved.to_owned()];
    for alias in aliases.iter().filter(|alias| !alias.as_os_str().is_empty()) {
        // Compose passes on the workspace's path as the user wrote it.
        if alias.is_absolute() || alias.starts_with("~") {
            names.push(alias.clone());
        } else {
            tracing::warn!(alias = %alias.display(), "--root-alias is not an absolute path, so it is not used");
        }
    }
    names.sort_by_key(|name| std::cmp::Reverse(name.components().count()));
    names
}
