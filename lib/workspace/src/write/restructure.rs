//! Planning the removal and the renaming of entries, which may be whole trees.

use std::collections::{BTreeSet, HashSet};
use std::io;

use super::plan::{Action, Plan};
use crate::disk::{Kind, Metadata};
use crate::error::{Error, WithPath};
use crate::journal::{Keep, Step};
use crate::path::VisiblePath;
use crate::policy::is_client_folder;
use crate::relative::RelPath;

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
        // A mount would move into the journal with the folder above it, and be emptied when that
        // is.
        let disk = self.workspace.disk.batch();
        for (path, metadata) in going
            .into_iter()
            .filter(|(path, _)| !staying.contains(*path))
        {
            if disk.is_mount_point(path, metadata).reading(path)? {
                return Err(Error::Refused(format!(
                    "{path} is a mount point; unmount it, or change what is in it"
                )));
            }
            self.removed_bytes += metadata.disk_bytes;
            if *path == top.path || staying.contains(&path.parent()) {
                self.vacate(path, None);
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
        self.is_rm = true;
        if permanent {
            self.keep = Keep::Number;
        }
        Ok(removal)
    }

    /// Removes the folders that are left empty once some files are `gone`, apart from those that
    /// others are to be in.
    pub(super) fn remove_emptied(
        &mut self,
        gone: &[&VisiblePath],
        present: &[&VisiblePath],
    ) -> Result<(), Error> {
        let needed: HashSet<_> = present
            .iter()
            .flat_map(|path| path.path.parent().lineage())
            .collect();
        let mut candidates: BTreeSet<_> = gone.iter().map(|path| path.path.parent()).collect();
        // A folder sorts before what is in it, so it has its turn after them.
        while let Some(folder) = candidates.pop_last() {
            if folder.is_root() || needed.contains(&folder) || !self.is_removable(&folder)? {
                continue;
            }
            self.hold_root()?;
            if self.is_removable(&folder)? {
                self.vacate(&folder, None);
                candidates.insert(folder.parent());
            }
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
        if mount(&from.path.parent()) != destination && from.kind != Some(Kind::File) {
            let message = format!(
                "{to} is on another file system, to which only files can move; move them singly"
            );
            return Err(Error::Refused(message));
        }
        let below = |path: &RelPath| path.below(&from.path).unwrap_or(path.as_path()).to_owned();
        let entries: Vec<_> = entries
            .into_iter()
            .map(|(path, _)| (below(&path), path))
            .collect();
        let makes_secret = entries
            .iter()
            .any(|(below, _)| self.workspace.is_secret(&to.path.join(below)));
        let digest = makes_secret
            .then(|| self.workspace.disk.digest(&entries, |_| None))
            .transpose()
            .reading(from)?;
        // Whatever moves in, nothing more may be made below it.
        self.claim(to, Kind::File)?;
        self.vacated.insert(from.path.clone());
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

    /// Whether all that is in a folder goes, and the folder itself may.
    fn is_removable(&self, folder: &RelPath) -> Result<bool, Error> {
        let disk = &self.workspace.disk;
        let Some(found) = disk.stat(folder).reading(folder)? else {
            return Ok(false);
        };
        let entries = disk.list(folder).reading(folder)?;
        Ok(!self.vacated.contains(folder)
            && entries
                .iter()
                .all(|(name, _)| self.vacated.contains(&folder.join(name)))
            && !self.workspace.protects(folder)
            && !disk.is_mount_point(folder, &found).reading(folder)?)
    }
}
