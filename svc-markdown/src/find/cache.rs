//! The indexes that are kept between searches, and the proof that each is still true.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::SystemTime;

use devkit_workspace::{Metadata, VisiblePath};

use super::index::FileIndex;
use crate::collection::Coverage;
use crate::documents::Call;
use crate::error::Error;

const CAPACITY_BYTES: usize = 128 << 20;
/// The path, the metadata and the map's own share of one entry.
const ENTRY_BYTES: usize = 400;

/// Once it is full, further documents are indexed anew for each search. Making room for them would
/// be worse, since each search would then push out what the next one needs first.
pub(crate) struct IndexCache {
    entries: HashMap<OsString, Entry>,
    capacity: usize,
    /// Counts the searches.
    round: u64,
}

struct Entry {
    index: Arc<FileIndex>,
    metadata: Metadata,
    /// The file was old enough when it was read that any later change shows in its metadata.
    is_settled: bool,
    last_round: AtomicU64,
}

impl Default for IndexCache {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            capacity: CAPACITY_BYTES,
            round: 0,
        }
    }
}

impl IndexCache {
    /// Does `work` on the current index of each document. `take` also gets the index, if there is
    /// room to keep it.
    pub(super) fn each_index<T: Send>(
        &mut self,
        call: Call<'_>,
        directory: &str,
        work: impl Fn(&FileIndex) -> T + Sync,
        mut take: impl FnMut(VisiblePath, Option<Arc<FileIndex>>, T),
    ) -> Result<Coverage, Error> {
        let scope = call.scope(if directory.is_empty() { "/" } else { directory })?;
        self.round += 1;
        let used = AtomicUsize::new(self.entries.values().map(Entry::bytes).sum());
        let mut renewed = Vec::new();
        let is_full = AtomicBool::new(false);
        // An index without room is dropped where it was made, or a whole batch of them would wait
        // for `take`.
        let look_up = |path: &VisiblePath| {
            let (index, new) = self.current(call, path)?;
            let value = work(&index);
            if new
                .as_ref()
                .is_none_or(|entry| self.make_room(&used, path, entry))
            {
                return Ok((value, Some(index), new));
            }
            is_full.store(true, Ordering::Relaxed);
            Ok((value, None, None))
        };
        let covered = call.each_document(scope, 0, look_up, |path, (value, kept, new)| {
            renewed.extend(new.map(|entry| (path.as_path().as_os_str().to_owned(), entry)));
            take(path, kept, value);
            ControlFlow::Continue(())
        });
        self.entries.extend(renewed);
        let covered = covered?;
        let is_full = is_full.into_inner();

        // What this search should have met and did not is gone. Other directories give way only
        // when room is short.
        let folder = call.workspace.resolve(directory).ok();
        let is_expendable = |name: &Path| {
            is_full
                || folder
                    .as_ref()
                    .is_some_and(|searched| name.starts_with(searched.as_path()))
        };
        self.entries.retain(|name, entry| {
            *entry.last_round.get_mut() == self.round || !is_expendable(name.as_ref())
        });
        Ok(covered)
    }

    pub(super) fn forget<'p>(&mut self, paths: impl Iterator<Item = &'p VisiblePath>) {
        for path in paths {
            self.entries.remove(path.as_path().as_os_str());
        }
    }

    /// Counts a document's new entry in place of its old one, if that fits.
    fn make_room(&self, used: &AtomicUsize, path: &VisiblePath, entry: &Entry) -> bool {
        let freed = self
            .entries
            .get(path.as_path().as_os_str())
            .map_or(0, Entry::bytes);
        let grow = |used: usize| {
            Some(used + entry.bytes() - freed).filter(|&needed| needed <= self.capacity)
        };
        used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow)
            .is_ok()
    }

    /// A document's index, with a new entry if the file had to be read.
    fn current(
        &self,
        call: Call<'_>,
        path: &VisiblePath,
    ) -> Result<(Arc<FileIndex>, Option<Entry>), Error> {
        let known = self.entries.get(path.as_path().as_os_str());
        if let Some(entry) = known.filter(|entry| entry.is_settled)
            && call.workspace.is_unchanged(path, &entry.metadata)
        {
            entry.last_round.store(self.round, Ordering::Relaxed);
            return Ok((Arc::clone(&entry.index), None));
        }
        let now = SystemTime::now();
        let (origin, bytes) = call.read_bytes(path)?;
        let index = match known.filter(|entry| entry.index.stamp == origin.stamp()) {
            Some(entry) => Arc::clone(&entry.index),
            None => Arc::new(FileIndex::new(path, origin.stamp(), &origin.decode(bytes)?)),
        };
        let metadata = *origin.metadata();
        let last_round = self.round.into();
        let is_settled = metadata.is_settled(now);
        Ok((
            Arc::clone(&index),
            Some(Entry {
                index,
                metadata,
                is_settled,
                last_round,
            }),
        ))
    }
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_BYTES + self.index.sections.bytes()
    }
}

#[cfg(test)]
mod tests {
    use devkit_service::Budget;
    use devkit_workspace::{Root, Settings};
    use devkit_workspace_service::Documents;

    use super::*;

    #[test]
    fn a_full_cache_still_shows_every_document_and_forgets_deleted_ones() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.md", "b.md", "c.md"] {
            std::fs::write(folder.path().join(name), "# Word\n").unwrap();
        }
        let root = Root::open(Some(folder.path()), &Settings::default()).unwrap();
        let workspace = root.enter().unwrap();
        let documents = Documents::new(root.markdown_settings()).unwrap();
        let mut cache = IndexCache {
            capacity: 3 * ENTRY_BYTES,
            ..IndexCache::default()
        };
        let mut each_index = || {
            let mut seen = Vec::new();
            let take = |path, kept: Option<_>, ()| seen.push(format!("{path} {}", kept.is_some()));
            Call::run(&workspace, Budget::new(0, None), &documents, |call| {
                cache.each_index(call, "/", |_| (), take).unwrap()
            });
            seen
        };
        let seen = each_index();
        assert_eq!(
            (
                seen.len(),
                seen.iter().filter(|line| line.ends_with("true")).count()
            ),
            (3, 2)
        );
        std::fs::remove_file(folder.path().join("a.md")).unwrap();
        each_index();
        assert_eq!(each_index(), ["b.md true", "c.md true"]);
    }
}
