//! A record can come with a cloned repository, so rolling it back may do nothing that a tool could
//! not.

use crate::journal::{Record, STATE, Slot, Step};
use crate::relative::RelPath;
use crate::workspace::Workspace;

impl Workspace {
    /// A path that a rollback would reach, though it is protected or the journal's own; or a hidden
    /// one that it would bring into view. Other hidden paths pass, since another program may hide
    /// less than this one.
    pub(super) fn forbidden_path(&self, slot: &Slot<'_>, record: &Record) -> Option<RelPath> {
        let policy = &self.root.policy;
        let journal = RelPath::root().join(STATE);
        let is_barred = |path: &RelPath| self.protects(path) || path.below(&journal).is_some();
        record.steps.iter().enumerate().find_map(|(index, step)| {
            step.paths()
                .find(|path| is_barred(path))
                .cloned()
                .or_else(|| match step {
                    Step::Move { from, path, .. } => {
                        self.carried(path, from).find_map(|(here, there)| {
                            let is_exposed = policy.hides(&here) && !policy.hides(&there);
                            if is_barred(&here) || is_exposed {
                                Some(here)
                            } else {
                                Some(there).filter(is_barred)
                            }
                        })
                    }
                    Step::Remove { path } => [slot.removed(index), record.temporary(index)]
                        .iter()
                        .find_map(|saved| {
                            self.carried(saved, path)
                                .map(|(_, there)| there)
                                .find(is_barred)
                        }),
                    _ => None,
                })
        })
    }

    /// A secret file that a rollback would give a name under which it can be read. `undo` may do
    /// that, since it makes sure that the file is as it was under that name.
    pub(super) fn exposed_secret(&self, record: &Record) -> Option<RelPath> {
        record.steps.iter().find_map(|step| {
            let Step::Move { from, path, .. } = step else {
                return None;
            };
            let mut entries = self.carried(path, from);
            entries
                .find(|(here, there)| self.is_secret(here) && !self.is_secret(there))
                .map(|(here, _)| here)
        })
    }

    /// Where each entry of a tree is, and where it would be after a rename.
    fn carried(&self, from: &RelPath, to: &RelPath) -> impl Iterator<Item = (RelPath, RelPath)> {
        let entries = self
            .disk
            .exists(from)
            .unwrap_or(false)
            .then(|| self.disk.list_tree(from));
        entries
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(move |(here, _)| {
                let there = to.join(here.below(from)?);
                Some((here, there))
            })
    }
}
