//! What is on disk about a command while it runs.
//!
//! Its file is locked by the program that started it, and by the launcher, which sets the file's
//! time when the command's last process has ended. So a file that nobody has locked is that of a
//! command whose program was killed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::cache::{Cache, INDEX, LAST_RUN, RUNS};
use super::guarded::Guarded;
use super::index::Index;
use super::overlap::EarlierVersions;
use crate::disk::Lock;
use crate::journal::Position;
use crate::relative::RelPath;

/// The time of a run's file until its launcher sets it, which one that is killed never does.
const NOT_ENDED: SystemTime = SystemTime::UNIX_EPOCH;

/// What is known from before a command, apart from the index.
#[derive(Serialize, Deserialize)]
pub(super) struct Before {
    pub(super) position: Position,
    /// The outermost entries that walks skipped, or could not list.
    pub(super) ignored: Vec<RelPath>,
    pub(super) guarded: Guarded,
    pub(super) earlier_versions: EarlierVersions,
}

/// Dropping it deletes the files.
pub(super) struct Run {
    path: PathBuf,
    lock: Lock,
}

impl Run {
    /// The caller has the cache locked. With `has_index`, the index as it is now is kept too.
    pub(super) fn begin(cache: &Cache, before: &Before, has_index: bool) -> io::Result<Self> {
        let name = uuid::Uuid::new_v4().simple().to_string();
        // Names are all as long, and ext4 would write a truncated file out at once.
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(cache.path(LAST_RUN))?
            .write_all(name.as_bytes())?;
        let path = cache.path(RUNS).join(name);
        let lock = Lock::shared(File::create_new(&path)?)?.ok_or(io::ErrorKind::WouldBlock)?;
        let run = Self { path, lock };
        (&*run.lock).write_all(&postcard::to_stdvec(before).map_err(io::Error::other)?)?;
        run.lock.set_modified(NOT_ENDED)?;
        if has_index {
            let index = cache.path(INDEX);
            fs::hard_link(&index, run.index_path())
                .or_else(|_| fs::copy(&index, run.index_path()).map(drop))?;
        } else {
            // An empty file is no index, but shows that the command has not finished.
            File::create(run.index_path())?;
        }
        Ok(run)
    }

    /// The runs that no program looks after.
    pub(super) fn abandoned(cache: &Cache) -> impl Iterator<Item = Self> + use<> {
        run_files(cache).filter_map(|path| {
            let lock = Lock::exclusive(File::open(&path).ok()?).ok()??;
            // An empty one is just being begun, and a missing one has just ended.
            let is_begun = fs::metadata(&path).is_ok_and(|file| file.len() > 0);
            is_begun.then(|| Self { path, lock })
        })
    }

    /// What is known from before one of the commands that are running.
    pub(super) fn any_before(cache: &Cache) -> Option<Before> {
        run_files(cache).find_map(|path| read_before(&path))
    }

    /// Whether a command has yet to be dealt with. A run lasts longer, until its last process ends.
    pub(super) fn any_unfinished(cache: &Cache) -> bool {
        index_files(cache).next().is_some()
    }

    /// The indexes that runs hold on to.
    pub(super) fn indexes(cache: &Cache) -> Vec<Index> {
        index_files(cache).map(|path| Index::load(&path)).collect()
    }

    /// Where the commands began that have yet to be dealt with.
    pub(super) fn starts(cache: &Cache) -> Vec<(Position, Index)> {
        let read = |index: PathBuf| {
            let before = read_before(&index.with_extension(""))?;
            Some((before.position, Index::load(&index)))
        };
        index_files(cache).filter_map(read).collect()
    }

    /// Whether another command has begun since this one.
    pub(super) fn is_followed(&self, cache: &Cache) -> bool {
        fs::read_to_string(cache.path(LAST_RUN)).is_ok_and(|name| !self.path.ends_with(name))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// What an abandoned run has left, and when its command ended.
    pub(super) fn read(&self) -> io::Result<(Before, Option<Index>, Option<SystemTime>)> {
        let mut bytes = Vec::new();
        (&*self.lock).read_to_end(&mut bytes)?;
        let before = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
        // An empty index in place of a damaged one would make every file look new.
        let index = fs::read(self.index_path())
            .ok()
            .and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let ended = self.lock.metadata()?.modified()?;
        Ok((before, index, (ended != NOT_ENDED).then_some(ended)))
    }

    /// Notes that the command's changes have been dealt with.
    pub(super) fn release_index(&self) {
        let _ = fs::remove_file(self.index_path());
    }

    fn index_path(&self) -> PathBuf {
        self.path.with_extension(INDEX)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.release_index();
        let _ = fs::remove_file(&self.path);
    }
}

fn read_before(path: &Path) -> Option<Before> {
    postcard::from_bytes(&fs::read(path).ok()?).ok()
}

fn run_files(cache: &Cache) -> impl Iterator<Item = PathBuf> + use<> {
    files_in(cache).filter(|path| path.extension().is_none())
}

/// A run has one until its command's changes have been dealt with.
fn index_files(cache: &Cache) -> impl Iterator<Item = PathBuf> + use<> {
    files_in(cache).filter(|path| path.extension().is_some())
}

fn files_in(cache: &Cache) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(cache.path(RUNS))
        .into_iter()
        .flatten()
        .flatten();
    entries.map(|entry| entry.path())
}
