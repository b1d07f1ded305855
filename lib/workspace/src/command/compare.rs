//! What a command has changed, as the steps of a record.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use super::baseline::{Baseline, Creator, Remainder};
use super::cache::Cache;
use super::index::{Content, Entry};
use super::survey::Survey;
use crate::disk::{Disk, Metadata, Stamp};
use crate::journal::{Replaced, Rewrite, Step};
use crate::relative::RelPath;

/// Of a larger file the old bytes are kept whole, since finding its changed lines takes memory.
const MAX_DIFFED_BYTES: u64 = 2 << 20;
const DIFF_TIME_EACH: Duration = Duration::from_millis(20);

/// The differences between a baseline and the root.
#[derive(Default)]
pub(super) struct Differences {
    pub(super) rewrites: Vec<Step>,
    /// What the rewrites replaced, in their order, once there is one.
    pub(super) payload: Option<File>,
    /// A folder sorts before its entries.
    pub(super) removed: BTreeMap<RelPath, Entry>,
    pub(super) added: BTreeMap<RelPath, Step>,
    pub(super) folder_modes: Vec<Step>,
    /// The files that have changed, but of which one version is not known.
    pub(super) unrecorded: Vec<RelPath>,
}

struct Comparer<'a> {
    disk: &'a Disk,
    cache: &'a Cache,
    baseline: &'a Baseline,
    differences: Differences,
}

pub(super) fn compare(
    disk: &Disk,
    cache: &Cache,
    baseline: &Baseline,
    survey: &Survey,
) -> io::Result<Differences> {
    let mut comparer = Comparer {
        disk,
        cache,
        baseline,
        differences: Differences::default(),
    };
    let mut known = 0;
    for (path, found) in &survey.entries {
        let old = baseline.index.0.get(path);
        known += usize::from(old.is_some());
        if !old.is_some_and(|old| old.is_surely(found)) {
            comparer.entry(path, old, found)?;
        }
    }
    if known < baseline.index.0.len() {
        comparer.find_removed(survey)?;
    }
    let lost = baseline.lost_to_others(disk).cloned();
    comparer.differences.unrecorded.extend(lost);
    comparer.drop_ignored_folders();
    Ok(comparer.differences)
}

