//! What a walk finds in one folder.

use std::io;

use super::scope::Scope;
use crate::disk::Kind;
use crate::git::{Rules, Verdict};
use crate::policy::is_git;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// What does not change in the course of a walk.
pub(super) struct Lister<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) scope: Scope,
    pub(super) include_ignored: bool,
}

pub(super) struct Listing {
    pub(super) rules: Rules,
    /// Those that are neither hidden nor ignored, the first one last.
    pub(super) entries: Vec<Listed>,
    /// Something was ignored that may have matched.
    pub(super) skipped_ignored: bool,
}

pub(super) struct Listed {
    pub(super) path: RelPath,
    pub(super) kind: Kind,
    /// For a folder that is to be entered, what git makes of it.
    pub(super) descent: Option<Verdict>,
    /// A folder's own entries, if they are known already.
    pub(super) listing: Option<Box<io::Result<Listing>>>,
}

impl Lister<'_> {
    /// Lists a folder whose entries are at `depth`, and which got a `verdict` by the `outer` rules.
    pub(super) fn list(
        &self,
        folder: &RelPath,
        depth: usize,
        outer: &Rules,
        verdict: Verdict,
    ) -> io::Result<Listing> {
        let disk = &self.workspace.disk;
        let found = disk.list(folder)?;
        let has = |wanted: &str| {
            let index = found
                .binary_search_by(|(name, _)| name.as_os_str().cmp(wanted.as_ref()))
                .ok()?;
            Some(found[index].1)
        };
        let rules = if self.include_ignored {
            Rules::default()
        } else {
            outer.inside(disk, folder, verdict, has)?
        };
        let mut listing = Listing {
            rules,
            entries: Vec::with_capacity(found.len()),
            skipped_ignored: false,
        };
        for (name, kind) in found.into_iter().rev() {
            let path = folder.join(&name);
            if self.workspace.root.policy.hides_entry(&path)
                || (!self.include_ignored && is_git(&name))
            {
                continue;
            }
            let descends = kind == Kind::Directory && self.scope.reaches(depth + 1);
            match listing.rules.verdict(&path, kind)? {
                Verdict::Ignored => {
                    listing.skipped_ignored |= descends || self.scope.selects(&path, kind)
                }
                verdict => listing.entries.push(Listed {
                    path,
                    kind,
                    descent: descends.then_some(verdict),
                    listing: None,
                }),
            }
        }
        Ok(listing)
    }

    /// The rules that hold around the folder at which a walk starts. Gives nothing if they ignore
    /// that folder.
    pub(super) fn rules_around(&self, start: &RelPath) -> io::Result<Option<Rules>> {
        let disk = &self.workspace.disk;
        let mut rules = Rules::above(&disk.host)?;
        for path in start.lineage().collect::<Vec<_>>().into_iter().rev() {
            let folder = path.parent();
            let has = |name: &str| {
                disk.stat(&folder.join(name))
                    .ok()
                    .flatten()
                    .map(|found| found.kind)
            };
            rules = rules.inside(disk, &folder, Verdict::Seen, has)?;
            if is_git(path.name()) || rules.verdict(&path, Kind::Directory)? != Verdict::Seen {
                return Ok(None);
            }
        }
        Ok(Some(rules))
    }
}

impl Listed {
    pub(super) fn needs_listing(&self) -> bool {
        self.descent.is_some() && self.listing.is_none()
    }
}
