//! An interrupted change whose work is all done stays, whether its writer did that or a person
//! afterwards.

use std::collections::HashSet;
use std::io;

use crate::disk::{Barrier, Snapshot};
use crate::journal::{Record, Slot, Step};
use crate::relative::RelPath;
use crate::workspace::Workspace;

impl Workspace {
    /// Whether the tree is as the change leaves it.
    pub(super) fn is_complete(&self, record: &Record, slot: &Slot<'_>) -> io::Result<bool> {
        let disk = &self.disk;
        // The places that later steps empty and fill, which say nothing about an earlier one.
        let mut emptied = HashSet::new();
        let mut filled = HashSet::new();
        let is_among = |path: &RelPath, places: &HashSet<RelPath>| {
            path.lineage().any(|place| places.contains(&place))
        };
        for (index, step) in record.steps.iter().enumerate().rev() {
            let is_done = if let Some((from, to)) = step.ends(slot.path(), index) {
                let scaffold = slot.scaffold(record, index);
                let has_arrived = is_among(&to, &emptied)
                    || disk.exists(&to)?
                    || disk.exists(&scaffold.parked)?;
                let has_left = !is_among(from, &filled) && !disk.exists(from)?;
                let is_done = match step {
                    Step::Remove { into: None, .. } if has_left => true,
                    Step::Move { .. } => {
                        has_arrived
                            && !disk.exists(&scaffold.parked)?
                            && (has_left || is_among(from, &filled))
                    }
                    _ => has_arrived && (has_left || is_among(from, &filled)),
                };
                emptied.insert(from.clone());
                filled.insert(to);
                is_done && !disk.exists(&scaffold.marker)?
            } else {
                filled.insert(step.path().clone());
                is_among(step.path(), &emptied) || self.has_new_content(record, index)?
            };
            if !is_done {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Commits a change that [`Workspace::is_complete`].
    pub(super) fn complete(&self, record: &Record, slot: &mut Slot<'_>) -> io::Result<()> {
        let mut barrier = Barrier::default();
        for (index, step) in record.steps.iter().enumerate() {
            if matches!(step, Step::Create { .. } | Step::Replace { .. }) {
                self.disk.delete_tree(&record.temporary(index))?;
                self.disk.delete_tree(&record.rebuilt(index))?;
                self.disk.delete_tree(&slot.in_place(index))?;
            }
            for path in step.paths() {
                self.disk
                    .delete_tree(&path.parent().join(record.scratch(index).name()))?;
                barrier.add_parent(&self.disk, path)?;
            }
        }
        self.journal()
            .commit(slot, record, &[], &mut barrier)
            .map(drop)
    }

    fn has_new_content(&self, record: &Record, index: usize) -> io::Result<bool> {
        Ok(match &record.steps[index] {
            Step::Create { path, new, .. } => self.disk.stamp(path)? == Some(*new),
            Step::Replace {
                path,
                old,
                new,
                old_mode,
                new_mode,
                ..
            } => {
                let is_new = |file: &Snapshot| {
                    file.stamp() == *new
                        && (old_mode == new_mode || file.metadata.mode == *new_mode)
                };
                let Some(file) = self.disk.current(path)?.filter(is_new) else {
                    return Ok(false);
                };
                // Anything else there is a save that the swap has displaced, which only a rollback
                // keeps.
                let is_ours = |beside: Snapshot| {
                    beside.stamp() == *old || file.bytes.starts_with(&beside.bytes)
                };
                let temporary = record.temporary(index);
                !self.disk.exists(&temporary)?
                    || self.disk.current(&temporary)?.is_some_and(is_ours)
            }
            _ => true,
        })
    }
}
