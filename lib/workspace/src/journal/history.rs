//! The numbered changes that can be undone. A ledger spares each write a look at all of them.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::record::Record;
use super::slot::Slot;
use super::{HISTORY, Journal, TRASH, state};
use crate::disk::fault;
use crate::path::RelPath;

/// The ledger is padded to this length, so that updating it never needs a new block.
const LEDGER_BYTES: usize = 160;

/// All of this but the gaps in the numbers can be worked out from the history, so it is not synced.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Ledger {
    /// No change in the history has a lower number.
    oldest: u64,
    /// The number of the latest write, kept or not.
    latest: u64,
    /// The number of the latest write that was not kept.
    unkept: u64,
    bytes: u64,
}

impl<'a> Journal<'a> {
    /// Commits a pending change. With `keep` it joins the history, which is then cut to `limit` bytes, and its
    /// number is returned.
    pub(crate) fn commit(self, slot: &mut Slot<'_>, size: u64, keep: bool, limit: u64) -> io::Result<Option<u64>> {
        let (file, before) = self.lock_ledger()?;
        let number = before.latest + 1;
        let mut ledger = Ledger { latest: number, ..before };
        let place = if keep { entry(number) } else { state(TRASH).join(slot.path().name()) };
        if keep {
            ledger.bytes = ledger.bytes.saturating_add(size);
        } else {
            ledger.unkept = number;
        }
        // The ledger goes first. If the rename is lost it only overstates, and recovery counts again.
        store(&file, ledger)?;
        let from = slot.move_to(place).inspect_err(|_| drop(store(&file, before)))?;
        if keep && ledger.bytes > limit {
            self.prune(&mut ledger, limit);
            let _ = store(&file, ledger);
        }
        drop(file);
        slot.sync_move(from).inspect_err(|_| self.recount())?;
        Ok(keep.then_some(number))
    }

    /// The numbers of the changes that can be undone, the latest first.
    pub(crate) fn numbers(self) -> Vec<u64> {
        let names = self.disk.list(&state(HISTORY)).unwrap_or_default();
        let mut numbers: Vec<_> = names.iter().filter_map(|(name, _)| name.to_str()?.parse::<u32>().ok()).collect();
        numbers.sort_unstable();
        numbers.into_iter().rev().map(u64::from).collect()
    }

    /// The number of the latest write that was not kept, or 0.
    pub(crate) fn latest_unkept(self) -> u64 {
        let read = |(file, _): (File, _)| file.lock_shared().ok().and_then(|()| load(&file));
        self.disk.open(&state("ledger")).ok().and_then(read).map_or(0, |ledger| ledger.unkept)
    }

    pub(crate) fn open_entry(self, number: u64) -> io::Result<Slot<'a>> {
        Slot::open(self.disk, entry(number))
    }

    pub(crate) fn read_entry(self, number: u64) -> io::Result<Record> {
        Ok(Record::read(self.disk.open(&entry(number).join("record"))?.0)?.0)
    }

    /// Notes that a change has left the history.
    pub(crate) fn release(self, size: u64) {
        if let Ok((file, ledger)) = self.lock_ledger() {
            let _ = store(&file, Ledger { bytes: ledger.bytes.saturating_sub(size), ..ledger });
        }
    }

    /// Brings the ledger in line with the history again, after a crash.
    pub(crate) fn recount(self) {
        if let Ok((file, ledger)) = self.lock_ledger() {
            let _ = store(&file, self.count(ledger));
        }
    }

    fn lock_ledger(self) -> io::Result<(File, Ledger)> {
        let file = self.open_or_create(&state("ledger"))?;
        file.lock()?;
        let ledger = match load(&file) {
            Some(ledger) if !self.disk.exists(&entry(ledger.latest + 1))? => ledger,
            behind => self.count(behind.unwrap_or_default()),
        };
        Ok((file, ledger))
    }

    fn count(self, known: Ledger) -> Ledger {
        let numbers = self.numbers();
        let latest = numbers.iter().copied().fold(known.latest, u64::max);
        let bytes = numbers.iter().map(|&number| self.size_of(number)).fold(0, u64::saturating_add);
        Ledger { oldest: numbers.iter().copied().min().unwrap_or(latest), latest, bytes, ..known }
    }

    /// Moves the oldest changes to the trash until the rest fit. The latest always stays.
    fn prune(self, ledger: &mut Ledger, limit: u64) {
        while ledger.bytes > limit && ledger.oldest < ledger.latest {
            let size = self.size_of(ledger.oldest);
            match self.disk.rename(&entry(ledger.oldest), &state(TRASH).join(ledger.oldest.to_string())) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    tracing::warn!(change = ledger.oldest, %error, "cannot drop a change from the history");
                }
                _ => {}
            }
            (ledger.bytes, ledger.oldest) = (ledger.bytes.saturating_sub(size), ledger.oldest + 1);
        }
    }

    fn size_of(self, number: u64) -> u64 {
        self.read_entry(number).map_or(0, |record| record.size)
    }
}

fn entry(number: u64) -> RelPath {
    state(HISTORY).join(number.to_string())
}

fn load(file: &File) -> Option<Ledger> {
    let mut bytes = [0; LEDGER_BYTES];
    file.read_exact_at(&mut bytes, 0).ok()?;
    serde_json::from_slice(&bytes).ok().filter(|it: &Ledger| it.oldest <= it.latest && it.latest < u32::MAX.into())
}

fn store(file: &File, ledger: Ledger) -> io::Result<()> {
    fault::point()?;
    let line = format!("{:<1$}\n", serde_json::to_string(&ledger)?, LEDGER_BYTES - 1);
    file.write_all_at(line.as_bytes(), 0)
}
