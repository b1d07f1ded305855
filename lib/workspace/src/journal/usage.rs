use std::time::{Duration, SystemTime};

use super::handle::Journal;
use super::layout::RECORD;
use super::record::Record;
use super::stored::Stored;
use crate::relative::RelPath;

/// For this long a removal is never dropped.
const REMOVALS_STAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What a change counts for in the history.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Usage {
    pub(super) bytes: u64,
    pub(super) is_removal: bool,
    /// The history's size that its writer allowed.
    pub(super) limit: u64,
    time: SystemTime,
}

impl Usage {
    pub(crate) fn of(record: &Record) -> Self {
        Self {
            bytes: record.size,
            is_removal: record.is_removal(),
            limit: record.limit,
            time: record.time(),
        }
    }

    /// Whether it holds something that may exist nowhere else, and that was removed only lately.
    pub(super) fn must_stay(self) -> bool {
        self.is_removal && self.time + REMOVALS_STAY > SystemTime::now()
    }
}

impl Journal<'_> {
    /// Of a change whose record is damaged or private to the superuser, this goes by what its
    /// folder shows.
    pub(super) fn usage_of(self, folder: &RelPath) -> Usage {
        let modified = || {
            self.disk
                .stat(folder)
                .ok()
                .flatten()
                .map_or(SystemTime::UNIX_EPOCH, |found| found.modified)
        };
        if let Ok(stored) = Stored::read(self.disk, folder.clone()) {
            let usage = Usage::of(&stored.record);
            // One from the future would stay for ever.
            return if usage.time > SystemTime::now() {
                Usage {
                    time: modified(),
                    ..usage
                }
            } else {
                usage
            };
        }
        let entries = self.disk.list(folder).unwrap_or_default();
        Usage {
            bytes: self.disk.disk_bytes(folder),
            is_removal: entries.iter().any(|(name, _)| name != RECORD),
            limit: 0,
            time: modified(),
        }
    }
}
