//! Reversing recorded steps, the last first, without touching the disk.

mod entries;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::PathBuf;

use super::content::{Contents, Reversal};
use super::filter::Filter;
use super::selection::unusable;
use super::tree::Tree;
use crate::disk::{FileId, Kind, Stamp};
use crate::error::{Error, WithPath};
use crate::journal::{Rewrite, STATE, Step, Stored, is_in_history, is_in_journal};
use crate::read::Origin;
use crate::relative::RelPath;
use crate::workspace::Workspace;
use crate::write::{Action, Plan};

/// What the result is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Undo,
    /// Its files must be just as the undo left them.
    Redo,
    /// Nothing is written, so what is in the way or may not be changed is no obstacle.
    Compare,
}

/// Where each entry that a change removed is saved, by its path.
type Removed<'a> = HashMap<&'a RelPath, RelPath>;

pub(super) struct Rewind<'a> {
    pub(super) workspace: &'a Workspace,
    goal: Goal,
    pub(super) tree: Tree<'a>,
    pub(super) contents: Contents<'a>,
    /// The steps to take after the rewrites.
    moves: Vec<Action>,
    /// What each `Restore` among them brings back, by its index. Its digest is known only at the
    /// end.
    restored: HashMap<usize, Vec<(PathBuf, RelPath)>>,
    /// What has come back out of removed folders that stay removed.
    pub(super) restored_parts: Vec<RelPath>,
    removed_bytes: u64,
    /// For [`Goal::Compare`], the files that were rewritten and that another program has deleted.
    pub(super) deleted: BTreeSet<RelPath>,
    /// For [`Goal::Compare`], the files whose earlier bytes cannot be told, each with the reason.
    pub(super) unknown: HashMap<FileId, String>,
    /// The number of the change that is being reversed. The latest undo has none.
    number: Option<u64>,
    /// That of the latest change among those that are reversed.
    highest_number: Option<u64>,
    /// A command gets its number when it ends, so a tool's write to its lines can have a lower one.
    /// These wait for that write to be reversed.
    postponed: Vec<Reversal>,
}

impl<'a> Rewind<'a> {
    /// `first` is the number of the earliest change that is going to be reversed.
    pub(super) fn new(workspace: &'a Workspace, goal: Goal, first: u64) -> Self {
        Self {
            workspace,
            goal,
            tree: Tree::new(&workspace.disk),
            contents: Contents::new(workspace, first),
            moves: Vec::new(),
            restored: HashMap::new(),
            restored_parts: Vec::new(),
            removed_bytes: 0,
            deleted: BTreeSet::new(),
            unknown: HashMap::new(),
            number: None,
            highest_number: None,
            postponed: Vec::new(),
        }
    }

