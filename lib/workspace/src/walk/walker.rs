use std::io;
use std::path::PathBuf;

use super::listing::{Listed, Lister, Listing};
use super::scope::Scope;
use super::skipped::Skipped;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::git::{Rules, Verdict};
use crate::path::VisiblePath;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// The visible entries in a [`Scope`], sorted name by name. Symlinks are listed but not followed.
pub struct Walk<'a> {
    lister: Lister<'a>,
    first: Option<VisiblePath>,
    /// What is left of the folders being walked, the innermost last.
    open: Vec<Listing>,
    skipped_ignored: bool,
    unreadable: Skipped,
}

impl Workspace {
    /// The visible entries of one folder, whatever a `.gitignore` says.
    pub fn list(&self, folder: &VisiblePath) -> Result<Vec<VisiblePath>, Error> {
        folder.expect(Kind::Directory)?;
        let entries = self.disk.list(&folder.path).reading(folder)?.into_iter();
        let entries = entries.map(|(name, kind)| (folder.path.join(name), kind));
        let visible = entries.filter(|(path, _)| !self.root.policy.hides_entry(path));
        Ok(visible
            .map(|(path, kind)| self.entry(folder, path, kind))
            .collect())
    }

    /// Walks a scope. `.git` and what git ignores are skipped, unless `include_ignored` is set or
    /// the scope starts inside them. The walk ends early if the call is cancelled or has failed, as
    /// [`Workspace::check_whole`] tells.
    pub fn walk(&self, scope: Scope, include_ignored: bool) -> Walk<'_> {
        let start = scope.folder().map(|folder| folder.path.clone());
        let mut walk = Walk {
            first: scope.itself(),
            lister: Lister {
                workspace: self,
                scope,
                include_ignored,
            },
            open: Vec::new(),
            skipped_ignored: false,
            unreadable: Skipped::default(),
        };
        if let Some(start) = start {
            let around = if include_ignored {
                Ok(None)
            } else {
                walk.lister.rules_around(&start)
            };
            walk.lister.include_ignored = matches!(around, Ok(None));
            let listing = around.and_then(|rules| {
                walk.lister
                    .list(&start, 1, &rules.unwrap_or_default(), Verdict::Seen)
            });
            walk.enter(&start, listing);
        }
        walk
    }

    /// The way to the root from the top of the git repository that it is a folder of.
    pub fn repository_prefix(&self) -> Option<PathBuf> {
        Rules::prefix_of(self.host_path()).ok().flatten()
    }

    fn entry(&self, start: &VisiblePath, path: RelPath, kind: Kind) -> VisiblePath {
        // A start that is protected only by the link it was named through passes that on.
        let inherited = start.protected && !self.root.policy.protects(&start.path);
        let protected = inherited || self.root.policy.protects(&path);
        VisiblePath {
            protected,
            has_secret_alias: start.has_secret_alias,
            kind: Some(kind),
            path,
        }
    }
}

impl Walk<'_> {
    /// Whether git's rules have so far kept out something that may have matched.
    pub fn skipped_ignored(&self) -> bool {
        self.skipped_ignored
    }

    /// The folders that could not be listed so far.
    pub fn unreadable(&self) -> &Skipped {
        &self.unreadable
    }

    fn enter(&mut self, folder: &RelPath, listing: io::Result<Listing>) {
        match self
            .lister
            .workspace
            .noting_failure(listing.reading(folder))
        {
            Ok(listing) => {
                self.skipped_ignored |= listing.skipped_ignored;
                self.open.push(listing);
            }
            Err(_) => self.unreadable.add(folder),
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = VisiblePath;

    fn next(&mut self) -> Option<VisiblePath> {
        if let Some(first) = self.first.take() {
            return Some(first);
        }
        let workspace = self.lister.workspace;
        loop {
            let depth = self.open.len();
            let folder = self.open.last_mut()?;
            self.lister.read_ahead(folder, depth);
            let Some(Listed {
                path,
                kind,
                descent,
                listing,
            }) = folder.entries.pop()
            else {
                self.open.pop();
                continue;
            };
            if let Some(verdict) = descent {
                workspace.check_whole().ok()?;
                let listing = listing.map_or_else(
                    || self.lister.list(&path, depth + 1, &folder.rules, verdict),
                    |known| *known,
                );
                self.enter(&path, listing);
            }
            if self.lister.scope.selects(&path, kind) {
                return Some(workspace.entry(self.lister.scope.folder()?, path, kind));
            }
        }
    }
}
