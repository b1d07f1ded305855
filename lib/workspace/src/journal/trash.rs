use std::ffi::OsStr;
use std::io::{self, ErrorKind};

use super::handle::Journal;
use super::layout::{PENDING, TRASH, state};
use super::record::is_temporary;
use super::seal;
use crate::disk::{self, Kind, Lock};
use crate::relative::RelPath;

impl Journal<'_> {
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
