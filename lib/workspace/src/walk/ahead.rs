//! Listing in parallel the folders that a walk is about to enter.

use std::ffi::OsString;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::Walk;
use crate::disk::{Disk, Kind};
use crate::path::RelPath;

/// One round starts from this many of the next entries. It goes no deeper once it has found so many more, or passed
/// so many levels.
const STARTS: usize = 64;
const ENTRIES: usize = 8192;
const LEVELS: usize = 8;

pub(super) type Listing = io::Result<Vec<Listed>>;

pub(super) struct Listed {
    pub(super) name: OsString,
    pub(super) kind: Kind,
    /// A folder's own entries, if they are known already.
    pub(super) listing: Option<Listing>,
}

pub(super) fn list(disk: &Disk, folder: &RelPath) -> Listing {
    Ok(disk.list(folder)?.into_iter().map(|(name, kind)| Listed { name, kind, listing: None }).collect())
}

pub(super) fn has_rules(entries: &[Listed]) -> bool {
    entries.iter().any(|entry| entry.name == ".gitignore" && entry.kind == Kind::File)
}

impl Walk<'_> {
    /// Lists the next subfolders of the innermost folder, if the first of them is due and there are several.
    pub(super) fn read_ahead(&mut self) {
        let is_due = |folder: &&mut super::Folder| folder.pending.last().is_some_and(super::Pending::needs_listing);
        let Some(folder) = self.open.last_mut().filter(is_due) else { return };
        let (depth, mut pending, found) = (folder.depth + 1, std::mem::take(&mut folder.pending), AtomicUsize::new(0));
        let next: Vec<_> = pending.iter_mut().rev().take(STARTS).filter(|entry| entry.needs_listing()).collect();
        if next.len() > 1 {
            next.into_par_iter().for_each(|it| it.listing = Some(self.list_below(&it.path, depth, LEVELS, &found)));
        }
        if let Some(folder) = self.open.last_mut() {
            folder.pending = pending;
        }
    }

    /// It stops at a `.gitignore`, whose rules only the walk itself takes up.
    fn list_below(&self, folder: &RelPath, depth: usize, levels: usize, found: &AtomicUsize) -> Listing {
        let mut entries = list(&self.workspace.disk, folder)?;
        found.fetch_add(entries.len(), Ordering::Relaxed);
        if levels > 0 && self.scope.reaches(depth + 1) && !has_rules(&entries) {
            let folders: Vec<_> = entries.iter_mut().filter(|entry| entry.kind == Kind::Directory).collect();
            folders.into_par_iter().for_each(|entry| {
                let path = folder.join(&entry.name);
                let is_wanted = || !self.is_unseen(&path) && !self.is_ignored(&path, Kind::Directory);
                if found.load(Ordering::Relaxed) < ENTRIES && is_wanted() {
                    entry.listing = Some(self.list_below(&path, depth + 1, levels - 1, found));
                }
            });
        }
        Ok(entries)
    }
}
