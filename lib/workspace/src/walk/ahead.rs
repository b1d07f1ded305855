//! Listing in parallel the folders that a walk is about to enter.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ignore::gitignore::Gitignore;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::listing::{Listed, Listing};
use super::walker::{Folder, Pending, Rules, Walk};
use crate::disk::Kind;
use crate::relative::RelPath;

/// One round starts from this many of the next entries. It goes no deeper once it has found so many
/// more entries and rules, or passed so many levels.
const STARTS: usize = 64;
const ENTRIES: usize = 8192;
const LEVELS: usize = 8;

impl Walk<'_> {
    pub(super) fn list(&self, folder: &RelPath) -> Listing {
        let listed = |(name, kind)| Listed {
            name,
            kind,
            listing: None,
        };
        let entries = self
            .workspace
            .disk
            .list(folder)
            .map(|all| all.into_iter().map(listed).collect::<Vec<_>>());
        let has_rules = entries
            .iter()
            .flatten()
            .any(|entry| entry.name == ".gitignore" && entry.kind == Kind::File);
        Listing {
            entries,
            rules: has_rules.then(|| self.rules_in(folder)).flatten(),
        }
    }

    /// Lists the next subfolders of the innermost folder, if the first of them is due and there are
    /// several.
    pub(super) fn read_ahead(&mut self) {
        let is_due =
            |folder: &&mut Folder| folder.pending.last().is_some_and(Pending::needs_listing);
        let Some(folder) = self.open.last_mut().filter(is_due) else {
            return;
        };
        let depth = folder.depth + 1;
        let mut pending = std::mem::take(&mut folder.pending);
        let found = AtomicUsize::new(0);
        let next: Vec<_> = pending
            .iter_mut()
            .rev()
            .take(STARTS)
            .filter(|entry| entry.needs_listing())
            .collect();
        if next.len() > 1 {
            next.into_par_iter().for_each(|child| {
                child.listing =
                    Some(self.list_below(&child.path, depth..depth + LEVELS, &[], &found))
            });
        }
        if let Some(folder) = self.open.last_mut() {
            folder.pending = pending;
        }
    }

    /// `depths` go from that of the folder's entries to the deepest to be listed. `above` are the
    /// rules of the folders on the way that the walk has not entered yet.
    fn list_below(
        &self,
        folder: &RelPath,
        depths: Range<usize>,
        above: &[Rules<'_>],
        found: &AtomicUsize,
    ) -> Box<Listing> {
        let mut listing = Box::new(self.list(folder));
        let Listing {
            entries: Ok(entries),
            rules,
        } = &mut *listing
        else {
            return listing;
        };
        found.fetch_add(
            entries.len() + rules.as_ref().map_or(0, Gitignore::len),
            Ordering::Relaxed,
        );
        let deeper = depths.start + 1..depths.end;
        if !deeper.is_empty() && self.scope.reaches(deeper.start) {
            let above: Vec<_> = above
                .iter()
                .copied()
                .chain(rules.as_ref().map(|rules| (folder, rules)))
                .collect();
            let folders: Vec<_> = entries
                .iter_mut()
                .filter(|entry| entry.kind == Kind::Directory)
                .collect();
            folders.into_par_iter().for_each(|entry| {
                let path = folder.join(&entry.name);
                let is_wanted =
                    || !self.is_unseen(&path) && !self.is_ignored(&path, Kind::Directory, &above);
                if found.load(Ordering::Relaxed) < ENTRIES && is_wanted() {
                    entry.listing = Some(self.list_below(&path, deeper.clone(), &above, found));
                }
            });
        }
        listing
    }
}
