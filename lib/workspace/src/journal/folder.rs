//! Making and migrating the journal, finding its pending changes, and emptying its trash.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};

use super::handle::Journal;
use super::layout::{FORMAT, HISTORY, LEDGER, OWN_FOLDER, PENDING, STATE, TRASH, UNDONE, state};
use super::record::{Step, is_temporary};
use super::seal;
use super::slot::Slot;
use super::stored::Stored;
use crate::disk::{self, Barrier, Kind, Lock, read_up_to};
use crate::error::{Error, WithPath};
use crate::relative::RelPath;

impl<'a> Journal<'a> {
    /// The journal's format, if there is one. Refuses one that this release does not understand,
    /// and leaves it as it is.
    pub(crate) fn format(self) -> Result<Option<u32>, Error> {
        let opened = self.disk.open(&state("format"));
        let bytes = match opened.and_then(|(file, found)| read_up_to(&file, found.len, 64)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => {
                return Err(Error::Journal(format!(
                    "cannot be read ({error}); it must be a real folder, and readable"
                )));
            }
            Ok(bytes) => bytes,
        };
        match String::from_utf8_lossy(&bytes).trim().parse::<u32>() {
            Ok(known @ 1..=FORMAT) => Ok(Some(known)),
            _ if bytes.is_empty() => Ok(None),
            Ok(newer) if newer > FORMAT => Err(Error::Journal(format!(
                "has format {newer}, from a newer Devkit, and this one knows only {FORMAT}; \
                 upgrade Devkit"
            ))),
            _ => Err(Error::Journal(
                "has a damaged format file; move the folder away to start a new one".to_owned(),
            )),
        }
    }

    /// Migrates a journal of an earlier format, if that is what there is.
    pub(crate) fn migrate(self) -> Result<(), Error> {
        match self.format()? {
            None | Some(FORMAT) => Ok(()),
            Some(_) => self.prepare(),
        }
    }

    /// Makes whatever part of the journal is missing.
    pub(crate) fn prepare(self) -> Result<(), Error> {
        let entries = match self.format()? {
            Some(FORMAT) => self.disk.list(&state("")).unwrap_or_default(),
            _ => Vec::new(),
        };
        let has = |wanted| entries.iter().any(|(name, _)| name == wanted);
        // A full disk can have left the ledger empty.
        let has_ledger = || {
            self.disk
                .stat(&state(LEDGER))
                .is_ok_and(|found| found.is_some_and(|ledger| ledger.len > 0))
        };
        if [".gitignore", PENDING, HISTORY, UNDONE, TRASH]
            .into_iter()
            .all(has)
            && has_ledger()
        {
            return Ok(());
        }
        self.make_missing()
            .writing(format_args!("{STATE}, the journal that every write needs"))
    }

    /// This is the migration too. Each format only adds to the one before, so no record has to be
    /// rewritten. The format is written last, since it vouches for the rest.
    pub(super) fn make_missing(self) -> io::Result<()> {
        let mut barrier = Barrier::default();
        let folders = ["", PENDING, HISTORY, UNDONE, TRASH].map(state);
        for folder in [RelPath::root().join(OWN_FOLDER)]
            .into_iter()
            .chain(folders)
        {
            if !self.disk.exists(&folder)? {
                disk::unless(
                    &[ErrorKind::AlreadyExists],
                    self.disk.make_folder(&folder, 0o777),
                )?;
                barrier.add_parent(self.disk, &folder)?;
            }
        }
        let write = |name: &str, content: &str, barrier: &mut Barrier| {
            let file = self.open_or_create(&state(name))?;
            disk::fault::point()?;
            file.write_all_at(content.as_bytes(), 0)?;
            barrier.add(&file)
        };
        if self
            .disk
            .stat(&state(".gitignore"))?
            .is_none_or(|found| found.len == 0)
        {
            write(".gitignore", "*\n", &mut barrier)?;
        }
        // A commit must not need a new block for the ledger, and a history that was deleted must
        // not count.
        self.recount()?;
        barrier.wait()?;
        write("format", &format!("{FORMAT}\n"), &mut barrier)?;
        barrier.add_parent(self.disk, &state("format"))?;
        barrier.wait()
    }

    /// Makes a pending change's folder again, after something like `git clean` has deleted it in
    /// mid-write.
    pub(crate) fn revive(self, slot: &mut Slot<'a>) -> io::Result<()> {
        if self.disk.exists(slot.path())? {
            return Ok(());
        }
        self.make_missing()?;
        slot.begin_again()
    }

    /// The handles of the roots that this one is in, the outermost first and itself last. Each
    /// comes with the handle whose lock keeps new writers back while one waits for the whole of
    /// that root.
    pub(crate) fn roots(self) -> io::Result<Vec<(File, Option<File>)>> {
        let queue = state(PENDING);
        let mut roots = vec![(
            self.disk.open_folder(&RelPath::root())?,
            self.disk.open_folder(&queue).ok(),
        )];
        for folder in self.disk.host.ancestors().skip(1) {
            let queue = folder.join(queue.as_path());
            // In a folder such as /tmp, anyone could make a journal and hold its lock.
            let is_owners = |found: Metadata| {
                found.is_dir()
                    && folder
                        .metadata()
                        .is_ok_and(|root| root.uid() == found.uid())
            };
            if queue.metadata().is_ok_and(is_owners) {
                match File::open(folder) {
                    Err(error) if crate::error::is_missing_or_forbidden(&error) => {}
                    root => roots.push((root?, File::open(queue).ok())),
                }
            }
        }
        roots.reverse();
        Ok(roots)
    }

    /// Whether any change is under way, or may be.
    pub(crate) fn is_busy(self) -> bool {
        !self
            .folders_in(&state(PENDING))
            .is_ok_and(|pending| pending.is_empty())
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
        let mut pending = self.folders_in(&state(PENDING)).into_iter().flatten();
        pending.any(|path| is_free(&path) && self.disk.exists(&path).unwrap_or(false))
    }

    /// Whether a pending change has any of these paths, or a folder above one.
    pub(crate) fn is_changing(self, paths: &[&RelPath]) -> bool {
        let is_ours = |theirs: &RelPath| paths.iter().any(|path| path.below(theirs).is_some());
        let pending = self.folders_in(&state(PENDING)).into_iter().flatten();
        let mut changes = pending.flat_map(|folder| Stored::read(self.disk, folder));
        changes.any(|change| {
            change
                .record
                .steps
                .iter()
                .flat_map(Step::paths)
                .any(is_ours)
        })
    }

    /// Every pending change. With the whole root locked, all of them are abandoned.
    pub(crate) fn pending(self) -> io::Result<impl Iterator<Item = io::Result<Slot<'a>>>> {
        Ok(self
            .folders_in(&state(PENDING))?
            .into_iter()
            .map(move |path| Slot::open(self, path)))
    }

    /// Deletes what is in the trash, apart from what another process is deleting or may still need.
    /// Gives what it could not delete.
    pub(crate) fn empty_trash(self) -> Vec<(RelPath, io::Error)> {
        let mut failures = Vec::new();
        let entries = self.disk.list(&state(TRASH)).unwrap_or_default();
        if entries.is_empty() || self.format().is_err() {
            return failures;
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
                failures.push((path, error));
            }
        }
        failures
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
}
