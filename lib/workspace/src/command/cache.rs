//! A root's folder in the user's cache, where no confined command reaches.
//!
//! ```text
//! devkit/HASH/
//!   root       the root's path
//!   index      the state of each file, and the name of its copy
//!   objects/   the copies, each named by the hash of its bytes
//!   runs/      what is known about the commands that are running
//!   last_run   the name of the one that began last
//!   output/    the output that was too long for a reply
//! ```
//!
//! Nothing here is a stored format: whatever cannot be read is made again.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::disk::{Lock, Stamp};
use crate::workspace::Workspace;

pub(super) const INDEX: &str = "index";
pub(super) const RUNS: &str = "runs";
pub(super) const LAST_RUN: &str = "last_run";
pub(super) const OUTPUT: &str = "output";
const OBJECTS: &str = "objects";
const ROOT: &str = "root";
/// The folder of a root in which no command has run for this long is deleted.
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Cache {
    folder: PathBuf,
}

impl Workspace {
    /// The folder that holds the caches of all roots.
    pub(super) fn caches(&self) -> Option<PathBuf> {
        self.settings().cache.clone().or_else(|| {
            let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
            let base = configured
                .filter(|base| base.is_absolute())
                .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
            Some(base.join("devkit"))
        })
    }

    /// This root's cache, which need not exist.
    pub(super) fn cache(&self) -> io::Result<Cache> {
        let caches = self
            .caches()
            .ok_or_else(|| io::Error::other("there is no home folder"))?;
        let name = Stamp::of(self.host_path().as_os_str().as_bytes()).hex();
        Ok(Cache {
            folder: caches.join(name),
        })
    }

    /// This root's cache, which is made if it is missing.
    pub(super) fn prepared_cache(&self) -> io::Result<Cache> {
        let cache = self.cache()?;
        if ![OBJECTS, RUNS, OUTPUT, ROOT]
            .iter()
            .all(|name| cache.path(name).exists())
        {
            cache.make(self.host_path()).map_err(|cause| {
                let advice = "XDG_CACHE_HOME names another";
                io::Error::other(format!(
                    "the cache folder cannot be used ({cause}); {advice}"
                ))
            })?;
        }
        Ok(cache)
    }
}

impl Cache {
    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Keeps other programs from changing the index, and from deleting copies.
    pub(super) fn lock(&self, workspace: &Workspace) -> io::Result<Lock> {
        workspace.lock_timeout().lock(File::open(&self.folder)?)
    }

    /// A file with no name, on a disk and not in memory as the temporary folder may be.
    pub(super) fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.folder)
    }

    /// Keeps a copy of a file. Gives its stamp, and the copy if it is new and so not synced yet.
    pub(super) fn keep(&self, mut file: File) -> io::Result<(Stamp, Option<File>)> {
        let stamp = Stamp::of_stream(&file)?;
        if fs::metadata(self.object(stamp)).is_ok_and(|copy| copy.len() == stamp.len) {
            return Ok((stamp, None));
        }
        let mut copy = tempfile::NamedTempFile::new_in(self.path(OBJECTS))?;
        file.rewind()?;
        // Between two files, this clones where the file system can.
        io::copy(&mut file, copy.as_file_mut())?;
        // The original may have changed meanwhile, and a copy must hold what its name says.
        copy.rewind()?;
        let stamp = Stamp::of_stream(copy.as_file())?;
        Ok((stamp, Some(copy.persist(self.object(stamp))?)))
    }

    /// The copy that has a stamp, if it is there and whole.
    pub(super) fn open(&self, stamp: Stamp) -> io::Result<Option<File>> {
        let mut copy = match File::open(self.object(stamp)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        if Stamp::of_stream(&copy)? != stamp {
            return fs::remove_file(self.object(stamp)).map(|()| None);
        }
        copy.rewind()?;
        Ok(Some(copy))
    }

    /// Whether every copy is gone, as after somebody has cleaned up.
    pub(super) fn is_empty(&self) -> bool {
        fs::read_dir(self.path(OBJECTS)).map_or(true, |mut copies| copies.next().is_none())
    }

    /// Deletes all copies but those with some stamps.
    pub(super) fn keep_only(&self, stamps: impl Iterator<Item = Stamp>) -> io::Result<()> {
        let needed: HashSet<_> = stamps.map(|stamp| stamp.hex()).collect();
        for entry in fs::read_dir(self.path(OBJECTS))? {
            let entry = entry?;
            if !entry
                .file_name()
                .to_str()
                .is_some_and(|name| needed.contains(name))
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn object(&self, stamp: Stamp) -> PathBuf {
        self.path(OBJECTS).join(stamp.hex())
    }

    fn make(&self, root: &Path) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        builder.recursive(true).mode(0o700);
        for name in [OBJECTS, RUNS, OUTPUT] {
            builder.create(self.path(name))?;
        }
        fs::write(self.path(ROOT), root.as_os_str().as_bytes())?;
        let others = fs::read_dir(self.folder.parent().unwrap_or(&self.folder))?.flatten();
        for other in others.filter(|other| is_obsolete(&other.path())) {
            let _ = fs::remove_dir_all(other.path());
        }
        Ok(())
    }
}

/// Whether a cache's root is gone, or has long been without commands.
fn is_obsolete(folder: &Path) -> bool {
    let Ok(root) = fs::read(folder.join(ROOT)) else {
        return false;
    };
    let is_gone = !root.is_empty() && !Path::new(std::ffi::OsStr::from_bytes(&root)).exists();
    let used = fs::metadata(folder.join(RUNS)).and_then(|runs| runs.modified());
    is_gone || used.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > MAX_IDLE))
}
