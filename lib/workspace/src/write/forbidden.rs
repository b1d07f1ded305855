//! A record can come with a cloned repository, so rolling it back may do nothing that a tool could
//! not.

use crate::journal::{Keep, Record, Slot, is_in_history, is_in_journal, is_temporary};
use crate::relative::RelPath;
use crate::workspace::Workspace;

impl Workspace {
    /// A path that a rollback would reach, though it is protected or the journal's own; or a hidden
    /// or secret one that it would bring into view. Other hidden paths pass, since another program
    /// may hide less than this one.
    pub(super) fn forbidden_path(
        &self,
        slot: &Slot<'_>,
        record: &Record,
        unreached: usize,
    ) -> Option<RelPath> {
        let may_change_history = matches!(record.keep, Keep::Undo(_) | Keep::Nothing);
        let is_barred = |path: &RelPath| match is_in_journal(path) {
            true => !(may_change_history && is_in_history(path)),
            false => self.protects(path),
        };
        record.steps.iter().enumerate().find_map(|(index, step)| {
            if let Some(path) = step.paths().find(|path| is_barred(path)) {
                return Some(path.clone());
            }
            let (from, to) = step
                .ends(slot.path(), index)
                .filter(|_| index < unreached)?;
            let move_paths = slot.move_paths(record, index);
            let leaves_tree = !is_in_journal(&to);
            let out_of_tree = self.carried(&to, from).filter(|_| leaves_tree);
            let mut barred_here =
                out_of_tree.filter(|(here, there)| is_barred(here) || self.is_exposed(here, there));
            barred_here.next().map(|(here, _)| here).or_else(|| {
                let sources = [
                    to.clone(),
                    move_paths.parked,
                    from.parent().join(move_paths.scratch),
                ];
                let mut arrivals = sources.iter().flat_map(|source| self.carried(source, from));
                arrivals
                    .find(|(_, there)| is_barred(there))
                    .map(|(_, there)| there)
            })
        })
    }

    /// Whether an entry could be read after a move, though it cannot now. From the journal, an undo
    /// could take it anywhere.
    fn is_exposed(&self, here: &RelPath, there: &RelPath) -> bool {
        let is_own =
            |path: &RelPath| is_in_journal(path) || path.as_path().iter().any(is_temporary);
        let hides = |path| !is_own(path) && self.root.policy.hides(path);
        (hides(here) && !hides(there)) || (self.is_secret(here) && !self.is_secret(there))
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
