//! Locks across threads and processes.
//!
//! They are `flock`s on the root folder and on the files themselves, so they need no files of their own, cover hard
//! links, and end with their process. A writer takes all that it needs or none, so writers cannot deadlock.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::time::{Duration, Instant};

use crate::error::{About, Error};
use crate::journal::Journal;
use crate::path::RelPath;
use crate::root::Workspace;

/// The longest wait for a lock.
const TIMEOUT: Duration = Duration::from_secs(20);
const PAUSES: std::ops::RangeInclusive<Duration> = Duration::from_micros(100)..=Duration::from_millis(4);
/// A change to more files than this locks the whole root, rather than hold a descriptor for each.
const MAX_FILE_LOCKS: usize = 64;

const ROOT: &str = "the workspace";

#[derive(Default)]
pub(super) struct Locks {
    files: Vec<File>,
    root: Option<File>,
    /// No other writer can be at work.
    alone: bool,
}

impl Locks {
    pub(super) fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    pub(super) fn is_alone(&self) -> bool {
        self.alone
    }

    /// Locks the whole root, and rolls back what dead writers left.
    pub(super) fn take_root(&mut self, workspace: &Workspace) -> Result<(), Error> {
        if self.alone {
            return Ok(());
        }
        *self = Self::default();
        let _span = tracing::info_span!("lock").entered();
        let (turnstile, root) = (Journal::new(&workspace.disk).turnstile(), open_root(workspace)?);
        let mut patience = Patience::new(workspace);
        for handle in turnstile.iter().chain([&root]) {
            while !acquired(handle.try_lock()).writing(ROOT)? {
                patience.wait(ROOT)?;
            }
        }
        workspace.roll_back_pending()?;
        *self = Self { files: Vec::new(), root: Some(root), alone: true };
        Ok(())
    }

    /// Locks some files, which are all different, and shares the root with other writers of files.
    pub(super) fn take_files(&mut self, workspace: &Workspace, paths: &[&RelPath]) -> Result<(), Error> {
        if self.alone || paths.len() > MAX_FILE_LOCKS {
            return self.take_root(workspace);
        }
        let span = tracing::info_span!("lock").entered();
        let mut patience = Patience::new(workspace);
        while let Some(obstacle) = self.try_files(workspace, paths)? {
            *self = Self::default();
            patience.wait(obstacle)?;
        }
        drop(span);
        // The last holder of one of these locks may have died in mid-write.
        if Journal::new(&workspace.disk).has_abandoned() { self.take_root(workspace) } else { Ok(()) }
    }

    /// Gives what stands in the way, if anything does.
    fn try_files(&mut self, workspace: &Workspace, paths: &[&RelPath]) -> Result<Option<String>, Error> {
        let (turnstile, root) = (Journal::new(&workspace.disk).turnstile(), open_root(workspace)?);
        for handle in turnstile.iter().chain([&root]) {
            if !acquired(handle.try_lock_shared()).writing(ROOT)? {
                return Ok(Some(ROOT.to_owned()));
            }
        }
        // Locks from an earlier attempt go at the last moment, so that this writer keeps its turn.
        *self = Self { files: Vec::new(), root: Some(root), alone: false };
        for &path in paths {
            let file = match workspace.disk.open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Err(Error::Busy(path.to_string())),
                opened => opened.writing(path)?,
            };
            // A lock on a file that has just been replaced would keep nobody out.
            let is_current = || workspace.disk.stat(path).ok().flatten().is_some_and(|now| now.id == file.1.id);
            if !acquired(file.0.try_lock()).writing(path)? || !is_current() {
                return Ok(Some(path.to_string()));
            }
            self.files.push(file.0);
        }
        Ok(None)
    }

    /// Locks a new file before it gets its name, so that nobody builds on it until the change is committed.
    pub(super) fn adopt(&mut self, file: File) -> std::io::Result<()> {
        if !self.alone {
            file.lock()?;
            self.files.push(file);
        }
        Ok(())
    }

    /// Lets readers in, this process's next plan among them, but still no writers.
    pub(super) fn relaxed(self) -> Self {
        self.files.iter().for_each(|file| drop(file.try_lock_shared()));
        self
    }
}

fn open_root(workspace: &Workspace) -> Result<File, Error> {
    workspace.disk.open_folder(&RelPath::root()).map_err(Error::RootGone)
}

pub(super) fn acquired(attempt: Result<(), TryLockError>) -> std::io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// A bounded wait. Locks are polled, since a blocked `flock` can be neither timed out nor cancelled.
pub(crate) struct Patience<'a> {
    workspace: &'a Workspace,
    deadline: Instant,
    pause: Duration,
}

impl<'a> Patience<'a> {
    pub(crate) fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, deadline: Instant::now() + TIMEOUT, pause: *PAUSES.start() }
    }

    pub(crate) fn wait(&mut self, obstacle: impl ToString) -> Result<(), Error> {
        self.check(obstacle)?;
        std::thread::sleep(self.pause);
        self.pause = (self.pause * 2).min(*PAUSES.end());
        Ok(())
    }

    pub(super) fn check(&self, obstacle: impl ToString) -> Result<(), Error> {
        self.workspace.check_cancelled()?;
        if Instant::now() < self.deadline { Ok(()) } else { Err(Error::Busy(obstacle.to_string())) }
    }
}
