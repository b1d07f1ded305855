//! The files as a patch leaves them. Its parts are applied in memory, one after another, so that a path may appear in
//! it any number of times and only the net effect is written.

mod content;
mod outcome;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use devkit_workspace::Error::{Exists, NotFound};
use devkit_workspace::{Kind, VisiblePath, Workspace};

use self::content::{Content, Disk};
use super::parse::{Action, FilePatch};
use crate::error::Error;

pub(super) struct Tree<'a> {
    workspace: &'a Workspace,
    disk: Disk<'a>,
    /// What each path that the patch touches holds by now.
    files: BTreeMap<VisiblePath, Option<Content>>,
    /// What they held when the current commit began, which is what git's copies are made from.
    at_commit: (usize, BTreeMap<VisiblePath, Option<Content>>),
    /// Files that have made way before the patch came to rename or delete them, as in a swap.
    displaced: BTreeMap<VisiblePath, Content>,
    guessed: BTreeSet<&'static str>,
    force: bool,
}

impl<'a> Tree<'a> {
    pub(super) fn new(workspace: &'a Workspace, force: bool) -> Self {
        let (files, at_commit, displaced, guessed) = Default::default();
        Self { workspace, disk: Disk::new(workspace), files, at_commit, displaced, guessed, force }
    }

    pub(super) fn guessed_encodings(&self) -> Vec<String> {
        self.guessed.iter().map(|name| (*name).to_owned()).collect()
    }

    pub(super) fn apply(&mut self, file: &FilePatch<'_>, later: &[FilePatch<'_>]) -> Result<(), Error> {
        self.workspace.check_cancelled()?;
        if self.at_commit.0 != file.commit {
            self.at_commit = (file.commit, BTreeMap::new());
        }
        let (old, new) = self.paths(file)?;
        let is_new = file.hunks.iter().all(|hunk| hunk.old().next().is_none() && hunk.stated.unwrap_or(0) == 0);
        let source = match file.action {
            Action::Create => Some(Content::default()),
            Action::Modify => self.get(&old).or((is_new && !file.hunks.is_empty()).then(Content::default)),
            Action::Copy => self.at_commit.1.get(&old).cloned().flatten().or_else(|| self.get(&old)),
            Action::Delete | Action::Rename => self.displaced.remove(&old).or_else(|| self.set(&old, None)),
        };
        let mut content = source.ok_or_else(|| old.expect(Kind::File).err().unwrap_or(NotFound(old.to_string())))?;
        // Nothing is left of a deleted file for a slip to spoil.
        let force = self.force || file.action == Action::Delete;
        self.guessed.extend(content.patch(&mut self.disk, &old, &file.hunks, force)?);
        content.executable = file.executable.or(content.executable);

        if file.action == Action::Delete {
            return if content.is_blank(&mut self.disk)? { Ok(()) } else { Err(Error::NotEmptied(old.to_string())) };
        }
        content.is_copy |= file.action == Action::Copy;
        if let Some(previous) = self.set(&new, Some(content)).filter(|_| file.action != Action::Modify) {
            let mut leaving = later.iter().filter(|it| matches!(it.action, Action::Delete | Action::Rename));
            let leaves = leaving.any(|it| it.commit == file.commit && it.old == file.new);
            if !leaves || self.displaced.insert(new.clone(), previous).is_some() {
                return Err(Exists(new.to_string()).into());
            }
        }
        Ok(())
    }

    /// The file that a part starts from, and the one that it ends as.
    fn paths(&self, file: &FilePatch<'_>) -> Result<(VisiblePath, VisiblePath), Error> {
        // Only what a symlink leads to can be patched, not the link.
        let resolve = |path: &Path| match file.action {
            Action::Modify => self.workspace.resolve(path),
            _ => self.workspace.resolve_entry(path),
        };
        if matches!(file.action, Action::Rename | Action::Copy) {
            return Ok((resolve(&file.old)?, resolve(&file.new)?));
        }
        let exists = |path: &Path| resolve(path).is_ok_and(|path| self.get(&path).is_some());
        let has_top = |path: &Path| {
            path.iter()
                .next()
                .is_some_and(|top| resolve(top.as_ref()).is_ok_and(|it| it.kind() == Some(Kind::Directory)))
        };
        // `diff -N` gives a new file two names, and the old one counts if the tree that it is in exists.
        let is_in_old_tree = file.action == Action::Create && file.old != file.new && has_top(&file.old);
        let [old, new] = if file.may_have_prefixes && !exists(&file.old) && !is_in_old_tree {
            [&file.old, &file.new].map(|path| without_prefix(path))
        } else {
            [file.old.clone(), file.new.clone()]
        };
        let path = match file.action {
            Action::Create => resolve(if is_in_old_tree { &old } else { &new })?,
            _ => resolve([&old, &new, &file.new].into_iter().find(|path| exists(path)).unwrap_or(&old))?,
        };
        Ok((path.clone(), path))
    }

    fn get(&self, path: &VisiblePath) -> Option<Content> {
        self.files.get(path).cloned().unwrap_or_else(|| Content::on_disk(path))
    }

    /// Gives what the path held before.
    fn set(&mut self, path: &VisiblePath, content: Option<Content>) -> Option<Content> {
        let previous = self.get(path);
        self.at_commit.1.entry(path.clone()).or_insert_with(|| previous.clone());
        self.files.insert(path.clone(), content);
        previous
    }
}

fn without_prefix(path: &Path) -> PathBuf {
    let rest = ["a", "b"].iter().find_map(|prefix| path.strip_prefix(prefix).ok());
    rest.filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path).to_owned()
}
