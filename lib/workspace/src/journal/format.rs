//! The journal's format, and making or migrating its folder.

use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use super::handle::Journal;
use super::layout::{FORMAT, HISTORY, LEDGER, OWN_FOLDER, PENDING, STATE, TRASH, UNDONE, state};
use crate::disk::{self, Barrier, read_up_to};
use crate::error::{Error, WithPath};
use crate::relative::RelPath;

impl Journal<'_> {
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
}
