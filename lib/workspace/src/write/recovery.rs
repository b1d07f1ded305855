//! Finding the changes of writers that died, and ending them.

use std::io::{self, ErrorKind};
use std::sync::atomic::Ordering;

use super::locks::Locks;
use super::rollback::Rollback;
use crate::error::Error;
use crate::journal::{Journal, Slot};
use crate::workspace::Workspace;

impl Workspace {
    /// Rolls back the changes of writers that died, if there are any.
    pub(crate) fn recover(&self) -> Result<(), Error> {
        let journal = Journal::new(&self.disk);
        let has_abandoned = journal.has_abandoned();
        if has_abandoned {
            Locks::default().take_root(self)?;
        }
        if !self.root.is_swept.swap(true, Ordering::Relaxed) || has_abandoned {
            journal.empty_trash();
        }
        Ok(())
    }

    /// The caller has the whole root locked.
    pub(super) fn roll_back_pending(&self) -> Result<(), Error> {
        let journal = Journal::new(&self.disk);
        journal.check_format()?;
        if journal.is_busy() {
            journal.prepare()?;
            let outcome = journal
                .pending()
                .try_for_each(|slot| self.end_abandoned(&mut slot?));
            // The ledger can only overstate, which is no reason to fail.
            let _ = journal.recount();
            outcome.map_err(|cause| Error::Unrecovered(cause.to_string()))?;
        }
        Ok(())
    }

    /// A change that can never be rolled back is set aside, so that it does not block every write.
    fn end_abandoned(&self, slot: &mut Slot<'_>) -> io::Result<()> {
        if slot.is_blank()? {
            return slot.discard();
        }
        match self.roll_back_abandoned(slot) {
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                slot.keep()?;
                tracing::error!(kept = %slot.path(), %error,
                    "an interrupted write cannot be rolled back, so it may be half done; \
                     the files that it had not reached have a .devkit-*.tmp file beside them"
                );
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn roll_back_abandoned(&self, slot: &mut Slot<'_>) -> io::Result<()> {
        let (record, _) = slot.read_record().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::new(ErrorKind::InvalidData, "its record is missing"),
            _ => error,
        })?;
        if let Some(path) = self
            .forbidden_path(slot, &record)
            .or_else(|| self.exposed_secret(&record))
        {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                format!("it would change {path}, which no tool may"),
            ));
        }
        tracing::warn!(tool = record.tool, "rolling back an interrupted write");
        Rollback::of_all(self, &record).run(slot)
    }
}