    /// Reverses the steps with some indices, which are in order. Of a removal, only what a
    /// `filter` selects is restored.
    pub(super) fn reverse(
        &mut self,
        number: Option<u64>,
        stored: &Stored,
        steps: &[usize],
        filter: Option<&Filter>,
    ) -> Result<(), Error> {
        self.number = number;
        self.highest_number = self.highest_number.max(number);
        let removals = stored
            .record
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| matches!(step, Step::Remove { .. }));
        let removed: Removed<'_> = removals
            .filter_map(|(index, step)| step.ends(&stored.folder, index))
            .collect();
        for &index in steps.iter().rev() {
            self.workspace.check_cancelled()?;
            let step = &stored.record.steps[index];
            if self.goal != Goal::Compare {
                step.paths().try_for_each(|path| self.check_allowed(path))?;
            }
            match self.reverse_step(stored, index, filter, &removed) {
                Err(Error::Changed(_)) if self.goal == Goal::Compare => {}
                outcome => outcome?,
            }
        }
        for reversal in std::mem::take(&mut self.postponed) {
            if reversal.number == number || !self.try_reversal(&reversal) {
                self.postponed.push(reversal);
            }
        }
        Ok(())
    }

    /// Fails if a rewrite could not be reversed after all.
    pub(super) fn check_finished(&mut self) -> Result<(), Error> {
        let Some(reversal) = self.postponed.pop() else {
            return Ok(());
        };
        self.number = reversal.number;
        Err(self.conflict(&reversal))
    }

    /// Adds the rewrites and the moves to a plan.
    pub(super) fn plan(self, plan: &mut Plan<'_>) -> Result<(), Error> {
        let limit = self.workspace.settings().history_bytes();
        if self.goal == Goal::Undo && limit > 0 && self.removed_bytes > limit {
            return Err(Error::Refused(format!(
                "this would remove {} MiB of files, and undo holds {} (--undo-mb), so they could not be brought back; use \
                 rm with permanent=true for those, and path for the rest",
                self.removed_bytes.div_ceil(1 << 20),
                limit >> 20
            )));
        }
        for file in self.contents.changed() {
            plan.rewrite(&file.origin, file.then.clone(), file.mode)?;
        }
        for (index, mut action) in self.moves.into_iter().enumerate() {
            if let (Step::Restore { path, digest, .. }, Some(entries)) =
                (&mut action.step, self.restored.get(&index))
            {
                *digest = Some(
                    self.workspace
                        .disk
                        .digest(entries, |file| self.contents.stamp(file))
                        .reading(&*path)?,
                );
            }
            plan.push(action);
        }
        plan.removed_bytes += self.removed_bytes;
        plan.renews_times = true;
        Ok(())
    }

    fn reverse_step(
        &mut self,
        stored: &Stored,
        index: usize,
        filter: Option<&Filter>,
        removed: &Removed<'_>,
    ) -> Result<(), Error> {
        let step = &stored.record.steps[index];
        match step {
            Step::MakeFolder { path } => {
                let is_folder = self.kind(path)? == Some(Kind::Directory);
                if is_folder && self.tree.children(path).reading(path)?.is_empty() {
                    self.discard(path, None);
                }
                Ok(())
            }
            Step::Create { path, new, .. } => self.remove_created(path, *new),
            Step::Replace(_) => self.revert_rewrite(stored, index),
            Step::MakeLink { path, new } => self.remove_link(path, *new),
            Step::SetMode {
                path,
                old_mode,
                new_mode,
            } => {
                if self.kind(path)? != Some(Kind::Directory) {
                    return Err(self.changed(path));
                }
                let reversal = Step::SetMode {
                    path: path.clone(),
                    old_mode: *new_mode,
                    new_mode: *old_mode,
                };
                self.moves.push(reversal.into());
                Ok(())
            }
            Step::Move { from, path, digest } => self.move_back(path, from, *digest),
            Step::Restore { from, path, digest } => self.remove_restored(path, from, *digest),
            Step::Remove { path, .. } => {
                let saved = step
                    .ends(&stored.folder, index)
                    .map(|(_, saved)| saved)
                    .unwrap_or_default();
                if self.kind(&saved)?.is_none() {
                    return Err(unusable(
                        &self.name(),
                        &io::Error::other("what it removed is missing"),
                    ));
                }
                let Some(filter) = filter.filter(|filter| !filter.selects(path)) else {
                    self.make_removed_folders(&path.parent(), removed)?;
                    return self.restore(&saved, path);
                };
                for below in filter.parts_of(&self.workspace.disk, path, &saved) {
                    let part = path.join(&below);
                    self.check_allowed(&part)?;
                    self.make_removed_folders(&part.parent(), removed)?;
                    self.restore(&saved.join(&below), &part)?;
                    self.restored_parts.push(part);
                }
                Ok(())
            }
        }
    }

    fn revert_rewrite(&mut self, stored: &Stored, index: usize) -> Result<(), Error> {
        let Step::Replace(Rewrite {
            path,
            old,
            new,
            old_mode,
            new_mode,
            ..
        }) = &stored.record.steps[index]
        else {
            return Ok(());
        };
        // A command changes a secret file only if git tracks it, and that must not block its undo.
        let may_be_secret = self.goal == Goal::Compare || stored.record.is_of_command();
        if !may_be_secret && self.workspace.is_secret(path) {
            return Err(Error::Secret(path.to_string()));
        }
        let file = self
            .load(path)
            .inspect_err(|_| _ = self.deleted.insert(path.clone()))?;
        let replaced = stored
            .replaced(&self.workspace.disk, index)
            .map_err(|cause| unusable(&self.name(), &cause))?;
        let reversal = Reversal {
            path: path.clone(),
            file,
            replaced,
            stamps: [*old, *new],
            mode: (old_mode != new_mode).then_some(*old_mode),
            number: self.number,
        };
        if self.try_reversal(&reversal) {
            Ok(())
        } else if self.goal == Goal::Undo && stored.record.is_of_command() {
            self.postponed.push(reversal);
            Ok(())
        } else {
            Err(self.conflict(&reversal))
        }
    }

    fn try_reversal(&mut self, reversal: &Reversal) -> bool {
        let Reversal { file, stamps, .. } = *reversal;
        let may_merge = self.goal != Goal::Redo || self.contents.stamp(file) == Some(stamps[1]);
        may_merge
            .then(|| self.contents.without(file, &reversal.replaced, stamps))
            .flatten()
            .map(|bytes| self.contents.set(file, bytes, reversal.mode))
            .is_some()
    }

    fn conflict(&mut self, Reversal { path, file, .. }: &Reversal) -> Error {
        if let Err(cancelled) = self.workspace.check_cancelled() {
            return cancelled;
        }
        let reason = format!(
            "a person, another program or a command has changed the lines of {path} that {} wrote",
            self.name()
        );
        self.unknown.insert(*file, reason);
        self.changed(path)
    }

    fn remove_created(&mut self, path: &RelPath, new: Stamp) -> Result<(), Error> {
        self.deleted.remove(path);
        let file = self.load(path)?;
        if self.goal != Goal::Compare && self.contents.stamp(file) != Some(new) {
            return Err(self.changed(path));
        }
        let origin = self.contents.leave_as_it_is(file);
        self.removed_bytes += origin
            .as_ref()
            .map_or(0, |origin| origin.metadata.disk_bytes);
        self.discard(path, origin);
        Ok(())
    }

    fn remove_link(&mut self, path: &RelPath, new: Stamp) -> Result<(), Error> {
        let source = self.tree.source(path);
        let target = source.and_then(|source| self.workspace.disk.read_link(&source).ok());
        if target.map(|target| Stamp::of(target.as_os_str().as_encoded_bytes())) != Some(new) {
            return Err(self.changed(path));
        }
        self.discard(path, None);
        Ok(())
    }

    /// Moves an entry into the folder of this undo. That has no name yet, so in the picture it gets
    /// a made-up one.
    fn discard(&mut self, path: &RelPath, origin: Option<Origin>) {
        let place = RelPath::root()
            .join(STATE)
            .join(format!("discarded/{}", self.moves.len()));
        self.tree.relocate(path, &place);
        self.moves.push(Action::new(
            Step::Remove {
                path: path.clone(),
                into: None,
            },
            Default::default(),
            origin,
        ));
    }

    fn check_allowed(&self, path: &RelPath) -> Result<(), Error> {
        if self.goal == Goal::Redo && is_in_history(path) {
            Ok(())
        } else if self.workspace.root.policy.hides(path) {
            Err(Error::Hidden(format!("a path of {}", self.name())))
        } else if self.workspace.protects(path) {
            Err(Error::Protected(path.to_string()))
        } else {
            Ok(())
        }
    }

    fn load(&mut self, path: &RelPath) -> Result<FileId, Error> {
        let file = self
            .tree
            .source(path)
            .map(|source| self.contents.load(&source))
            .transpose()?;
        file.flatten().ok_or_else(|| self.changed(path))
    }

    fn kind(&self, path: &RelPath) -> Result<Option<Kind>, Error> {
        self.tree.kind(path).reading(path)
    }

    fn digest(&self, entries: &[(PathBuf, RelPath)], top: &RelPath) -> Result<Stamp, Error> {
        self.workspace
            .disk
            .digest(entries, |file| self.contents.stamp(file))
            .reading(top)
    }

    fn changed(&self, path: &RelPath) -> Error {
        Error::Changed(match self.goal {
            Goal::Redo if is_in_journal(path) => {
                "what the latest undo took back is no longer in the history".to_owned()
            }
            Goal::Redo => {
                format!("{path} has changed since the latest undo, and redo would lose that")
            }
            Goal::Undo if self.leaves_later_changes() => format!(
                "{path} has changed since {}, and undo would lose that; if a later change or command did that, undo it first, or \
                 pass since={}",
                self.name(),
                self.number.unwrap_or_default()
            ),
            Goal::Undo | Goal::Compare => format!(
                "{path} has changed since {}, by a person, another program or a command that ran at the same time, and undo \
                 would lose that; pass a path that leaves it out",
                self.name()
            ),
        })
    }

    /// Whether the history goes on after the changes that are reversed.
    fn leaves_later_changes(&self) -> bool {
        let numbers = self.workspace.journal().numbers();
        numbers.is_ok_and(|numbers| numbers.first().copied() > self.highest_number)
    }

    /// What is being reversed, for errors.
    fn name(&self) -> String {
        match self.number {
            Some(number) => format!("change {number}"),
            None => "the latest undo".to_owned(),
        }
    }
}
