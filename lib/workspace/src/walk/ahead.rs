//! Listing in parallel the folders that a walk is about to enter.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::listing::{Listed, Lister, Listing};
use crate::git::Rules;

/// One round starts from this many of the next entries. It goes no deeper once it has found so many
/// more entries and rules, or passed so many levels.
const STARTS: usize = 64;
const ENTRIES: usize = 8192;
const LEVELS: usize = 8;

impl Lister<'_> {
    /// Lists the next subfolders of a folder whose entries are at `depth`, if the first of them is
    /// due and there are several.
    pub(super) fn read_ahead(&self, folder: &mut Listing, depth: usize) {
        if !folder.entries.last().is_some_and(Listed::needs_listing) {
            return;
        }
        let next = folder.entries.iter_mut().rev().take(STARTS);
        let next: Vec<_> = next.filter(|entry| entry.needs_listing()).collect();
        if next.len() > 1 {
            let found = AtomicUsize::new(0);
            let depths = depth + 1..depth + 1 + LEVELS;
            next.into_par_iter()
                .for_each(|entry| self.list_below(entry, depths.clone(), &folder.rules, &found));
        }
    }

    /// `depths` go from that of the folder's entries to the deepest to be listed.
    fn list_below(
        &self,
        folder: &mut Listed,
        depths: Range<usize>,
        outer: &Rules,
        found: &AtomicUsize,
    ) {
        let Some(verdict) = folder.descent else {
            return;
        };
        let mut listing = self.list(&folder.path, depths.start, outer, verdict);
        let deeper = depths.start + 1..depths.end;
        if let Ok(Listing { entries, rules, .. }) = &mut listing {
            found.fetch_add(entries.len() + rules.weight(), Ordering::Relaxed);
            let folders: Vec<_> = entries
                .iter_mut()
                .filter(|entry| !deeper.is_empty() && entry.needs_listing())
                .collect();
            folders.into_par_iter().for_each(|entry| {
                if found.load(Ordering::Relaxed) < ENTRIES {
                    self.list_below(entry, deeper.clone(), rules, found);
                }
            });
        }
        folder.listing = Some(Box::new(listing));
    }
}
