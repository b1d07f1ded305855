//! Planning the removal and the renaming of entries, which may be whole trees.

use std::collections::HashSet;
use std::io;

use super::mode::Mode;
use super::plan::{Action, Plan, Template};
use crate::disk::{Kind, MAX_FILE_BYTES, Metadata, Stamp};
use crate::error::{Error, WithPath};
use crate::journal::Step;
use crate::path::VisiblePath;
use crate::policy::is_client_folder;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// What a removal takes, and what it leaves.
#[derive(Debug, Default)]
pub struct Removal {
    /// Every entry that goes, in path order.
    pub removed: Vec<VisiblePath>,
    /// How many hidden, secret and protected entries stay, with the folders above them.
    pub spared: usize,
}

impl Plan<'_> {
    /// Plans to remove what may go at and below a path.
    pub(super) fn remove(&mut self, top: &VisiblePath, permanent: bool) -> Result<Removal, Error> {
        let Some(entries) = self.entries_to_change(top, "removed")? else {
            return Ok(Removal::default());
        };
        let policy = &self.workspace.root.policy;
        let mut removal = Removal::default();
        let mut staying = HashSet::new();
        let mut going = Vec::new();
        let mut spared: Option<&RelPath> = None;
        let mut first_secret = None;
        for (path, metadata) in &entries {
            if spared.is_some_and(|spared| path.below(spared).is_some()) {
                continue;
            }
            let is_barred = policy.hides_entry(path) || self.workspace.protects(path);
            let is_secret = !is_barred && self.is_secret(top, path, metadata);
            first_secret = first_secret.or(is_secret.then_some(path));
            if is_barred || is_secret {
                (spared, removal.spared) = (Some(path), removal.spared + 1);
                staying.extend(path.lineage());
            } else {
                going.push((path, metadata));
            }
        }
        for (path, metadata) in going
            .into_iter()
            .filter(|(path, _)| !staying.contains(*path))
        {
            if metadata.kind == Kind::Directory {
                self.check_unmounted(path)?;
            }
            self.size += metadata.len;
            if *path == top.path || staying.contains(&path.parent()) {
                self.vacate(path, 0, None);
            }
            let kind = Some(metadata.kind);
            removal.removed.push(VisiblePath {
                path: path.clone(),
                kind,
                protected: false,
                has_secret_alias: false,
            });
        }
        if let Some(secret) = first_secret.filter(|_| removal.removed.is_empty()) {
            return Err(Error::Secret(secret.to_string()));
        }

        let limit = self.workspace.settings().history_bytes();
        if !permanent && limit > 0 && self.size > limit {
            let size = self.size.div_ceil(1 << 20);
            let limit = limit >> 20;
            return Err(Error::Refused(format!(
                "{top} takes {size} MiB, and undo holds {limit} (--undo-mb); set permanent to \
                 remove it for good"
            )));
        }
        self.permanent |= permanent;
        Ok(removal)
    }

    /// Removes the folders above a path that this plan leaves empty, apart from those that it still
    /// `needs`.
    pub(super) fn remove_emptied(
        &mut self,
        path: &VisiblePath,
        needs: &[&VisiblePath],
    ) -> Result<(), Error> {
        for folder in path.path.parent().lineage() {
            let is_needed = needs
                .iter()
                .any(|needed| needed.path.parent().below(&folder).is_some());
            let is_fixed =
                || self.workspace.protects(&folder) || self.check_unmounted(&folder).is_err();
            if is_needed
                || self.vacated.contains(&folder)
                || !self.is_emptied(&folder)?
                || is_fixed()
            {
                break;
            }
            self.hold_root()?;
            if !self.is_emptied(&folder)? {
                break;
            }
            self.vacate(&folder, 0, None);
        }
        Ok(())
    }

    /// Renames an entry to a free path, making the folders above that.
    pub(super) fn rename(&mut self, from: &VisiblePath, to: &VisiblePath) -> Result<(), Error> {
        let entries = self
            .entries_to_change(from, "moved")?
            .ok_or_else(|| Error::NotFound(from.to_string()))?;
        if to.kind.is_none() && to.path.below(&from.path).is_some() {
            return Err(Error::Refused(format!(
                "{from} cannot be moved into itself; name a place outside it"
            )));
        }
        self.workspace.check_unprotected(to)?;
        let policy = &self.workspace.root.policy;
        if from.kind == Some(Kind::Symlink)
            && is_client_folder(to.path.name())
            && !policy.allows_write(&to.path)
        {
            // Whatever it leads to would become the client's settings.
            return Err(Error::Protected(to.to_string()));
        }
        for (path, metadata) in &entries {
            let moved = to
                .path
                .join(path.below(&from.path).unwrap_or(path.as_path()));
            if policy.hides_entry(path) || policy.hides_entry(&moved) {
                return Err(Error::Refused(format!(
                    "{from} holds entries that are or would be hidden; move the others"
                )));
            }
            if let Some(protected) = [path, &moved]
                .into_iter()
                .find(|path| self.workspace.protects(path))
            {
                return Err(Error::Protected(protected.to_string()));
            }
            if self.is_secret(from, path, metadata) {
                return Err(Error::Secret(path.to_string()));
            }
        }
        let mount = |folder: &RelPath| self.workspace.disk.mount_of(folder).ok();
        let destination = to
            .path
            .parent()
            .lineage()
            .chain([RelPath::root()])
            .find_map(|folder| mount(&folder));
        if mount(&from.path.parent()) != destination {
            if from.kind != Some(Kind::File) {
                let message = format!(
                    "{to} is on another file system, to which only files can move; move them \
                     singly"
                );
                return Err(Error::Refused(message));
            }
            let (origin, bytes) = self.workspace.read(from, MAX_FILE_BYTES)?;
            self.delete(&origin)?;
            return self.create(
                to,
                bytes.into(),
                Template {
                    like: Some(origin),
                    executable: None,
                },
            );
        }
        // Whatever moves in, nothing more may be made below it.
        self.claim(to, Kind::File)?;
        self.vacated.insert(from.path.clone());
        let digest = self.workspace.digest(&from.path).reading(from)?;
        self.push(Action::from(Step::Move {
            from: from.path.clone(),
            path: to.path.clone(),
            digest,
        }));
        Ok(())
    }

    /// Lists all that is at and below a path, if anything is. No other writer can change that from
    /// here on.
    fn entries_to_change(
        &mut self,
        top: &VisiblePath,
        verb: &str,
    ) -> Result<Option<Vec<(RelPath, Metadata)>>, Error> {
        self.workspace.check_unprotected(top)?;
        if top.path.is_root() {
            return Err(Error::Refused(format!(
                "the root itself cannot be {verb}; name an entry in it"
            )));
        }
        if top.kind.is_none() {
            return Ok(None);
        }
        self.hold_root()?;
        if self.workspace.kind_of(&top.path)?.is_none() {
            return Ok(None);
        }
        self.workspace
            .disk
            .list_tree(&top.path)
            .collect::<io::Result<_>>()
            .map(Some)
            .reading(top)
    }

    /// Whether an entry that was found at or below `top` is a secret file.
    fn is_secret(&self, top: &VisiblePath, path: &RelPath, metadata: &Metadata) -> bool {
        let entry = VisiblePath {
            path: path.clone(),
            ..top.clone()
        };
        metadata.kind != Kind::Directory && self.workspace.check_not_secret(&entry).is_err()
    }

    /// A mount would move into the journal with the folder above it, and be emptied when that is.
    fn check_unmounted(&self, folder: &RelPath) -> Result<(), Error> {
        let disk = &self.workspace.disk;
        if disk
            .open_folder(folder)
            .and_then(|opened| disk.is_mount_point(&opened, &folder.parent()))
            .reading(folder)?
        {
            return Err(Error::Refused(format!(
                "{folder} is a mount point; unmount it, or remove what is in it"
            )));
        }
        Ok(())
    }

    fn is_emptied(&self, folder: &RelPath) -> Result<bool, Error> {
        let entries = self.workspace.disk.list(folder).reading(folder)?;
        Ok(entries
            .iter()
            .all(|(name, _)| self.vacated.contains(&folder.join(name))))
    }

    fn hold_root(&mut self) -> Result<(), Error> {
        if self.mode == Mode::Apply {
            self.locks.take_root(self.workspace)
        } else {
            Ok(())
        }
    }
}

impl Workspace {
    /// Stamps a tree by its names, its sizes and as much of its content as fits in memory. Times
    /// stay out, since they differ after an edit has been undone.
    pub(super) fn digest(&self, top: &RelPath) -> io::Result<Stamp> {
        let mut summary = Vec::new();
        let mut budget = MAX_FILE_BYTES;
        for entry in self.disk.list_tree(top) {
            let (path, metadata) = entry?;
            summary.extend(
                path.as_bytes()
                    .get(top.as_bytes().len()..)
                    .unwrap_or_default(),
            );
            summary.push(0);
            if metadata.kind == Kind::File {
                let content = budget.checked_sub(metadata.len).and_then(|left| {
                    budget = left;
                    self.disk.stamp(&path).ok().flatten()
                });
                summary.extend(metadata.len.to_le_bytes());
                summary.extend(
                    content
                        .map(|stamp| stamp.version())
                        .unwrap_or_default()
                        .bytes(),
                );
            }
        }
        Ok(Stamp::of(&summary))
    }
}
