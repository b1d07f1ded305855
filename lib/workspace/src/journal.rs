//! The journal, which gives both crash recovery and undo.
//!
//! ```text
//! .nixdevkit/state/
//!   format          the format's version
//!   ledger          the next change number, and the history's size
//!   pending/ID/     a change that is being applied or undone; if nobody has it locked, it is to be rolled back
//!   history/N/      a change that can be undone
//!   kept/ID/        what a rollback could not put back, since somebody had changed its place
//!   trash/          what is being deleted
//! ```
//!
//! A change is a [`Slot`]: one folder, which a rename takes from each state to the next.

mod history;
mod record;
mod slot;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};

pub(crate) use self::record::{Payload, Record, Step, is_temporary};
pub(crate) use self::slot::Slot;
use crate::disk::{self, Barrier, Disk, Kind};
use crate::error::{About, Error};
use crate::path::RelPath;

pub(crate) const OWN_FOLDER: &str = ".nixdevkit";
pub(crate) const STATE: &str = ".nixdevkit/state";
const FORMAT: u32 = 1;

const PENDING: &str = "pending";
const HISTORY: &str = "history";
const KEPT: &str = "kept";
const TRASH: &str = "trash";

#[derive(Clone, Copy)]
pub(crate) struct Journal<'a> {
    disk: &'a Disk,
}

impl<'a> Journal<'a> {
    pub(crate) fn new(disk: &'a Disk) -> Self {
        Self { disk }
    }

    /// Refuses a journal that this release does not understand, and leaves it as it is.
    pub(crate) fn check_format(self) -> Result<(), Error> {
        let mut text = String::new();
        match self.disk.open(&state("format")).and_then(|(file, _)| file.take(64).read_to_string(&mut text)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(Error::Journal(format!("cannot be read ({error}); it must be a real folder"))),
            Ok(_) => {}
        }
        match text.trim().parse::<u32>() {
            Ok(FORMAT) => Ok(()),
            _ if text.is_empty() => Ok(()),
            Ok(newer) if newer > FORMAT => Err(Error::Journal(format!(
                "has format {newer}, from a newer Devkit, and this one knows only {FORMAT}; upgrade Devkit"
            ))),
            _ => Err(Error::Journal("has a damaged format file; move the folder away to start a new one".to_owned())),
        }
    }

    /// Makes whatever part of the journal is missing.
    pub(crate) fn prepare(self) -> Result<(), Error> {
        self.check_format()?;
        self.make_missing().writing(format_args!("{STATE}, the journal that every write needs"))
    }

    fn make_missing(self) -> io::Result<()> {
        let mut barrier = Barrier::default();
        for folder in [RelPath::root().join(OWN_FOLDER), state(""), state(PENDING), state(HISTORY), state(TRASH)] {
            if !self.disk.exists(&folder)? {
                disk::unless(&[ErrorKind::AlreadyExists], self.disk.make_folder(&folder, 0o777))?;
                barrier.add_parent(self.disk, &folder)?;
            }
        }
        for (name, content) in [(".gitignore", "*\n".to_owned()), ("format", format!("{FORMAT}\n"))] {
            if self.disk.stat(&state(name))?.is_none_or(|found| found.len == 0) {
                let file = self.open_or_create(&state(name))?;
                std::os::unix::fs::FileExt::write_all_at(&file, content.as_bytes(), 0)?;
                barrier.add(&file)?;
            }
        }
        barrier.wait()
    }

    fn open_or_create(self, path: &RelPath) -> io::Result<File> {
        self.disk.open_to_write(path).or_else(|_| match self.disk.create(path, 0o666) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => self.disk.open_to_write(path),
            created => created,
        })
    }

    /// The handle whose lock keeps new writers back while one waits for the whole root.
    pub(crate) fn turnstile(self) -> Option<File> {
        self.disk.open_folder(&state(PENDING)).ok()
    }

    /// Whether any change is under way.
    pub(crate) fn is_busy(self) -> bool {
        !self.folders_in(PENDING).is_empty()
    }

    /// Whether a change is pending that no process is working on.
    pub(crate) fn has_abandoned(self) -> bool {
        let is_free = |path: &RelPath| self.disk.open_folder(path).is_ok_and(|it| it.try_lock_shared().is_ok());
        // One that was committed in the meantime is free too, but no longer there.
        self.folders_in(PENDING).iter().any(|path| is_free(path) && self.disk.exists(path).unwrap_or(false))
    }

    /// Every pending change. With the whole root locked, all of them are abandoned.
    pub(crate) fn pending(self) -> impl Iterator<Item = io::Result<Slot<'a>>> {
        self.folders_in(PENDING).into_iter().map(move |path| Slot::open(self.disk, path))
    }

    /// Deletes what is in the trash, apart from what another process is deleting or may still need.
    pub(crate) fn empty_trash(self) {
        for (name, kind) in self.disk.list(&state(TRASH)).unwrap_or_default() {
            let path = state(TRASH).join(&name);
            let deleted = match kind {
                Kind::File => self.follow_note(&path, &name),
                _ => self.disk.open_folder(&path).and_then(|folder| match folder.try_lock() {
                    Ok(()) => self.disk.delete_tree(&path),
                    Err(_) => Ok(()),
                }),
            };
            if let Err(error) = disk::unless(&[ErrorKind::NotFound], deleted) {
                tracing::warn!(%path, %error, "cannot empty the journal's trash");
            }
        }
    }

    /// A note, named `ID-STEP`, stands for a temporary entry on another file system than the trash.
    fn follow_note(self, note: &RelPath, name: &OsStr) -> io::Result<()> {
        let id = name.to_str().and_then(|name| name.split('-').next()).unwrap_or_default();
        if self.disk.exists(&state(PENDING).join(id))? {
            return Ok(());
        }
        let target: Option<RelPath> = serde_json::from_reader(self.disk.open(note)?.0).ok();
        if let Some(target) = target.filter(|target| is_temporary(target.name())) {
            self.disk.delete_tree(&target)?;
        }
        self.disk.unlink(note)
    }

    fn folders_in(self, folder: &str) -> Vec<RelPath> {
        let entries = self.disk.list(&state(folder)).unwrap_or_default().into_iter();
        entries.filter(|(_, kind)| *kind == Kind::Directory).map(|(name, _)| state(folder).join(name)).collect()
    }
}

fn state(name: &str) -> RelPath {
    RelPath::root().join(STATE).join(name)
}
