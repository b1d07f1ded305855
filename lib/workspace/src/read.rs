//! Reading files, and the proof of what was read.

use std::fs::{File, TryLockError};
use std::io::Read;
use std::time::{Duration, Instant, SystemTime};

use devkit_text::{Encoding, Text, TextReader};

use crate::disk::{Kind, MAX_FILE_BYTES, Metadata, Snapshot, Stamp, read_up_to};
use crate::error::{Error, WithPath};
use crate::path::VisiblePath;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// How long a reader respects a lock while no write is in the journal. After that it is another
/// program's.
const FOREIGN_LOCK: Duration = Duration::from_millis(200);
/// A file that is read whole also becomes text, an index of lines, and a diff or a new version.
const MEMORY_PER_BYTE: u64 = 6;
/// The memory for a smaller file is not counted.
const LARGE_FILE_BYTES: u64 = 256 << 10;

/// Proof of what a file held when it was read. A rewrite needs it, and is planned again if it has
/// gone stale.
#[derive(Clone, Debug)]
pub struct Origin {
    pub(crate) path: VisiblePath,
    pub(crate) metadata: Metadata,
    pub(crate) stamp: Stamp,
    /// What `--encoding` says.
    legacy: Option<&'static Encoding>,
}

/// A text file that is being read.
pub type TextStream = TextReader<File>;

/// What this process may do with an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the three Unix permissions")]
pub struct Access {
    pub read: bool,
    pub write: bool,
    pub execute: bool,
}

impl Origin {
    /// For a file that only Devkit itself has named, and that is never decoded.
    pub(crate) fn of(path: RelPath, found: &Snapshot) -> Self {
        let path = VisiblePath {
            path,
            kind: Some(Kind::File),
            protected: false,
            has_secret_alias: false,
        };
        Self {
            path,
            metadata: found.metadata,
            stamp: found.stamp(),
            legacy: None,
        }
    }

    /// The file.
    pub fn path(&self) -> &VisiblePath {
        &self.path
    }

    /// Its metadata when it was read.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The stamp of its bytes.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Decodes the bytes that were read with it.
    pub fn decode(&self, bytes: Vec<u8>) -> Result<Text, Error> {
        Text::decode_with(bytes, self.legacy).ok_or_else(|| Error::Binary(self.path.to_string()))
    }
}

impl Workspace {
    /// Reads a whole file of at most `limit` bytes, which [`MAX_FILE_BYTES`] caps.
    pub fn read(&self, path: &VisiblePath, limit: u64) -> Result<(Origin, Vec<u8>), Error> {
        let limit = limit.min(MAX_FILE_BYTES);
        let too_large = |size| Error::TooLarge {
            path: path.to_string(),
            size,
            limit,
        };
        let (mut file, mut metadata) = self.open(path)?;
        if (LARGE_FILE_BYTES..=limit).contains(&metadata.len) {
            // Those who have the memory may be waiting for this file's lock.
            drop(file);
            self.reserve_memory(MEMORY_PER_BYTE * metadata.len)?;
            (file, metadata) = self.open(path)?;
        }
        if metadata.len > limit {
            return Err(too_large(metadata.len));
        }
        let bytes =
            self.noting_failure(read_up_to(&file, metadata.len, limit + 1).reading(path))?;
        if bytes.len() as u64 > limit {
            return Err(too_large(bytes.len() as u64));
        }
        let legacy = self.settings().encoding;
        Ok((
            Origin {
                path: path.clone(),
                metadata,
                stamp: Stamp::of(&bytes),
                legacy,
            },
            bytes,
        ))
    }

    /// Reads a whole text file.
    pub fn read_text(&self, path: &VisiblePath) -> Result<(Origin, Text), Error> {
        let (origin, bytes) = self.read(path, MAX_FILE_BYTES)?;
        origin.decode(bytes).map(|text| (origin, text))
    }

    /// Opens a text file of any size, to be read in bounded memory.
    pub fn stream_text(&self, path: &VisiblePath) -> Result<TextStream, Error> {
        let (file, metadata) = self.open(path)?;
        let head = read_up_to(&file, metadata.len, TextStream::HEAD_BYTES as u64);
        let reader = head.and_then(|mut head| {
            let whole = (metadata.len + 1).min(TextStream::WHOLE_BYTES as u64) as usize;
            head.reserve_exact(whole.saturating_sub(head.len()));
            TextReader::new(head, file, self.settings().encoding)
        });
        let reader = self.noting_failure(reader.reading(path))?;
        reader.ok_or_else(|| Error::Binary(path.to_string()))
    }

    /// Opens any file, to read its bytes as they are.
    pub fn stream_bytes(&self, path: &VisiblePath) -> Result<impl Read + use<>, Error> {
        Ok(self.open(path)?.0)
    }

    /// Describes an entry that exists.
    pub fn metadata(&self, path: &VisiblePath) -> Result<Metadata, Error> {
        self.disk
            .stat(&path.path)
            .reading(path)?
            .ok_or_else(|| Error::NotFound(path.to_string()))
    }

    /// Whether an entry still has the metadata that it once had.
    pub fn is_unchanged(&self, path: &VisiblePath, known: &Metadata) -> bool {
        self.disk.is_still(&path.path, known)
    }

    /// When an entry was made, if the file system records that.
    pub fn birth(&self, path: &VisiblePath) -> Option<SystemTime> {
        self.disk.birth(&path.path)
    }

    /// What this process may do with an entry.
    pub fn access(&self, path: &VisiblePath) -> Access {
        let allows = |access| self.disk.check_access(&path.path, access).is_ok();
        Access {
            read: allows(rustix::fs::Access::READ_OK),
            write: allows(rustix::fs::Access::WRITE_OK),
            execute: allows(rustix::fs::Access::EXEC_OK),
        }
    }

    /// Opens a file with a shared lock, which keeps out writers that work in place. Closing the
    /// file ends it. It is no evidence of anything, so a copy in a starting process can only make a
    /// writer poll again.
    fn open(&self, path: &VisiblePath) -> Result<(File, Metadata), Error> {
        // Work on many files comes by here often.
        devkit_platform::allow_preemption();
        self.check_cancelled()?;
        path.expect(Kind::File)?;
        self.check_not_secret(path)?;
        self.noting_failure(self.open_when_free(path))
    }

    fn open_when_free(&self, path: &VisiblePath) -> Result<(File, Metadata), Error> {
        let mut timeout = self.lock_timeout();
        let started = Instant::now();
        loop {
            let (file, metadata) = self.disk.open(&path.path).reading(path)?;
            // Where locks do not work, there is no writer either.
            if !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
                return Ok((file, metadata));
            }
            if self.journal().is_busy() {
                timeout.wait(path)?;
            } else if metadata.len == 0
                || started.elapsed() > FOREIGN_LOCK
                || timeout.wait(path).is_err()
            {
                return Ok((file, metadata));
            }
        }
    }
}
