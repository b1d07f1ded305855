//! Carrying out a plan. All that can fail for want of space is done before the first visible step.

use std::collections::HashSet;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::time::SystemTime;

use super::locks::Locks;
use super::plan::{Action, Plan};
use super::rollback::{Progress, Rollback};
use super::stale::CommitError;
use crate::disk::{Barrier, Disk, Snapshot, Stamp, fault};
use crate::error::{Error, WithPath};
use crate::journal::{Journal, Record, STATE, Slot, Step};
use crate::read::Origin;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// Each new file holds a descriptor for its lock, unless the whole root is locked.
const MAX_NEW_FILES: usize = 64;
const RECORD_BUFFER_BYTES: usize = 64 << 10;

/// A write that was applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The number to undo it by, if the history has kept it.
    pub number: Option<u64>,
    /// As in its entry in the history.
    pub id: u64,
    /// The history did not keep it because of its size.
    pub is_too_large: bool,
}

impl Workspace {
    /// Locks, checks and carries out a plan. Without a `tool`, the change stays out of the history
    /// altogether.
    pub(super) fn commit(
        &self,
        tool: Option<&str>,
        plan: &mut Plan<'_>,
    ) -> Result<Change, CommitError> {
        let journal = Journal::new(&self.disk);
        journal.prepare()?;
        let mut seen = HashSet::new();
        let origins: Vec<_> = plan
            .actions
            .iter()
            .filter_map(|action| action.origin.as_ref())
            .collect();
        let distinct = origins
            .iter()
            .filter(|origin| seen.insert(origin.metadata.id));
        let paths: Vec<_> = distinct.map(|origin| &origin.path.path).collect();
        if plan
            .actions
            .iter()
            .filter(|action| matches!(action.step, Step::Create { .. }))
            .count()
            > MAX_NEW_FILES
        {
            plan.locks.take_root(self)?;
        }
        plan.locks.take_files(self, &paths)?;
        self.check_untouched(&plan.actions)?;
        self.check_cancelled()?;

        let _span = tracing::info_span!("write", steps = plan.actions.len()).entered();
        let limit = self.settings().history_bytes();
        let keep = tool.is_some() && !plan.permanent && plan.size <= limit;
        let record = Record {
            id: uuid::Uuid::new_v4().as_u64_pair().1,
            tool: tool.unwrap_or_default().to_owned(),
            time: SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_secs(),
            size: plan.size,
            limit,
            steps: plan
                .actions
                .iter()
                .map(|action| action.step.clone())
                .collect(),
        };
        let mut slot = Slot::begin(&self.disk, &record).writing(STATE)?;
        let progress = vec![Progress::NotTaken; record.steps.len()];
        let mut run = Run {
            workspace: self,
            actions: &plan.actions,
            record: &record,
            slot: &slot,
            keep,
            progress,
            in_place: Vec::new(),
        };
        let applied = run.apply(&mut plan.locks);
        let Run {
            progress, in_place, ..
        } = run;
        let committed = applied.and_then(|mut unsynced| {
            let number = match tool {
                Some(_) => journal.commit(&mut slot, keep.then_some(record.size), limit, unsynced),
                None => unsynced.wait().and_then(|()| slot.discard()).map(|()| None),
            };
            Ok(number.writing(STATE)?)
        });
        match committed {
            Ok(number) => {
                // No file can be torn any more, and the history's size does not count these.
                in_place
                    .into_iter()
                    .for_each(|index| drop(self.disk.unlink(&slot.in_place(index))));
                Ok(Change {
                    number,
                    is_too_large: plan.size > limit && limit > 0,
                    id: record.id,
                })
            }
            Err(setback) => {
                let rollback =
                    Rollback::of_failure(self, &record, progress, plan.locks.file_locks());
                rollback
                    .run(&mut slot)
                    .map_err(|cause| Error::Unrecovered(cause.to_string()))?;
                Err(setback)
            }
        }
    }

    fn check_untouched(&self, actions: &[Action]) -> Result<(), CommitError> {
        let disk = self.disk.batch();
        actions
            .iter()
            .flat_map(|action| &action.origin)
            .try_for_each(
                |origin| match disk.stat(&origin.path.path).writing(&origin.path)? {
                    Some(now) if now.is_same_state(&origin.metadata) => Ok(()),
                    _ => Err(CommitError::Stale(origin.path.path.clone())),
                },
            )
    }
}

struct Run<'a> {
    workspace: &'a Workspace,
    actions: &'a [Action],
    record: &'a Record,
    slot: &'a Slot<'a>,
    keep: bool,
    progress: Vec<Progress>,
    /// The steps that no rename can take.
    in_place: Vec<usize>,
}

