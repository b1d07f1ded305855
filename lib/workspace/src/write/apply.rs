//! Carrying out a plan. All that can fail for want of space is done before the first visible step.

use std::collections::HashSet;
use std::io::{self, ErrorKind, Write};
use std::time::SystemTime;

use devkit_proto::service::v1::Change;

use super::locks::Locks;
use super::plan::{Action, Plan};
use super::rollback::Rollback;
use crate::disk::{self, Barrier};
use crate::error::{About, Error};
use crate::journal::{Journal, Record, STATE, Slot, Step};
use crate::read::{Origin, Stamp};
use crate::root::Workspace;

impl Workspace {
    /// Fails with [`Error::Busy`], and the locks still held, if the plan has gone stale. Without a `tool`, the
    /// change stays out of the history altogether.
    pub(super) fn commit(&self, tool: Option<&str>, plan: &mut Plan<'_>) -> Result<Change, Error> {
        let journal = Journal::new(&self.disk);
        journal.prepare()?;
        let mut seen = HashSet::new();
        let origins: Vec<_> = plan.actions.iter().filter_map(|action| action.origin.as_ref()).collect();
        let distinct = origins.iter().filter(|origin| seen.insert(origin.metadata.id));
        let paths: Vec<_> = distinct.map(|origin| &origin.path.path).collect();
        if plan.actions.iter().filter(|action| matches!(action.step, Step::Create { .. })).count() > MAX_NEW_FILES {
            plan.locks.take_root(self)?;
        }
        plan.locks.take_files(self, &paths)?;
        origins.iter().try_for_each(|origin| self.check_untouched(origin))?;
        self.check_cancelled()?;

        let _span = tracing::info_span!("write", steps = plan.actions.len()).entered();
        let limit = self.settings().history_bytes();
        let keep = tool.is_some() && !plan.permanent && plan.size <= limit;
        let record = Record {
            id: uuid::Uuid::new_v4().as_u64_pair().1,
            tool: tool.unwrap_or_default().to_owned(),
            time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            size: plan.size,
            steps: plan.actions.iter().map(|action| action.step.clone()).collect(),
        };
        let mut slot = Slot::begin(&self.disk, &record).writing(STATE)?;
        let taken = vec![false; record.steps.len()];
        let mut run = Run { workspace: self, actions: &plan.actions, record: &record, slot: &slot, keep, taken };
        let applied = run.apply(&mut plan.locks);
        let taken = run.taken;
        let committed = applied.and_then(|()| match tool {
            Some(_) => journal.commit(&mut slot, record.size, keep, limit).writing(STATE),
            None => slot.discard().map(|()| None).writing(STATE),
        });
        match committed {
            Ok(number) => Ok(Change { number: number.unwrap_or(0), too_large: plan.size > limit && limit > 0 }),
            Err(error) => {
                let rollback = Rollback::of_failure(self, &record, taken, !plan.locks.is_alone());
                rollback.run(&mut slot).map_err(|cause| Error::Unrecovered(cause.to_string()))?;
                Err(error)
            }
        }
    }

    fn check_untouched(&self, origin: &Origin) -> Result<(), Error> {
        match self.disk.stat(&origin.path.path).writing(&origin.path)? {
            Some(now) if now.is_same_state(&origin.metadata) => Ok(()),
            _ => Err(Error::Busy(origin.path.to_string())),
        }
    }
}

/// Each new file holds a descriptor for its lock, unless the whole root is locked.
const MAX_NEW_FILES: usize = 64;

struct Run<'a> {
    workspace: &'a Workspace,
    actions: &'a [Action],
    record: &'a Record,
    slot: &'a Slot<'a>,
    keep: bool,
    /// The steps that have, or may have, had an effect.
    taken: Vec<bool>,
}

