//! Which changes a request means.

use std::io::{self, ErrorKind};

use crate::error::{Error, WithPath};
use crate::journal::{Keep, STATE, Stored, entry};
use crate::workspace::Workspace;

/// What to revert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The latest change.
    Latest,
    /// One change.
    Change(u64),
    /// A change and every later one.
    Since(u64),
    /// The latest undo.
    LatestUndo,
}

impl Workspace {
    /// The numbers of some changes, the latest first. A redo has none.
    pub(super) fn numbers_of(&self, selection: Selection) -> Result<Vec<u64>, Error> {
        let journal = self.journal();
        journal.format()?;
        let numbers = || journal.numbers().reading(STATE);
        let gaps = || journal.gaps().reading(STATE);
        let refusal = match selection {
            Selection::LatestUndo => return Ok(Vec::new()),
            Selection::Change(number) => return Ok(vec![number]),
            Selection::Latest => match numbers()?.first() {
                Some(&latest) if latest > gaps()?.unkept => return Ok(vec![latest]),
                Some(_) => "the latest write was not kept, so it cannot be undone; name an earlier change, which list shows".to_owned(),
                None if self.settings().undo_mb == 0 => "there is nothing to undo, since --undo-mb is 0".to_owned(),
                None => "there is nothing to undo: the history is empty".to_owned(),
            },
            Selection::Since(first) => {
                let gaps = gaps()?;
                let lost = gaps.unkept.max(gaps.dropped);
                if first > gaps.latest {
                    format!("there has been no change {first}; undo with list=true shows the latest")
                } else if lost >= first.max(1) {
                    format!("change {lost} was not kept or has been dropped, so since must be at least {}", lost + 1)
                } else {
                    return Ok(numbers()?.into_iter().take_while(|number| *number >= first).collect());
                }
            }
        };
        Err(Error::Refused(refusal))
    }

    pub(super) fn read_change(&self, number: u64) -> Result<Stored, Error> {
        if !self.disk.exists(&entry(number)).reading(STATE)? {
            return Err(Error::Refused(format!(
                "change {number} is not in the history: it was undone, dropped or never made; list shows what is"
            )));
        }
        Stored::read(&self.disk, entry(number))
            .map_err(|cause| unusable(&format!("change {number}"), &cause))
    }

    pub(super) fn read_latest_undo(&self) -> Result<Stored, Error> {
        let Some((_, folder)) = self.journal().undos().reading(STATE)?.pop() else {
            return Err(Error::Refused("there is no undo to take back".to_owned()));
        };
        let is_undo = |stored: Stored| match stored.record.keep {
            Keep::Undo(_) => Ok(stored),
            _ => Err(ErrorKind::InvalidData.into()),
        };
        Stored::read(&self.disk, folder)
            .and_then(is_undo)
            .map_err(|cause| unusable("the latest undo", &cause))
    }
}

pub(super) fn unusable(what: &str, cause: &io::Error) -> Error {
    Error::Journal(format!(
        "cannot give {what}: {cause}; undo another by number"
    ))
}