impl Run<'_> {
    /// Gives what is still to be synced, with the commit.
    fn apply(&mut self, locks: &mut Locks) -> Result<Barrier, CommitError> {
        let mut barrier = Barrier::default();
        self.prepare(locks, &mut barrier)?;
        // One rename is all or nothing by itself, so a power cut needs no rollback, and two syncs
        // can be saved.
        let is_atomic = self.in_place.is_empty()
            && matches!(
                self.record.steps[..],
                [Step::Create { .. } | Step::Replace { .. }]
            );
        if !is_atomic {
            barrier
                .add_parent(&self.workspace.disk, self.slot.path())
                .writing(STATE)?;
        }
        barrier.wait().writing(STATE)?;

        // An editor may have saved in the meantime. Taking steps changes timestamps, so all are
        // checked first.
        self.workspace.check_untouched(self.actions)?;
        // Writes in place can still run out of space, and while only they have been made, a
        // rollback needs none.
        for &index in &self.in_place {
            if let Action {
                step: Step::Replace { path, new_mode, .. },
                bytes,
                ..
            } = &self.actions[index]
            {
                self.progress[index] = Progress::MaybeTaken;
                let written = self.workspace.write_in_place(
                    path,
                    (bytes, *new_mode),
                    locks.file_locks(),
                    &mut barrier,
                );
                written.writing(path)?;
            }
        }
        let disk = self.workspace.disk.batch();
        let mut synced = HashSet::new();
        for (index, step) in self.record.steps.iter().enumerate() {
            if self.in_place.binary_search(&index).is_ok() {
                continue;
            }
            self.take(&disk, index, &mut barrier)
                .map_err(|source| failure(step.path(), source))?;
            for path in step.paths().filter(|path| synced.insert(path.parent())) {
                barrier.add_parent(&disk, path).writing(path)?;
            }
            if matches!(step, Step::Remove { .. }) {
                self.slot.add_to(&mut barrier).writing(STATE)?;
            }
        }
        if !is_atomic {
            barrier.wait().writing(STATE)?;
        }
        Ok(barrier)
    }

    /// Writes the record with the old bytes, and stages the new ones.
    fn prepare(&mut self, locks: &mut Locks, barrier: &mut Barrier) -> Result<(), CommitError> {
        let disk = self.workspace.disk.batch();
        let record = self.slot.start_record(self.record).writing(STATE)?;
        let mut payload = BufWriter::with_capacity(RECORD_BUFFER_BYTES, &record);
        for (
            index,
            Action {
                step,
                bytes,
                origin,
                template,
            },
        ) in self.actions.iter().enumerate()
        {
            let original = origin
                .as_ref()
                .map(|origin| read_again(&disk, origin))
                .transpose()?;
            let temporary = self.record.temporary(index);
            let staged = match (step, &original) {
                (Step::Create { .. }, _) => disk
                    .stage_new(&temporary, bytes, template, barrier)
                    .map(Some),
                (Step::Replace { new_mode, .. }, Some(original)) => {
                    fault::point()
                        .and_then(|()| payload.write_all(&original.bytes))
                        .writing(STATE)?;
                    disk.stage_successor(original, &temporary, (bytes, *new_mode), barrier)
                }
                _ => continue,
            };
            if let Some(file) = staged.map_err(|source| failure(step.path(), source))? {
                locks.adopt(file).writing(step.path())?;
            } else {
                self.slot
                    .put(&self.slot.in_place(index), bytes, barrier)
                    .writing(STATE)?;
                self.in_place.push(index);
            }
        }
        payload
            .flush()
            .and_then(|()| barrier.add(&record))
            .and_then(|()| self.slot.add_to(barrier))
            .writing(STATE)?;
        Ok(())
    }

    fn take(&mut self, disk: &Disk, index: usize, barrier: &mut Barrier) -> io::Result<()> {
        let temporary = self.record.temporary(index);
        match &self.record.steps[index] {
            Step::MakeFolder { path } => match disk.make_folder(path, 0o777) {
                // Somebody else has just made it, so it is not this change's to take back.
                Err(error)
                    if error.kind() == ErrorKind::AlreadyExists
                        && disk.open_folder(path).is_ok() =>
                {
                    return Ok(());
                }
                made => made?,
            },
            Step::Create { path, .. } => disk.rename(&temporary, path)?,
            Step::Replace { path, .. } => disk.replace(&temporary, path)?,
            Step::Move { from, path, .. } => disk.rename(from, path)?,
            Step::Remove { path } => match disk.rename(path, &self.slot.removed(index)) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                    self.remove_across_file_systems(disk, index, barrier)?
                }
                renamed => renamed?,
            },
        }
        self.progress[index] = Progress::MaybeTaken;
        Ok(())
    }

    /// Removes an entry on another file system than the journal. It still vanishes in one rename.
    fn remove_across_file_systems(
        &self,
        disk: &Disk,
        index: usize,
        barrier: &mut Barrier,
    ) -> io::Result<()> {
        let path = self.record.steps[index].path();
        if self.keep {
            self.slot.copy_in(path, index, barrier)?;
        }
        self.slot.delete_later(self.record, index, barrier)?;
        disk.rename(path, &self.record.temporary(index))
    }
}

/// Proves by its bytes, and not just its timestamps, that a file is what the plan was made from.
fn read_again(disk: &Disk, origin: &Origin) -> Result<Snapshot, CommitError> {
    let found = disk
        .snapshot(&origin.path.path)
        .map_err(|source| failure(&origin.path.path, source))?;
    if Stamp::of(&found.bytes) == origin.stamp {
        Ok(found)
    } else {
        Err(CommitError::Stale(origin.path.path.clone()))
    }
}

/// An entry that has come or gone since the plan was made calls for another plan.
fn failure(path: &RelPath, source: io::Error) -> CommitError {
    match source.kind() {
        ErrorKind::AlreadyExists | ErrorKind::NotFound => CommitError::Stale(path.clone()),
        _ => Error::Write {
            path: path.to_string(),
            source,
        }
        .into(),
    }
}
