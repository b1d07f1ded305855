//! Undo: a check that nothing has changed since, and then a rollback.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use rustix::fs::Access;

use super::locks::Locks;
use super::rollback::Rollback;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::journal::{Journal, Payload, Record, STATE, Slot, Step};
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// A change in the history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The number to undo it by.
    pub number: u64,
    /// Random, so that it differs from that of a namesake in a history that was started anew.
    pub id: u64,
    /// The tool that made it.
    pub tool: String,
    /// When.
    pub time: SystemTime,
    /// The paths that it changed, as they are displayed.
    pub paths: Vec<String>,
}

/// One thing that an undo would do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Reversal {
    /// A file would go from what it is `now` to what it was `then`. Either may be no file.
    Content {
        path: String,
        now: Option<FileState>,
        then: Option<FileState>,
    },
    /// An entry would be renamed.
    Move { from: String, to: String },
    /// A folder, a symlink, or a very large or secret file would come back.
    Restore { path: String },
    /// A secret file, which is still as it was created, would go.
    Remove { path: String },
}

/// A file on one side of a [`Reversal`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileState {
    /// All that it holds.
    pub bytes: Vec<u8>,
    /// Its permission bits.
    pub mode: u32,
}

impl Workspace {
    /// The changes that can be undone, the latest first.
    pub fn history(&self) -> Result<impl Iterator<Item = Entry>, Error> {
        let journal = Journal::new(&self.disk);
        journal.check_format()?;
        Ok(journal.numbers().into_iter().filter_map(move |number| {
            Some(self.describe(number, &journal.read_entry(number).ok()?))
        }))
    }

    /// Reverts a change, or else the latest. An undo is not itself a change.
    pub fn undo(&self, number: Option<u64>) -> Result<Entry, Error> {
        self.check_writable()?;
        let journal = Journal::new(&self.disk);
        let mut locks = Locks::default();
        locks.take_root(self)?;
        let (number, mut slot, record, _) = self.open_reversible(number)?;
        journal.prepare()?;
        journal.empty_trash();
        self.check_cancelled()?;

        let _span = tracing::info_span!("write", steps = record.steps.len()).entered();
        let home = slot.path().clone();
        slot.reopen(&record).writing(STATE)?;
        let mut rollback = Rollback::of_all(self, &record);
        let unrecovered = |cause: io::Error| Error::Unrecovered(cause.to_string());
        let prepared = rollback
            .prepare(&slot)
            .writing(format_args!("the files of change {number}"));
        // An editor may have saved in the meantime, and up to here nothing shows.
        if let Err(error) = prepared.and_then(|()| self.check_unchanged(number, &record)) {
            rollback
                .clean_up()
                .and_then(|()| slot.move_durably(home))
                .map_err(unrecovered)?;
            return Err(error);
        }
        let conflicts = rollback.finish(&mut slot).map_err(unrecovered)?;
        journal.release(record.size);
        if let Some(path) = conflicts.first() {
            return Err(Error::Changed(format!(
                "change {number} is undone, except that {path} changed meanwhile; its earlier \
                 version is in {}",
                slot.path()
            )));
        }
        drop((slot, locks));
        journal.empty_trash();
        Ok(self.describe(number, &record))
    }

    /// Makes the checks of [`Workspace::undo`], and shows what it would do until `show` breaks.
    pub fn preview_undo(
        &self,
        number: Option<u64>,
        mut show: impl FnMut(Reversal) -> ControlFlow<()>,
    ) -> Result<Entry, Error> {
        self.check_writable()?;
        let (number, slot, record, payload) = self.open_reversible(number)?;
        let file_at = |path: &RelPath| {
            let found = self.disk.current(path).reading(path)?;
            Ok::<_, Error>(found.map(|found| FileState {
                bytes: found.bytes,
                mode: found.metadata.mode,
            }))
        };
        for (index, step) in record.steps.iter().enumerate().rev() {
            let path = step.path().to_string();
            let reversal = match step {
                Step::MakeFolder { .. } => continue,
                Step::Create { .. } if self.is_secret(step.path()) => Reversal::Remove { path },
                Step::Remove { .. } if self.is_secret(step.path()) => Reversal::Restore { path },
                Step::Create { .. } => Reversal::Content {
                    path,
                    now: file_at(step.path())?,
                    then: None,
                },
                Step::Replace {
                    old,
                    old_mode,
                    new_mode,
                    ..
                } => {
                    let now = file_at(step.path())?;
                    let bytes = payload.old_bytes(index, *old).reading(STATE)?;
                    // A change that left the mode alone is undone without touching it.
                    let mode = now
                        .as_ref()
                        .filter(|_| old_mode == new_mode)
                        .map_or(*old_mode, |now| now.mode);
                    Reversal::Content {
                        path,
                        now,
                        then: Some(FileState { bytes, mode }),
                    }
                }
                Step::Move { from, .. } => Reversal::Move {
                    from: path,
                    to: from.to_string(),
                },
                Step::Remove { .. } => match file_at(&slot.removed(index))? {
                    None => Reversal::Restore { path },
                    then => Reversal::Content {
                        path,
                        now: None,
                        then,
                    },
                },
            };
            if show(reversal).is_break() {
                break;
            }
        }
        Ok(self.describe(number, &record))
    }

