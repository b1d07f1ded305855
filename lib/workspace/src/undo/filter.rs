use std::path::PathBuf;

use crate::disk::{Disk, Kind};
use crate::error::Error;
use crate::journal::Step;
use crate::relative::RelPath;
use crate::walk::Scope;
use crate::workspace::Workspace;

/// The paths that an undo or a diff is narrowed to. They need not exist any more.
pub(super) struct Filter {
    /// A file, or a folder with all that is in it.
    pub(super) literal: RelPath,
    /// That, where it leads if it is a link, and the names that it had before it was moved.
    names: Vec<RelPath>,
    /// Where it was before a folder above it was moved, which is not undone with it.
    out_of_reach: Vec<RelPath>,
    glob: Option<Scope>,
}

impl Filter {
    pub(super) fn new(workspace: &Workspace, pathspec: &str) -> Result<Self, Error> {
        let entry = workspace.resolve_entry(pathspec)?;
        let is_glob = entry.kind.is_none() && pathspec.contains(['*', '?', '[', '{']);
        let glob = is_glob
            .then(|| Scope::matching(workspace.resolve("/")?, &entry.to_string()))
            .transpose()?;
        let target = workspace
            .resolve(pathspec)
            .map_or_else(|_| entry.path.clone(), |target| target.path);
        Ok(Self {
            names: vec![entry.path.clone(), target],
            literal: entry.path,
            out_of_reach: Vec::new(),
            glob,
        })
    }

    pub(super) fn selects(&self, path: &RelPath) -> bool {
        let matches = |glob: &Scope| {
            path.lineage()
                .any(|place| glob.selects(&place, Kind::Directory))
        };
        self.names.iter().any(|top| path.below(top).is_some())
            || self.glob.as_ref().is_some_and(matches)
    }

    /// Goes back through the steps of a change, so that the changes before it are selected by the
    /// names of their time.
    pub(super) fn trace_back(&mut self, number: u64, steps: &[Step]) -> Result<(), Error> {
        for step in steps.iter().rev() {
            if self
                .out_of_reach
                .iter()
                .any(|place| step.path().below(place).is_some())
            {
                return Err(Error::Refused(format!(
                    "change {number} changed {} as {}, before its folder was moved; give that folder as path",
                    self.literal,
                    step.path()
                )));
            }
            let Step::Move { from, path, .. } = step else {
                continue;
            };
            if self.selects(path) {
                self.names
                    .extend((!self.selects(from)).then(|| from.clone()));
            } else {
                let earlier = self
                    .names
                    .iter()
                    .chain(&self.out_of_reach)
                    .filter_map(|name| Some(from.join(name.below(path)?)));
                self.out_of_reach.extend(earlier.collect::<Vec<_>>());
            }
        }
        Ok(())
    }

    /// The outermost entries that it selects in a folder that was removed from `path` and is
    /// `saved`, each by its path in that.
    pub(super) fn parts_of(&self, disk: &Disk, path: &RelPath, saved: &RelPath) -> Vec<PathBuf> {
        if self.glob.is_none() && self.literal.below(path).is_none() {
            return Vec::new();
        }
        let entries = disk
            .list_tree(saved)
            .flatten()
            .filter_map(|(entry, _)| Some(entry.below(saved)?.to_owned()));
        entries
            .filter(|below| {
                self.selects(&path.join(below)) && !self.selects(&path.join(below).parent())
            })
            .collect()
    }
}
