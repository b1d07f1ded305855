//! The state of each file before a command. As with git's index, a file whose timestamps are as
//! they were is not read again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, INDEX};
use crate::disk::{Barrier, Disk, FileId, Kind, MAX_FILE_BYTES, Metadata, Stamp};
use crate::error::is_missing_or_forbidden;
use crate::relative::RelPath;

const MAX_ENTRIES: usize = 200_000;
const MAX_TOTAL_BYTES: u64 = 2 << 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Index(pub(super) HashMap<RelPath, Entry>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) content: Content,
    pub(super) mode: u32,
    pub(super) id: FileId,
    /// A hash of its identity, size and times.
    signature: u64,
    /// It was read at least a tick after it last changed, so any change since has new times.
    is_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Content {
    Folder,
    Symlink(OsString),
    File(Stamp),
    /// A file that is too large, or that cannot be read.
    Unknown,
}

impl Index {
    /// An index that is missing or damaged is empty.
    pub(super) fn load(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap_or_default();
        postcard::from_bytes(&bytes).unwrap_or_default()
    }

    /// Takes in the `entries` that were found at a time, and copies the files that have changed.
    /// Says whether there was anything to do.
    pub(super) fn update(
        &mut self,
        disk: &Disk,
        cache: &Cache,
        entries: &[(RelPath, Metadata)],
        time: SystemTime,
    ) -> io::Result<bool> {
        check_limits(entries)?;
        let is_current = |path, found| self.0.get(path).is_some_and(|known| known.is_surely(found));
        let stale: Vec<_> = entries
            .iter()
            .filter(|(path, found)| !is_current(path, found))
            .collect();
        if stale.is_empty() && entries.len() == self.0.len() {
            return Ok(false);
        }
        let barrier = Mutex::new(Barrier::default());
        let keep = |file| {
            let (stamp, copy) = cache.keep(file)?;
            let mut barrier = barrier.lock().unwrap_or_else(PoisonError::into_inner);
            copy.map_or(Ok(()), |copy| barrier.add(&copy))
                .map(|()| stamp)
        };
        let renewed = stale.into_par_iter().map(|(path, found)| {
            let content = Content::read(disk, path, found, keep)?;
            Ok((path.clone(), Entry::new(content, found, time)))
        });
        let renewed = renewed.collect::<io::Result<Vec<_>>>()?;
        // After a power cut, the index must not name a copy that never reached the disk.
        barrier
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .wait()?;
        self.0.extend(renewed);
        if self.0.len() > entries.len() {
            let present = entries
                .iter()
                .filter_map(|(path, _)| self.0.remove_entry(path));
            self.0 = present.collect();
        }
        Ok(true)
    }

    /// Replaces the file whole, since running commands hold links to the old one.
    pub(super) fn save(&self, cache: &Cache) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(cache.path(""))?;
        file.write_all(&postcard::to_stdvec(self).map_err(io::Error::other)?)?;
        file.persist(cache.path(INDEX))?;
        Ok(())
    }

    /// The stamps of the copies that it needs.
    pub(super) fn stamps(&self) -> impl Iterator<Item = Stamp> {
        self.0.values().filter_map(|entry| match entry.content {
            Content::File(stamp) => Some(stamp),
            _ => None,
        })
    }
}

impl Entry {
    pub(super) fn new(content: Content, found: &Metadata, read_at: SystemTime) -> Self {
        Self {
            // Reading again would tell no more of a file whose content is not known.
            is_settled: content == Content::Unknown || found.is_settled(read_at),
            content,
            mode: found.mode,
            id: found.id,
            signature: signature(found),
        }
    }

    /// Whether an entry is known, without reading it, to be as it was.
    pub(super) fn is_surely(&self, found: &Metadata) -> bool {
        match self.content {
            Content::Folder => found.kind == Kind::Directory && found.mode == self.mode,
            _ => self.is_settled && self.signature == signature(found),
        }
    }
}

impl Content {
    /// What an entry holds. A file is given to `stamp`.
    pub(super) fn read(
        disk: &Disk,
        path: &RelPath,
        found: &Metadata,
        stamp: impl FnOnce(std::fs::File) -> io::Result<Stamp>,
    ) -> io::Result<Self> {
        let unknown_if_closed = |error: io::Error| match is_missing_or_forbidden(&error) {
            true => Ok(Self::Unknown),
            false => Err(error),
        };
        match found.kind {
            Kind::Directory => Ok(Self::Folder),
            Kind::Symlink => disk
                .read_link(path)
                .map(|target| Self::Symlink(target.into()))
                .or_else(unknown_if_closed),
            Kind::File if found.len <= MAX_FILE_BYTES => match disk.open(path) {
                Ok((file, _)) => stamp(file).map(Self::File),
                Err(error) => unknown_if_closed(error),
            },
            Kind::File | Kind::Special => Ok(Self::Unknown),
        }
    }
}

fn signature(found: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (found.id, found.len, found.modified, found.changed).hash(&mut hasher);
    hasher.finish()
}

fn check_limits(entries: &[(RelPath, Metadata)]) -> io::Result<()> {
    let sizes = entries.iter().map(|(_, found)| found.len);
    let total: u64 = sizes.filter(|len| *len <= MAX_FILE_BYTES).sum();
    if entries.len() > MAX_ENTRIES || total > MAX_TOTAL_BYTES {
        return Err(io::Error::other(format!(
            "the root has over {MAX_ENTRIES} entries or {} GiB that git does not ignore",
            MAX_TOTAL_BYTES >> 30
        )));
    }
    Ok(())
}
