use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::content::{MAX_FILE_BYTES, Stamp};
use super::handle::Disk;
use super::metadata::{FileId, Kind};
use crate::relative::RelPath;

impl Disk {
    /// Stamps a tree by its names, its sizes and as much of its content as fits in memory. Times
    /// stay out, since they differ after an edit has been undone.
    ///
    /// Each entry is given by its path below the top and by where it is now, in path order.
    /// `planned` knows the files that are to get other bytes first. Digests are stored, so this
    /// must always give the same.
    pub(crate) fn digest(
        &self,
        entries: &[(PathBuf, RelPath)],
        planned: impl Fn(FileId) -> Option<Stamp>,
    ) -> io::Result<Stamp> {
        let mut summary = Vec::new();
        let mut budget = MAX_FILE_BYTES;
        for (below, path) in entries {
            if !below.as_os_str().is_empty() {
                summary.push(b'/');
            }
            summary.extend(below.as_os_str().as_bytes());
            summary.push(0);
            let Some(found) = self.stat(path)?.filter(|found| found.kind == Kind::File) else {
                continue;
            };
            let planned = planned(found.id);
            let len = planned.map_or(found.len, |stamp| stamp.len);
            summary.extend(len.to_le_bytes());
            if let Some(left) = budget.checked_sub(len) {
                budget = left;
                let content = planned.or_else(|| self.stamp(path).ok().flatten());
                summary.extend(
                    content
                        .iter()
                        .flat_map(|stamp| stamp.version().into_bytes()),
                );
            }
        }
        Ok(Stamp::of(&summary))
    }
}
