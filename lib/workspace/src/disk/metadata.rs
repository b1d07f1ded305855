use std::fs::File;
use std::io;
use std::time::{Duration, SystemTime};

use rustix::fs::{FileType, Stat};
use serde::{Deserialize, Serialize};

/// How long after one change another may get the same timestamp: with the kernel's clock, and on a
/// file system that keeps only seconds, or every other second.
const FINE_TICK: Duration = Duration::from_millis(100);
const COARSE_TICK: Duration = Duration::from_millis(2100);

/// What a directory entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Directory,
    /// A symbolic link.
    Symlink,
    /// A FIFO, socket or device. These are never opened.
    Special,
}

/// What the file system records about an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// What it is.
    pub kind: Kind,
    /// Its size in bytes.
    pub len: u64,
    /// Its permission bits.
    pub mode: u32,
    /// Its owner.
    pub uid: u32,
    /// Its group.
    pub gid: u32,
    /// When it was last read.
    pub accessed: SystemTime,
    /// When its content last changed, or so a program has claimed.
    pub modified: SystemTime,
    /// When its content or metadata last changed. No program can set this.
    pub changed: SystemTime,
    pub(crate) id: FileId,
    pub(crate) links: u64,
    /// The space that it takes.
    pub(crate) disk_bytes: u64,
}

/// The same for every name of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FileId {
    pub(crate) device: u64,
    inode: u64,
}

impl Kind {
    pub(crate) fn described(self) -> &'static str {
        match self {
            Self::File => "a file",
            Self::Directory => "a directory",
            Self::Symlink => "a symlink",
            Self::Special => "a FIFO, socket or device",
        }
    }
}

impl Metadata {
    pub(crate) fn of(file: &File) -> io::Result<Self> {
        Ok(rustix::fs::fstat(file)?.into())
    }

    /// Whether both describe one file, with no change in between that its timestamps would show.
    pub(crate) fn is_same_state(&self, other: &Self) -> bool {
        (self.id, self.len, self.modified, self.changed)
            == (other.id, other.len, other.modified, other.changed)
    }

    /// Whether the entry was so old when it was `read` that any later change has new timestamps.
    pub fn is_settled(&self, read: SystemTime) -> bool {
        let since_1970 = self.changed.duration_since(SystemTime::UNIX_EPOCH);
        let is_fine = since_1970.is_ok_and(|since| since.subsec_nanos() > 0);
        let tick = if is_fine { FINE_TICK } else { COARSE_TICK };
        read.duration_since(self.changed)
            .is_ok_and(|age| age > tick)
    }
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        match file_type {
            FileType::RegularFile => Self::File,
            FileType::Directory => Self::Directory,
            FileType::Symlink => Self::Symlink,
            _ => Self::Special,
        }
    }
}

impl From<Stat> for Metadata {
    #[allow(
        clippy::unnecessary_cast,
        reason = "the fields' types differ between systems"
    )]
    fn from(stat: Stat) -> Self {
        Self {
            kind: FileType::from_raw_mode(stat.st_mode).into(),
            len: stat.st_size as u64,
            mode: stat.st_mode as u32 & 0o7777,
            uid: stat.st_uid,
            gid: stat.st_gid,
            accessed: time(stat.st_atime as i64, stat.st_atime_nsec as u64),
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as u64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as u64),
            id: FileId {
                device: stat.st_dev as u64,
                inode: stat.st_ino as u64,
            },
            links: stat.st_nlink as u64,
            disk_bytes: stat.st_blocks as u64 * 512,
        }
    }
}

fn time(seconds: i64, nanoseconds: u64) -> SystemTime {
    let epoch = SystemTime::UNIX_EPOCH;
    let distance = Duration::from_secs(seconds.unsigned_abs());
    let whole = if seconds < 0 {
        epoch.checked_sub(distance)
    } else {
        epoch.checked_add(distance)
    };
    whole
        .and_then(|whole| whole.checked_add(Duration::from_nanos(nanoseconds)))
        .unwrap_or(epoch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_trusted_only_once_its_clock_has_moved_on() {
        let file = Metadata::of(&tempfile::tempfile().unwrap()).unwrap();
        let at = |millis| SystemTime::UNIX_EPOCH + Duration::from_millis(millis);
        let is_settled = |(changed, read)| {
            let changed = at(changed);
            Metadata { changed, ..file }.is_settled(at(read))
        };
        let cases = [
            (5001, 5050),
            (5001, 5200),
            (5000, 6900),
            (5000, 7200),
            (9001, 5000),
        ];
        assert_eq!(cases.map(is_settled), [false, true, false, true, false]);
    }
}
