//! Locks across threads and processes.
//!
//! They are `flock`s on the root folder and on the files themselves, so they need no files of their
//! own, cover hard links, and end with their process. Writers cannot deadlock, since each takes the
//! roots that it is in from the outermost inwards, and then all of its files or none.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;

use super::commit_error::CommitError;
use super::nesting::Level;
use crate::disk::Lock;
use crate::error::{Error, WithPath};
use crate::quota::{Quota, Share};
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// A change to more files than this locks the whole root, rather than hold a descriptor for each.
const MAX_FILE_LOCKS: usize = 64;
/// What a writer has open beside the locks of its files.
const OTHER_DESCRIPTORS: usize = 32;

/// Writers leave half of the descriptors to readers and connections.
static DESCRIPTORS: LazyLock<Quota> =
    LazyLock::new(|| Quota::new(devkit_platform::open_file_limit() / 2));

const ROOT: &str = "the workspace";

/// Whether a writer has the locks of the files that it changes. If not, it waits for readers before
/// writing in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileLocks {
    Held,
    NotHeld,
}

pub(crate) struct Locks {
    files: Vec<Lock>,
    /// Of this root, and of each other that it is in.
    roots: Vec<Lock>,
    /// No other writer can be at work.
    alone: bool,
    /// They were held before the plan was made, and have not been given up for a wait since.
    is_unbroken: bool,
    descriptors: Share<'static>,
}

impl Default for Locks {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            roots: Vec::new(),
            alone: false,
            is_unbroken: false,
            descriptors: DESCRIPTORS.share(),
        }
    }
}

impl Locks {
    pub(super) fn is_held(&self) -> bool {
        !self.roots.is_empty()
    }

    pub(super) fn is_alone(&self) -> bool {
        self.alone
    }

    pub(super) fn is_unbroken(&self) -> bool {
        self.is_unbroken
    }

    /// Locks the whole root, and ends what dead writers left.
    pub(crate) fn take_root(&mut self, workspace: &Workspace) -> Result<(), Error> {
        if self.alone {
            return Ok(());
        }
        *self = Self::default();
        let _span = tracing::info_span!("lock").entered();
        let mut timeout = workspace.lock_timeout();
        let mut wait_for = |mut folder: File| loop {
            folder = match Lock::exclusive_or_back(folder).writing(ROOT)? {
                Ok(lock) => return Ok::<_, Error>(lock),
                Err(folder) => folder,
            };
            timeout.wait(ROOT)?;
        };
        let mut roots = Vec::new();
        for Level {
            folder,
            queue,
            is_root,
        } in workspace.levels().writing(ROOT)?
        {
            if is_root {
                let _queue = queue.map(&mut wait_for).transpose()?;
                roots.push(wait_for(folder)?);
            } else {
                roots.extend(share_if_possible(folder));
            }
        }
        workspace.end_pending()?;
        workspace.memory.note_locks();
        self.roots = roots;
        self.alone = true;
        Ok(())
    }

    /// Locks some files, which are all different, and shares the root with other writers of files.
    pub(super) fn take_files(
        &mut self,
        workspace: &Workspace,
        paths: &[&RelPath],
        new_files: usize,
    ) -> Result<(), CommitError> {
        // A file's successor is locked too.
        let descriptors = (2 * paths.len() + new_files + OTHER_DESCRIPTORS) as u64;
        // A new file has no lock before it has a name, so only the rename keeps two writers apart.
        let may_overwrite = new_files > 0 && !devkit_platform::renames_without_replacing();
        if self.alone
            || may_overwrite
            || paths.len().max(new_files) > MAX_FILE_LOCKS
            || descriptors > DESCRIPTORS.capacity()
        {
            return Ok(self.take_root(workspace)?);
        }
        let span = tracing::info_span!("lock").entered();
        if self.is_held() {
            self.descriptors.force_to(descriptors);
        } else {
            self.descriptors
                .raise_to(descriptors, &workspace.cancellation)?;
        }
        workspace.memory.note_locks();
        let mut timeout = workspace.lock_timeout();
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
            self.files.clear();
            self.roots.clear();
            self.is_unbroken = false;
            timeout.wait(obstacle)?;
        }
        drop(span);
        // The last holder of one of these locks may have died in mid-write. A dying process loses
        // its locks one by one, so its change may not look abandoned yet.
        let journal = workspace.journal();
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
        let mut roots = Vec::new();
        for Level {
            folder: root,
            queue,
            is_root,
        } in workspace.levels().writing(ROOT)?
        {
            if !is_root {
                roots.extend(share_if_possible(root));
                continue;
            }
            let queue = queue.map(Lock::shared).transpose().writing(ROOT)?;
            match (queue, Lock::shared(root).writing(ROOT)?) {
                (None | Some(Some(_)), Some(root)) => roots.push(root),
                _ => return Ok(Some(ROOT.to_owned())),
            }
        }
        // Locks from an earlier attempt go at the last moment, so that this writer keeps its turn.
        self.files.clear();
        self.roots = roots;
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
    pub(super) fn adopt(&mut self, file: File) -> io::Result<()> {
        if !self.alone {
            self.files
                .push(Lock::exclusive(file)?.ok_or(ErrorKind::AlreadyExists)?);
        }
        Ok(())
    }

    /// Lets readers in, this process's next plan among them, but still no writers.
    pub(super) fn relaxed(mut self) -> Self {
        self.files.iter().for_each(Lock::share);
        self.is_unbroken = self.is_held();
        self
    }
}

/// Keeps out the first writer of a folder that is no root yet. A lock that it has now is some other
/// program's.
fn share_if_possible(folder: File) -> Option<Lock> {
    Lock::shared(folder).ok().flatten()
}