    fn open_reversible(
        &self,
        number: Option<u64>,
    ) -> Result<(u64, Slot<'_>, Record, Payload), Error> {
        let journal = Journal::new(&self.disk);
        journal.check_format()?;
        let number = number.map_or_else(|| self.latest_change(), Ok)?;
        let unusable = |error| {
            Error::Journal(format!(
                "cannot give change {number}: {error}; undo another by number"
            ))
        };
        let slot = journal
            .open_entry(number)
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => Error::Refused(format!(
                    "change {number} is not in the history: it was undone, dropped or never made; \
                     list shows what is"
                )),
                _ => unusable(error),
            })?;
        let (record, payload) = slot.read_record().map_err(unusable)?;
        record
            .steps
            .iter()
            .flat_map(Step::paths)
            .try_for_each(|path| self.check_undoable(number, path))?;
        self.check_unchanged(number, &record)?;
        if let Some(path) = self.forbidden_path(&slot, &record) {
            self.check_undoable(number, &path)?;
        }
        for (index, step) in record.steps.iter().enumerate() {
            match step {
                Step::Replace { path, .. } if self.is_secret(path) => {
                    return Err(Error::Secret(path.to_string()));
                }
                Step::Replace { old, .. } => {
                    drop(payload.old_bytes(index, *old).map_err(unusable)?)
                }
                Step::Remove { .. }
                    if !self.disk.exists(&slot.removed(index)).map_err(unusable)? =>
                {
                    return Err(unusable(io::Error::other("what it removed is missing")));
                }
                _ => {}
            }
            self.check_permitted(step)?;
        }
        Ok((number, slot, record, payload))
    }

    fn check_unchanged(&self, number: u64, record: &Record) -> Result<(), Error> {
        let paths = |wanted: fn(&Step) -> bool| {
            record
                .steps
                .iter()
                .filter(move |step| wanted(step))
                .map(Step::path)
                .collect()
        };
        let made: HashSet<_> =
            paths(|step| !matches!(step, Step::Remove { .. } | Step::Replace { .. }));
        let removed: HashSet<_> = paths(|step| matches!(step, Step::Remove { .. }));
        for step in &record.steps {
            if let Some(path) = self
                .changed_since(step, &made, &removed)
                .reading(step.path())?
            {
                return Err(Error::Changed(format!(
                    "{path} has changed since change {number}, and undo would lose that; if a \
                     later change did that, undo it first"
                )));
            }
        }
        Ok(())
    }

    fn latest_change(&self) -> Result<u64, Error> {
        let journal = Journal::new(&self.disk);
        let message = match journal.numbers().first() {
            Some(&latest) if latest > journal.latest_unkept() => return Ok(latest),
            Some(_) => {
                "the latest write was not kept, so it cannot be undone; name an earlier change, \
                 which list shows"
            }
            None if self.settings().undo_mb == 0 => {
                "there is nothing to undo, since --undo-mb is 0"
            }
            None => "there is nothing to undo: the history is empty",
        };
        Err(Error::Refused(message.to_owned()))
    }

    fn check_undoable(&self, number: u64, path: &RelPath) -> Result<(), Error> {
        if self.root.policy.hides(path) {
            return Err(Error::Hidden(format!("a path of change {number}")));
        }
        if self.protects(path) {
            Err(Error::Protected(path.to_string()))
        } else {
            Ok(())
        }
    }

    /// A refusal halfway through could not be taken back, so permissions are asked about first.
    fn check_permitted(&self, step: &Step) -> Result<(), Error> {
        if let Step::Replace { path, .. } = step
            && self
                .disk
                .stat(path)
                .reading(path)?
                .is_some_and(|found| found.mode & 0o222 == 0)
        {
            return Err(Error::NotWritable(path.to_string()));
        }
        step.paths().try_for_each(|path| {
            let written = if matches!(step, Step::Replace { .. }) {
                path.clone()
            } else {
                path.parent()
            };
            let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
            crate::disk::unless(&absent, self.disk.check_access(&written, Access::WRITE_OK))
                .writing(path)
        })
    }

    /// The path, if any, that is no longer as a step left it.
    fn changed_since<'s>(
        &self,
        step: &'s Step,
        made: &HashSet<&RelPath>,
        removed: &HashSet<&RelPath>,
    ) -> io::Result<Option<&'s RelPath>> {
        // Whether a place will be free once the later steps are reversed.
        let will_be_free = |path: &RelPath| -> io::Result<bool> {
            let parent = path.parent();
            let has_folder = removed.contains(&parent)
                || self
                    .disk
                    .stat(&parent)?
                    .is_some_and(|found| found.kind == Kind::Directory);
            let is_ours =
                |entry: io::Result<(RelPath, _)>| entry.is_ok_and(|(path, _)| made.contains(&path));
            Ok(has_folder && (!self.disk.exists(path)? || self.disk.list_tree(path).all(is_ours)))
        };
        Ok(match step {
            Step::MakeFolder { .. } => None,
            Step::Create { path, new, .. } | Step::Replace { path, new, .. } => {
                (self.disk.stamp(path)? != Some(*new)).then_some(path)
            }
            Step::Remove { path } => (!will_be_free(path)?).then_some(path),
            Step::Move { path, digest, .. } if self.digest(path).ok() != Some(*digest) => {
                Some(path)
            }
            Step::Move { from, .. } => (!will_be_free(from)?).then_some(from),
        })
    }

    fn describe(&self, number: u64, record: &Record) -> Entry {
        let steps = record
            .steps
            .iter()
            .filter(|step| !matches!(step, Step::MakeFolder { .. }));
        let paths = steps
            .flat_map(Step::paths)
            .filter(|path| !self.root.policy.hides(path));
        Entry {
            number,
            id: record.id,
            tool: record.tool.clone(),
            time: SystemTime::UNIX_EPOCH + Duration::from_secs(record.time.min(u32::MAX.into())),
            paths: paths.map(ToString::to_string).collect(),
        }
    }
}
