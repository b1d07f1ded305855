//! Locks across threads and processes.
//!
//! They are `flock`s on the root folder and on the files themselves, so they need no files of their
//! own, cover hard links, and end with their process. A writer takes all that it needs or none, so
//! writers cannot deadlock.

use std::fs::File;
use std::io::ErrorKind;

use super::stale::CommitError;
use crate::disk::Lock;
use crate::error::{Error, WithPath};
use crate::journal::Journal;
use crate::lock_timeout::LockTimeout;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// A change to more files than this locks the whole root, rather than hold a descriptor for each.
const MAX_FILE_LOCKS: usize = 64;

const ROOT: &str = "the workspace";

/// Whether a writer has the locks of the files that it changes. If not, it waits for readers before
/// writing in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileLocks {
    Held,
    NotHeld,
}

#[derive(Default)]
pub(super) struct Locks {
    files: Vec<Lock>,
    _root: Option<Lock>,
    /// No other writer can be at work.
    alone: bool,
}

impl Locks {
    /// Locks the whole root, and rolls back what dead writers left.
    pub(super) fn take_root(&mut self, workspace: &Workspace) -> Result<(), Error> {
        if self.alone {
            return Ok(());
        }
        *self = Self::default();
        let _span = tracing::info_span!("lock").entered();
        let mut timeout = LockTimeout::new(&workspace.cancellation);
        let mut wait_for = |folder: File| loop {
            match folder.try_clone().and_then(Lock::exclusive).writing(ROOT)? {
                Some(lock) => return Ok::<_, Error>(lock),
                None => timeout.wait(ROOT)?,
            }
        };
        let _queue = Journal::new(&workspace.disk)
            .queue_handle()
            .map(&mut wait_for)
            .transpose()?;
        let root = wait_for(open_root(workspace)?)?;
        workspace.roll_back_pending()?;
        *self = Self {
            files: Vec::new(),
            _root: Some(root),
            alone: true,
        };
        Ok(())
    }

    /// Locks some files, which are all different, and shares the root with other writers of files.
    pub(super) fn take_files(
        &mut self,
        workspace: &Workspace,
        paths: &[&RelPath],
    ) -> Result<(), CommitError> {
        if self.alone || paths.len() > MAX_FILE_LOCKS {
            return Ok(self.take_root(workspace)?);
        }
        let span = tracing::info_span!("lock").entered();
        let mut timeout = LockTimeout::new(&workspace.cancellation);
        loop {
            let obstacle = match self.try_files(workspace, paths) {
                // Descriptors have run out, or the file system does not lock files that are open
                // only for reading.
                Err(CommitError::Failed(Error::Write { .. })) => {
                    return Ok(self.take_root(workspace)?);
                }
                Ok(Some(obstacle)) => obstacle,
                Ok(None) => break,
                Err(error) => return Err(error),
            };
            *self = Self::default();
            timeout.wait(obstacle)?;
        }
        drop(span);
        // The last holder of one of these locks may have died in mid-write. A dying process loses
        // its locks one by one, so its change may not look abandoned yet.
        let journal = Journal::new(&workspace.disk);
        if journal.is_busy() && (journal.is_changing(paths) || journal.has_abandoned()) {
            self.take_root(workspace)?;
        }
        Ok(())
    }

    /// Gives what stands in the way, if anything does.
    fn try_files(
        &mut self,
        workspace: &Workspace,
        paths: &[&RelPath],
    ) -> Result<Option<String>, CommitError> {
        let queue = Journal::new(&workspace.disk)
            .queue_handle()
            .map(Lock::shared)
            .transpose()
            .writing(ROOT)?;
        let (None | Some(Some(_)), Some(root)) =
            (&queue, Lock::shared(open_root(workspace)?).writing(ROOT)?)
        else {
            return Ok(Some(ROOT.to_owned()));
        };
        // Locks from an earlier attempt go at the last moment, so that this writer keeps its turn.
        *self = Self {
            files: Vec::new(),
            _root: Some(root),
            alone: false,
        };
        for &path in paths {
            let (file, opened) = match workspace.disk.open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return Err(CommitError::Stale(path.clone()));
                }
                opened => opened.writing(path)?,
            };
            // A lock on a file that has just been replaced would keep nobody out.
            let is_current = || {
                workspace
                    .disk
                    .stat(path)
                    .ok()
                    .flatten()
                    .is_some_and(|now| now.id == opened.id)
            };
            match Lock::exclusive(file).writing(path)? {
                Some(lock) if is_current() => self.files.push(lock),
                _ => return Ok(Some(path.to_string())),
            }
        }
        Ok(None)
    }

    /// Whether the changed files have locks of their own. With the whole root locked they have
    /// none.
    pub(super) fn file_locks(&self) -> FileLocks {
        if self.alone {
            FileLocks::NotHeld
        } else {
            FileLocks::Held
        }
    }

    /// Locks a new file before it gets its name, so that nobody builds on it until the change is
    /// committed.
    pub(super) fn adopt(&mut self, file: File) -> std::io::Result<()> {
        if !self.alone {
            self.files.push(Lock::wait_for(file)?);
        }
        Ok(())
    }

    /// Lets readers in, this process's next plan among them, but still no writers.
    pub(super) fn relaxed(self) -> Self {
        self.files.iter().for_each(Lock::share);
        self
    }
}

fn open_root(workspace: &Workspace) -> Result<File, Error> {
    workspace
        .disk
        .open_folder(&RelPath::root())
        .map_err(Error::RootGone)
}