impl Comparer<'_> {
    fn entry(&mut self, path: &RelPath, old: Option<&Entry>, found: &Metadata) -> io::Result<()> {
        let new = Content::read(self.disk, path, found, Stamp::of_stream)?;
        let Some(old) = old else {
            match self.baseline.creator_of(path) {
                Creator::Command => self.add(path, &new, found.mode),
                Creator::Other(Some(left)) if new != Content::File(left) => {
                    self.differences.unrecorded.push(path.clone())
                }
                Creator::Other(_) => {}
            }
            return Ok(());
        };
        // An undo rewrites no file that is read-only, and must not write through a new hard link.
        let is_rewritable =
            found.mode & old.mode & 0o200 != 0 && (found.links == 1 || found.id == old.id);
        match (&old.content, &new) {
            (Content::Unknown, _) | (_, Content::Unknown) => {
                self.differences.unrecorded.push(path.clone())
            }
            (before, after) if before == after && old.mode == found.mode => {}
            (Content::Folder, Content::Folder) => {
                self.differences.folder_modes.push(Step::SetMode {
                    path: path.clone(),
                    old_mode: old.mode,
                    new_mode: found.mode,
                })
            }
            (Content::File(before), Content::File(after)) if is_rewritable => {
                self.rewrite(Rewrite {
                    path: path.clone(),
                    old: *before,
                    new: *after,
                    old_mode: old.mode,
                    new_mode: found.mode,
                    delta: None,
                })?
            }
            _ => {
                if self.remove(path, old)? {
                    self.add(path, &new, found.mode);
                }
            }
        }
        Ok(())
    }

    fn rewrite(&mut self, mut rewrite: Rewrite) -> io::Result<()> {
        let Some(mut copy) = self.cache.open(rewrite.old)? else {
            self.differences.unrecorded.push(rewrite.path);
            return Ok(());
        };
        let is_small = rewrite.old.len.max(rewrite.new.len) <= MAX_DIFFED_BYTES;
        if is_small || self.baseline.is_rewritten(&rewrite.path) {
            let now = self.disk.snapshot(&rewrite.path)?.bytes;
            let own =
                self.baseline
                    .without_rewrites(self.disk, &rewrite.path, now, rewrite.new_mode);
            let Remainder::File { bytes: new, mode } = own else {
                return Ok(());
            };
            rewrite.new = Stamp::of(&new);
            rewrite.new_mode = mode;
            if (rewrite.old, rewrite.old_mode) == (rewrite.new, rewrite.new_mode) {
                return Ok(());
            }
            let mut old = Vec::new();
            copy.read_to_end(&mut old)?;
            let (payload, delta) = Replaced::encode(old, &new, Instant::now() + DIFF_TIME_EACH);
            rewrite.delta = delta;
            self.payload()?.write_all(&payload)?;
        } else {
            io::copy(&mut copy, self.payload()?)?;
        }
        self.differences.rewrites.push(Step::Replace(rewrite));
        Ok(())
    }

    fn payload(&mut self) -> io::Result<&mut File> {
        let file = match self.differences.payload.take() {
            Some(file) => file,
            None => self.cache.scratch_file()?,
        };
        Ok(self.differences.payload.insert(file))
    }

    fn add(&mut self, path: &RelPath, content: &Content, mode: u32) {
        // An undo has to open such a folder before it can empty it.
        if *content == Content::Folder && mode & 0o700 != 0o700 {
            self.differences.folder_modes.push(Step::SetMode {
                path: path.clone(),
                old_mode: mode | 0o700,
                new_mode: mode,
            });
        }
        let step = match content {
            Content::Folder => Step::MakeFolder { path: path.clone() },
            Content::Symlink(target) => Step::MakeLink {
                path: path.clone(),
                new: Stamp::of(target.as_encoded_bytes()),
            },
            Content::File(new) => Step::Create {
                path: path.clone(),
                staged_in: path.parent(),
                new: *new,
            },
            Content::Unknown => return self.differences.unrecorded.push(path.clone()),
        };
        self.differences.added.insert(path.clone(), step);
    }

    /// Says whether the entry can be brought back.
    fn remove(&mut self, path: &RelPath, old: &Entry) -> io::Result<bool> {
        let is_known = match old.content {
            Content::Folder | Content::Symlink(_) => true,
            Content::File(stamp) => self.cache.open(stamp)?.is_some(),
            Content::Unknown => false,
        };
        if is_known {
            self.differences.removed.insert(path.clone(), old.clone());
        } else {
            self.differences.unrecorded.push(path.clone());
        }
        Ok(is_known)
    }

    fn find_removed(&mut self, survey: &Survey) -> io::Result<()> {
        let present = survey.entries.iter().chain(&survey.guarded);
        let present: HashSet<_> = present.map(|(path, _)| path).collect();
        let unseen: HashSet<_> = survey.unlisted.iter().chain(&survey.ignored).collect();
        for (path, old) in &self.baseline.index.0 {
            let is_unseen = || {
                path.lineage().any(|place| unseen.contains(&place))
                    || unseen.contains(&RelPath::root())
            };
            if !present.contains(path) && !is_unseen() {
                self.remove(path, old)?;
            }
        }
        Ok(())
    }

    /// A new folder that holds only what git ignores, such as `__pycache__`, is no change.
    fn drop_ignored_folders(&mut self) {
        let Differences { added, removed, .. } = &mut self.differences;
        let mut filled = HashSet::new();
        for path in added.keys().rev().cloned().collect::<Vec<_>>() {
            let is_bare_folder = matches!(added[&path], Step::MakeFolder { .. })
                && !filled.contains(&path)
                && !removed.contains_key(&path);
            if is_bare_folder
                && !self
                    .disk
                    .list(&path)
                    .is_ok_and(|entries| entries.is_empty())
            {
                added.remove(&path);
            } else {
                filled.insert(path.parent());
            }
        }
    }
}
