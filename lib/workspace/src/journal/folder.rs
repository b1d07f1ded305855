//! Making the journal, finding its pending changes, and emptying its trash.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};

use super::layout::{FORMAT, HISTORY, LEDGER, OWN_FOLDER, PENDING, STATE, TRASH, state};
use super::record::{Record, Step, is_temporary};
use super::seal;
use super::slot::Slot;
use crate::disk::{self, Barrier, Disk, Kind, Lock, read_up_to};
use crate::error::{Error, WithPath};
use crate::relative::RelPath;

#[derive(Clone, Copy)]
pub(crate) struct Journal<'a> {
    pub(super) disk: &'a Disk,
}

impl<'a> Journal<'a> {
    pub(crate) fn new(disk: &'a Disk) -> Self {
        Self { disk }
    }

    /// Refuses a journal that this release does not understand, and leaves it as it is. Says
    /// whether there is one.
    pub(crate) fn check_format(self) -> Result<bool, Error> {
        let bytes = match self
            .disk
            .open(&state("format"))
            .and_then(|(file, found)| read_up_to(&file, found.len, 64))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            Err(error) => {
                return Err(Error::Journal(format!(
                    "cannot be read ({error}); it must be a real folder, and readable"
                )));
            }
            Ok(bytes) => bytes,
        };
        match String::from_utf8_lossy(&bytes).trim().parse::<u32>() {
            Ok(FORMAT) => Ok(true),
            _ if bytes.is_empty() => Ok(false),
            Ok(newer) if newer > FORMAT => Err(Error::Journal(format!(
                "has format {newer}, from a newer Devkit, and this one knows only {FORMAT}; \
                 upgrade Devkit"
            ))),
            _ => Err(Error::Journal(
                "has a damaged format file; move the folder away to start a new one".to_owned(),
            )),
        }
    }

    /// Makes whatever part of the journal is missing.
    pub(crate) fn prepare(self) -> Result<(), Error> {
        let entries = if self.check_format()? {
            self.disk.list(&state("")).unwrap_or_default()
        } else {
            Vec::new()
        };
        let has = |wanted| entries.iter().any(|(name, _)| name == wanted);
        // A full disk can have left the ledger empty.
        let has_ledger = || {
            self.disk
                .stat(&state(LEDGER))
                .is_ok_and(|found| found.is_some_and(|ledger| ledger.len > 0))
        };
        if [".gitignore", PENDING, HISTORY, TRASH].into_iter().all(has) && has_ledger() {
            return Ok(());
        }
        self.make_missing()
            .writing(format_args!("{STATE}, the journal that every write needs"))
    }

    /// The format comes after the `.gitignore`, so that it vouches for that being whole.
    fn make_missing(self) -> io::Result<()> {
        let mut barrier = Barrier::default();
        for folder in [
            RelPath::root().join(OWN_FOLDER),
            state(""),
            state(PENDING),
            state(HISTORY),
            state(TRASH),
        ] {
            if !self.disk.exists(&folder)? {
                disk::unless(
                    &[ErrorKind::AlreadyExists],
                    self.disk.make_folder(&folder, 0o777),
                )?;
                let _ = self
                    .disk
                    .open_folder(&folder)
                    .and_then(|made| self.disk.give_to_owner(&made));
                barrier.add_parent(self.disk, &folder)?;
            }
        }
        for (name, content) in [
            (".gitignore", "*\n".to_owned()),
            ("format", format!("{FORMAT}\n")),
        ] {
            if self
                .disk
                .stat(&state(name))?
                .is_none_or(|found| found.len == 0)
            {
                let file = self.open_or_create(&state(name))?;
                std::os::unix::fs::FileExt::write_all_at(&file, content.as_bytes(), 0)?;
                barrier.add(&file)?;
            }
        }
        // A commit must not need a new block for the ledger, and a history that was deleted must
        // not count.
        self.recount()?;
        barrier.wait()
    }

    pub(super) fn open_or_create(self, path: &RelPath) -> io::Result<File> {
        self.disk
            .open_to_write(path)
            .or_else(|_| match self.disk.create(path, 0o666) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    self.disk.open_to_write(path)
                }
                created => created.inspect(|made| drop(self.disk.give_to_owner(made))),
            })
    }

    /// The handle whose lock keeps new writers back while one waits for the whole root.
    pub(crate) fn queue_handle(self) -> Option<File> {
        self.disk.open_folder(&state(PENDING)).ok()
    }

    /// Whether any change is under way.
    pub(crate) fn is_busy(self) -> bool {
        !self.folders_in(PENDING).is_empty()
    }

    /// Whether a change is pending that no process is working on.
    pub(crate) fn has_abandoned(self) -> bool {
        let is_free = |path: &RelPath| {
            matches!(
                self.disk.open_folder(path).and_then(Lock::shared),
                Ok(Some(_))
            )
        };
        // One that was committed in the meantime is free too, but no longer there.
        self.folders_in(PENDING)
            .iter()
            .any(|path| is_free(path) && self.disk.exists(path).unwrap_or(false))
    }

    /// Whether a pending change has any of these paths, or a folder above one.
    pub(crate) fn is_changing(self, paths: &[&RelPath]) -> bool {
        let read = |slot: &RelPath| {
            self.disk
                .open(&slot.join("record"))
                .and_then(|(file, _)| Record::read(file))
        };
        self.folders_in(PENDING)
            .iter()
            .flat_map(read)
            .any(|(record, _)| {
                record
                    .steps
                    .iter()
                    .flat_map(Step::paths)
                    .any(|theirs| paths.iter().any(|path| path.below(theirs).is_some()))
            })
    }

    /// Every pending change. With the whole root locked, all of them are abandoned.
    pub(crate) fn pending(self) -> impl Iterator<Item = io::Result<Slot<'a>>> {
        self.folders_in(PENDING)
            .into_iter()
            .map(move |path| Slot::open(self.disk, path))
    }

    /// Deletes what is in the trash, apart from what another process is deleting or may still need.
    pub(crate) fn empty_trash(self) {
        let entries = self.disk.list(&state(TRASH)).unwrap_or_default();
        if entries.is_empty() || self.check_format().is_err() {
            return;
        }
        for (name, kind) in entries {
            let path = state(TRASH).join(&name);
            let deleted = match kind {
                Kind::File => self.follow_note(&path, &name),
                Kind::Directory => match self.disk.open_folder(&path).and_then(Lock::exclusive) {
                    Ok(Some(_lock)) => self.disk.delete_tree(&path),
                    other => other.map(drop),
                },
                Kind::Symlink | Kind::Special => self.disk.unlink(&path),
            };
            if let Err(error) = disk::unless(&[ErrorKind::NotFound], deleted) {
                tracing::warn!(%path, %error, "cannot empty the journal's trash");
            }
        }
    }

    /// A note, named `ID-STEP`, stands for a temporary entry on another file system than the trash.
    fn follow_note(self, note: &RelPath, name: &OsStr) -> io::Result<()> {
        let id = name
            .to_str()
            .and_then(|name| name.split('-').next())
            .unwrap_or_default();
        if self.disk.exists(&state(PENDING).join(id))? {
            return Ok(());
        }
        let target: Option<RelPath> = seal::unseal(&self.disk.snapshot(note)?.bytes);
        if let Some(target) = target.filter(|target| is_temporary(target.name())) {
            self.disk.delete_tree(&target)?;
        }
        self.disk.unlink(note)
    }

    fn folders_in(self, folder: &str) -> Vec<RelPath> {
        let entries = self
            .disk
            .list(&state(folder))
            .unwrap_or_default()
            .into_iter();
        entries
            .filter(|(_, kind)| *kind == Kind::Directory)
            .map(|(name, _)| state(folder).join(name))
            .collect()
    }
}
