use std::io::Read;

use devkit_text::Text;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::listing::{Listed, Listing};
use super::scope::Scope;
use super::skipped::Skipped;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::path::VisiblePath;
use crate::policy::is_git;
use crate::relative::RelPath;
use crate::workspace::Workspace;

const MAX_GITIGNORE_BYTES: u64 = 1 << 20;

/// A folder, and what its `.gitignore` says.
pub(super) type Rules<'a> = (&'a RelPath, &'a Gitignore);

/// The visible entries in a [`Scope`], sorted name by name. Symlinks are listed but not followed.
pub struct Walk<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) scope: Scope,
    include_ignored: bool,
    first: Option<VisiblePath>,
    /// The folders being walked, the innermost last. Those above the start have only their rules.
    pub(super) open: Vec<Folder>,
    skipped_ignored: bool,
    unreadable: Skipped,
}

pub(super) struct Folder {
    path: RelPath,
    pub(super) depth: usize,
    rules: Option<Gitignore>,
    /// The next one last.
    pub(super) pending: Vec<Pending>,
}

pub(super) struct Pending {
    pub(super) path: RelPath,
    kind: Kind,
    descend: bool,
    pub(super) listing: Option<Box<Listing>>,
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

    /// Walks a scope. `.git` and what a `.gitignore` names are skipped, unless `include_ignored` is
    /// set or the scope starts inside them. The walk ends early if the call is cancelled.
    pub fn walk(&self, scope: Scope, include_ignored: bool) -> Walk<'_> {
        let first = scope.itself();
        let start = scope.folder().map(|folder| folder.path.clone());
        let open = Vec::new();
        let unreadable = Skipped::default();
        let mut walk = Walk {
            workspace: self,
            scope,
            include_ignored,
            first,
            open,
            skipped_ignored: false,
            unreadable,
        };
        if let Some(start) = start {
            for path in start.lineage().collect::<Vec<_>>().into_iter().rev() {
                let rules = walk.rules_in(&path.parent());
                walk.open.push(Folder {
                    path: path.parent(),
                    depth: 0,
                    rules,
                    pending: Vec::new(),
                });
                walk.include_ignored |=
                    is_git(path.name()) || walk.is_ignored(&path, Kind::Directory, &[]);
            }
            walk.descend(start, 1, None);
        }
        walk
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
    /// Whether a `.gitignore` has so far kept out something that may have matched.
    pub fn skipped_ignored(&self) -> bool {
        self.skipped_ignored
    }

    /// The folders that could not be listed so far.
    pub fn unreadable(&self) -> &Skipped {
        &self.unreadable
    }

    fn descend(&mut self, path: RelPath, depth: usize, listing: Option<Box<Listing>>) {
        let Listing { entries, rules } =
            listing.map_or_else(|| self.list(&path), |listing| *listing);
        let entries = entries.unwrap_or_else(|_| {
            self.unreadable.add(&path);
            Vec::new()
        });
        self.open.push(Folder {
            path: path.clone(),
            depth,
            rules,
            pending: Vec::new(),
        });
        let pending = entries
            .into_iter()
            .rev()
            .filter_map(|entry| self.admit(&path, entry, depth))
            .collect();
        if let Some(folder) = self.open.last_mut() {
            folder.pending = pending;
        }
    }

    fn admit(
        &mut self,
        folder: &RelPath,
        Listed {
            name,
            kind,
            listing,
        }: Listed,
        depth: usize,
    ) -> Option<Pending> {
        let path = folder.join(name);
        if self.is_unseen(&path) {
            return None;
        }
        let descend = kind == Kind::Directory && self.scope.reaches(depth + 1);
        if self.is_ignored(&path, kind, &[]) {
            self.skipped_ignored |= descend || self.scope.selects(&path, kind);
            return None;
        }
        Some(Pending {
            path,
            kind,
            descend,
            listing,
        })
    }

    pub(super) fn is_unseen(&self, path: &RelPath) -> bool {
        self.workspace.root.policy.hides_entry(path)
            || (!self.include_ignored && is_git(path.name()))
    }

    /// The `inner` rules are of folders below those that are open.
    pub(super) fn is_ignored(&self, path: &RelPath, kind: Kind, inner: &[Rules<'_>]) -> bool {
        let open = self
            .open
            .iter()
            .filter_map(|folder| Some((&folder.path, folder.rules.as_ref()?)));
        let verdicts = open
            .chain(inner.iter().copied())
            .rev()
            .filter_map(|(folder, rules)| {
                Some(rules.matched(path.after(folder)?, kind == Kind::Directory))
            });
        !self.include_ignored
            && verdicts
                .into_iter()
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
    }

    pub(super) fn rules_in(&self, folder: &RelPath) -> Option<Gitignore> {
        let path = folder.join(".gitignore");
        if self.include_ignored || self.workspace.kind_of(&path).ok()? != Some(Kind::File) {
            return None;
        }
        let mut bytes = Vec::new();
        self.workspace
            .disk
            .open(&path)
            .ok()?
            .0
            .take(MAX_GITIGNORE_BYTES)
            .read_to_end(&mut bytes)
            .ok()?;
        let mut builder = GitignoreBuilder::new(".");
        for line in Text::decode(bytes)?.as_str().lines() {
            // Like git, pass over a pattern that does not parse.
            let _ = builder.add_line(None, line);
        }
        builder.build().ok()
    }
}

impl Pending {
    pub(super) fn needs_listing(&self) -> bool {
        self.descend && self.listing.is_none()
    }
}

impl Iterator for Walk<'_> {
    type Item = VisiblePath;

    fn next(&mut self) -> Option<VisiblePath> {
        if let Some(first) = self.first.take() {
            return Some(first);
        }
        loop {
            self.read_ahead();
            let folder = self.open.last_mut()?;
            let depth = folder.depth;
            let next = folder.pending.pop();
            let Some(Pending {
                path,
                kind,
                descend,
                listing,
            }) = next
            else {
                self.open.pop();
                continue;
            };
            if descend {
                self.workspace.check_cancelled().ok()?;
                self.descend(path.clone(), depth + 1, listing);
            }
            if self.scope.selects(&path, kind) {
                return Some(self.workspace.entry(self.scope.folder()?, path, kind));
            }
        }
    }
}
