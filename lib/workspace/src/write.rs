//! The one writer: plan, lock, check, journal, write, sync.
//!
//! Planning comes before locking, since a change across files finds out only by reading which ones it touches. If
//! one of them has changed by the time it is locked, the change is planned again, now with other writers kept out.

mod apply;
#[cfg(test)]
mod fault_tests;
mod guard;
mod locks;
mod plan;
mod recovery;
mod restructure;
mod rollback;
mod stage;
mod trespass;
mod undo;

use devkit_proto::service::v1::Change;
use devkit_text::{Splice, Text};

use self::locks::Locks;
pub(crate) use self::locks::Patience;
pub use self::plan::{Plan, Template};
pub use self::restructure::Removal;
pub use self::undo::{Entry, FileState, Reversal};
use crate::error::Error;
use crate::journal::Journal;
use crate::root::Workspace;

/// Whether a transaction takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It does.
    Apply,
    /// It is planned and checked, and touches nothing.
    DryRun,
}

/// One of Devkit's own files, which no path can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnFile {
    /// `.nixdevkit/config.ini`.
    Config,
    /// `.nixdevkit/tasks.txt`.
    Tasks,
}

impl Mode {
    /// The mode that a request's `dry_run` asks for.
    pub fn of(dry_run: bool) -> Self {
        if dry_run { Self::DryRun } else { Self::Apply }
    }
}

impl OwnFile {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Config => ".nixdevkit/config.ini",
            Self::Tasks => ".nixdevkit/tasks.txt",
        }
    }
}

impl Workspace {
    /// Makes all the changes that `planner` asks for or none, durably, and enters them in the history under the
    /// name of a `tool`. Gives no [`Change`] if nothing was written.
    ///
    /// `planner` runs again whenever a file that it changes has gone stale, so it must resolve and read its paths
    /// itself and have no other effect.
    pub fn transact<T, E: From<Error>>(
        &self,
        tool: &'static str,
        mode: Mode,
        planner: impl FnMut(&mut Plan<'_>) -> Result<T, E>,
    ) -> Result<(T, Option<Change>), E> {
        self.check_writable()?;
        self.run(Some(tool), mode, planner)
    }

    /// The text of one of Devkit's own files, which is empty if the file is missing.
    pub fn read_own(&self, file: OwnFile) -> Result<Text, Error> {
        let path = self.resolve_own(file.path())?;
        if path.kind.is_none() { Ok(Text::default()) } else { Ok(self.read_text(&path)?.1) }
    }

    /// Edits one of Devkit's own files, with the care of [`Workspace::transact`], but outside the history and even
    /// in a read-only workspace.
    pub fn update_own<T, E: From<Error>>(
        &self,
        file: OwnFile,
        mut edit: impl FnMut(&Text) -> Result<(T, Vec<Splice>), E>,
    ) -> Result<T, E> {
        let (value, _) = self.run(None, Mode::Apply, |plan| {
            let path = self.resolve_own(file.path())?;
            let existing = path.kind.map(|_| self.read_text(&path)).transpose()?;
            let (value, splices) = edit(existing.as_ref().map_or(&Text::default(), |(_, text)| text))?;
            match existing {
                Some((origin, text)) => {
                    guard::check_own(&path, &text, &splices)?;
                    plan.rewrite(&origin, origin.spliced(&text, &splices)?.into_bytes(), None)?;
                }
                None if splices.is_empty() => {}
                None => plan.create(&path, Splice::apply("", &splices).into_bytes(), Template::default())?,
            }
            Ok::<_, E>(value)
        })?;
        Ok(value)
    }

    fn run<T, E: From<Error>>(
        &self,
        tool: Option<&'static str>,
        mode: Mode,
        mut planner: impl FnMut(&mut Plan<'_>) -> Result<T, E>,
    ) -> Result<(T, Option<Change>), E> {
        let patience = Patience::new(self);
        let mut locks = Locks::default();
        loop {
            let mut plan = Plan::new(self, mode, locks);
            let value = planner(&mut plan)?;
            if mode == Mode::DryRun || plan.actions.is_empty() {
                return Ok((value, None));
            }
            match self.commit(tool, &mut plan) {
                Err(Error::Busy(path)) if !plan.locks.is_empty() => {
                    patience.check(path)?;
                    locks = plan.locks.relaxed();
                }
                outcome => {
                    drop(plan);
                    Journal::new(&self.disk).empty_trash();
                    return Ok((value, Some(outcome?)));
                }
            }
        }
    }
}