impl Run<'_> {
    fn apply(&mut self, locks: &mut Locks) -> Result<(), Error> {
        let mut barrier = Barrier::default();
        self.write_record(&mut barrier)?;
        let mut in_place = Vec::new();
        for (index, action) in self.actions.iter().enumerate() {
            if !self.stage(index, locks, &mut barrier).writing(action.step.path())? {
                in_place.push(index);
            }
        }
        barrier.wait().writing(STATE)?;

        // An editor may have saved in the meantime. Taking steps changes timestamps, so all are checked first.
        self.actions.iter().flat_map(|it| &it.origin).try_for_each(|origin| self.workspace.check_untouched(origin))?;
        // Writes in place can still run out of space, and while only they have been made, a rollback needs none.
        for &index in &in_place {
            if let Action { step: Step::Replace { path, new_mode, .. }, bytes, .. } = &self.actions[index] {
                self.taken[index] = true;
                self.workspace.write_in_place(path, bytes, *new_mode, !locks.is_alone()).writing(path)?;
            }
        }
        let mut synced = HashSet::new();
        for (index, step) in self.record.steps.iter().enumerate().filter(|(it, _)| in_place.binary_search(it).is_err())
        {
            self.take(index).map_err(|source| match source.kind() {
                ErrorKind::AlreadyExists | ErrorKind::NotFound => Error::Busy(step.path().to_string()),
                _ => Error::Write { path: step.path().to_string(), source },
            })?;
            for path in step.paths().filter(|path| synced.insert(path.parent())) {
                barrier.add_parent(&self.workspace.disk, path).writing(path)?;
            }
            if matches!(step, Step::Remove { .. }) {
                barrier.add_parent(&self.workspace.disk, &self.slot.removed(index)).writing(STATE)?;
            }
        }
        barrier.wait().writing(STATE)
    }

    /// Saves the old bytes, and on the way proves that they are what the plan was made from.
    fn write_record(&self, barrier: &mut Barrier) -> Result<(), Error> {
        let mut file = self.slot.start_record(self.record).writing(STATE)?;
        for action in self.actions {
            let Some(origin) = &action.origin else { continue };
            let bytes = self.workspace.current(&origin.path.path).writing(&origin.path)?.map(|(_, bytes)| bytes);
            let bytes = bytes.filter(|bytes| Stamp::of(bytes) == origin.stamp);
            let bytes = bytes.ok_or_else(|| Error::Busy(origin.path.to_string()))?;
            if matches!(action.step, Step::Replace { .. }) {
                disk::fault::point().and_then(|()| file.write_all(&bytes)).writing(STATE)?;
            }
        }
        barrier.add(&file).and_then(|()| self.slot.add_to(barrier)).writing(STATE)
    }

    /// Says whether the step can be taken by a rename.
    fn stage(&self, index: usize, locks: &mut Locks, barrier: &mut Barrier) -> io::Result<bool> {
        let (Action { step, bytes, template, .. }, temporary) = (&self.actions[index], self.record.temporary(index));
        let staged = match step {
            Step::Create { .. } => Some(self.workspace.stage_new(&temporary, bytes, template)?),
            Step::Replace { path, new_mode, .. } => {
                self.workspace.stage_successor(path, &temporary, bytes, *new_mode)?
            }
            _ => return Ok(true),
        };
        match staged {
            Some(file) => barrier.add(&file).and_then(|()| locks.adopt(file)).map(|()| true),
            None => self.slot.put(&self.slot.in_place(index), bytes, barrier).map(|()| false),
        }
    }

    fn take(&mut self, index: usize) -> io::Result<()> {
        let (disk, temporary) = (&self.workspace.disk, self.record.temporary(index));
        match &self.record.steps[index] {
            Step::MakeFolder { path } => match disk.make_folder(path, 0o777) {
                // Somebody else has just made it, so it is not this change's to take back.
                Err(error) if error.kind() == ErrorKind::AlreadyExists && disk.open_folder(path).is_ok() => {
                    return Ok(());
                }
                made => made?,
            },
            Step::Create { path, .. } => disk.rename(&temporary, path)?,
            Step::Replace { path, .. } => disk.replace(&temporary, path)?,
            Step::Move { from, path, .. } => disk.rename(from, path)?,
            Step::Remove { path } => match disk.rename(path, &self.slot.removed(index)) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => self.remove_from_afar(index)?,
                renamed => renamed?,
            },
        }
        self.taken[index] = true;
        Ok(())
    }

    /// Removes an entry on another file system than the journal. It still vanishes in one rename.
    fn remove_from_afar(&self, index: usize) -> io::Result<()> {
        let (disk, path) = (&self.workspace.disk, self.record.steps[index].path());
        if self.keep {
            let partial = self.slot.path().join("partial");
            disk.copy_tree(path, &partial)?;
            disk.rename(&partial, &self.slot.removed(index))?;
        }
        self.slot.delete_later(self.record, index)?;
        disk.rename(path, &self.record.temporary(index))
    }
}
