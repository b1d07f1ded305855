//! Earlier versions of a file. Each rewrite on record leads from one stamp back to another,
//! whatever the file was called.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use crate::disk::Stamp;
use crate::journal::{Keep, Rewrite, Step, Stored, entry, is_in_history};
use crate::workspace::Workspace;

/// The rewrites from some change on, those that were undone and their undos among them.
pub(super) struct Versions<'a> {
    workspace: &'a Workspace,
    records: Vec<Stored>,
    by_new_stamp: HashMap<Stamp, Vec<Link>>,
}

#[derive(Clone, Copy)]
struct Link {
    record: usize,
    step: usize,
    old: Stamp,
    new: Stamp,
}

impl<'a> Versions<'a> {
    /// A record that cannot be read only makes for fewer versions.
    pub(super) fn since(workspace: &'a Workspace, first: u64) -> Self {
        let journal = workspace.journal();
        let read = |folder| Stored::read(&workspace.disk, folder).ok();
        let numbers = journal
            .numbers()
            .unwrap_or_default()
            .into_iter()
            .take_while(|number| *number >= first);
        let mut records: Vec<_> = numbers.map(entry).filter_map(read).collect();
        let undos = journal
            .undos()
            .unwrap_or_default()
            .into_iter()
            .filter(|((after, _), _)| *after >= first);
        for undo in undos.filter_map(|(_, folder)| read(folder)) {
            if let Keep::Undo(changes) = &undo.record.keep {
                let is_change = |step: &Step| is_in_history(step.path());
                // The undone changes are moved into the undo's folder by its last steps.
                let steps = undo
                    .record
                    .steps
                    .iter()
                    .enumerate()
                    .rev()
                    .take(changes.len());
                let folders = steps
                    .filter(|(_, step)| is_change(step))
                    .filter_map(|(index, step)| step.ends(&undo.folder, index));
                records.extend(folders.filter_map(|(_, folder)| read(folder)));
            }
            records.push(undo);
        }
        let mut by_new_stamp = HashMap::<_, Vec<_>>::new();
        for (record, stored) in records.iter().enumerate() {
            for (step, recorded) in stored.record.steps.iter().enumerate() {
                if let Step::Replace(Rewrite { old, new, .. }) = *recorded {
                    by_new_stamp.entry(new).or_default().push(Link {
                        record,
                        step,
                        old,
                        new,
                    });
                }
            }
        }
        Self {
            workspace,
            records,
            by_new_stamp,
        }
    }

    /// The bytes that have the `wanted` stamp, if the records lead there from those that are
    /// `known`.
    pub(super) fn find(&self, known: &[u8], wanted: Stamp) -> Option<Vec<u8>> {
        let mut bytes = known.to_vec();
        for rewrite in self.route(Stamp::of(known), wanted)? {
            self.workspace.check_cancelled().ok()?;
            let replaced = self.records[rewrite.record]
                .replaced(&self.workspace.disk, rewrite.step)
                .ok()?;
            bytes = replaced.old_bytes(&bytes, rewrite.old)?;
        }
        Some(bytes)
    }

    /// The fewest rewrites to revert, in order.
    fn route(&self, start: Stamp, wanted: Stamp) -> Option<Vec<Link>> {
        let mut reached_by = HashMap::from([(start, None)]);
        let mut queue = VecDeque::from([start]);
        while !reached_by.contains_key(&wanted) {
            for rewrite in self
                .by_new_stamp
                .get(&queue.pop_front()?)
                .into_iter()
                .flatten()
            {
                if let Entry::Vacant(unseen) = reached_by.entry(rewrite.old) {
                    unseen.insert(Some(*rewrite));
                    queue.push_back(rewrite.old);
                }
            }
        }
        let backwards =
            std::iter::successors(reached_by[&wanted], |rewrite| reached_by[&rewrite.new]);
        let mut route: Vec<_> = backwards.collect();
        route.reverse();
        Some(route)
    }
}
