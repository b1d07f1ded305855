//! The ledger, which spares each write a look at all of the history.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::handle::Journal;
use super::layout::{HISTORY, LEDGER, UNDONE, entry, state};
use super::seal::{seal, unseal};
use super::usage::Usage;
use crate::disk::{Lock, fault};
use crate::relative::RelPath;

/// The ledger is padded to this length, so that updating it never needs a new block.
const LEDGER_BYTES: usize = 320;
const MAX_NUMBER: u64 = u32::MAX as u64;

/// All of this but the gaps in the numbers can be worked out from the history, so it is synced only
/// when a gap is made.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The number of the latest write, kept or not.
    pub(super) latest: u64,
    /// The number of the latest write that was not kept.
    pub(super) unkept: u64,
    /// The number of the latest change that was dropped.
    #[serde(default)]
    pub(super) dropped: u64,
    #[serde(default)]
    pub(super) removals: Pool,
    /// All other changes, and the undos.
    #[serde(flatten)]
    pub(super) others: Pool,
}

/// A part of the history that has the size limit to itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Pool {
    /// None of its changes has a lower number.
    pub(super) oldest: u64,
    pub(super) bytes: u64,
}

/// An undo is named by the latest change number at its time, and by how many undos came before it
/// since that change.
pub(super) type UndoName = (u64, u64);

impl Ledger {
    pub(super) fn pool(&mut self, of_removals: bool) -> &mut Pool {
        if of_removals {
            &mut self.removals
        } else {
            &mut self.others
        }
    }

    pub(super) fn add(&mut self, usage: Usage) {
        let pool = self.pool(usage.is_removal);
        pool.bytes = pool.bytes.saturating_add(usage.bytes);
    }

    pub(super) fn release(&mut self, usage: Usage) {
        let pool = self.pool(usage.is_removal);
        pool.bytes = pool.bytes.saturating_sub(usage.bytes);
    }

    pub(super) fn load(file: &File) -> Option<Self> {
        let mut bytes = [0; LEDGER_BYTES];
        let len = file.read_at(&mut bytes, 0).ok()?;
        let ledger: Self = unseal(&bytes[..len])?;
        let numbers = [
            ledger.unkept,
            ledger.dropped,
            ledger.removals.oldest,
            ledger.others.oldest,
        ];
        (numbers.iter().all(|number| *number <= ledger.latest) && ledger.latest < MAX_NUMBER)
            .then_some(ledger)
    }

    pub(super) fn store(self, file: &File) -> io::Result<()> {
        fault::point()?;
        let line = format!("{:<1$}\n", seal(&self)?, LEDGER_BYTES - 1);
        file.write_all_at(line.as_bytes(), 0)
    }
}

impl Journal<'_> {
    /// The numbers of the changes that can be undone, the latest first.
    pub(crate) fn numbers(self) -> io::Result<Vec<u64>> {
        let folders = self.folders_in(&state(HISTORY))?;
        let number = |folder: &RelPath| folder.name().to_str()?.parse::<u32>().ok().map(u64::from);
        let mut numbers: Vec<_> = folders.iter().filter_map(number).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        Ok(numbers)
    }

    /// The folders of the undos that can be redone, the latest last.
    pub(crate) fn undos(self) -> io::Result<Vec<(UndoName, RelPath)>> {
        let named = |folder: RelPath| {
            let (after, count) = folder.name().to_str()?.split_once('-')?;
            Some(((after.parse().ok()?, count.parse().ok()?), folder))
        };
        let mut undos: Vec<_> = self
            .folders_in(&state(UNDONE))?
            .into_iter()
            .filter_map(named)
            .collect();
        undos.sort_unstable();
        Ok(undos)
    }

    /// Brings the ledger in line with the history again.
    pub(crate) fn recount(self) -> io::Result<()> {
        let (file, ledger) = self.lock_ledger()?;
        self.count(ledger)?.store(&file)
    }

    pub(super) fn lock_ledger(self) -> io::Result<(Lock, Ledger)> {
        let file = self.lock(self.open_or_create(&state(LEDGER))?)?;
        let mut ledger = match Ledger::load(&file) {
            Some(ledger) if !self.disk.exists(&entry(ledger.latest + 1))? => ledger,
            behind => self.count(behind.unwrap_or_default())?,
        };
        let highest = self
            .highest_number
            .fetch_max(ledger.latest, Ordering::Relaxed);
        if (ledger.latest + 1..MAX_NUMBER - 1).contains(&highest) {
            ledger.latest = highest;
            ledger.dropped = highest;
        }
        Ok((file, ledger))
    }

    pub(super) fn count(self, known: Ledger) -> io::Result<Ledger> {
        let numbers = self.numbers()?;
        let latest = numbers.iter().copied().fold(known.latest, u64::max);
        let empty = Pool {
            oldest: latest,
            bytes: 0,
        };
        let mut ledger = Ledger {
            latest,
            removals: empty,
            others: empty,
            ..known
        };
        for number in numbers {
            let usage = self.usage_of(&entry(number));
            ledger.add(usage);
            ledger.pool(usage.is_removal).oldest = number;
        }
        for (_, folder) in self.undos()? {
            ledger.add(self.usage_of_undo(&folder));
        }
        Ok(ledger)
    }

    pub(super) fn usage_of_undo(self, folder: &RelPath) -> Usage {
        let mut usage = self.usage_of(folder);
        usage.is_removal = false;
        usage
    }
}
