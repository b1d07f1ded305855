//! The numbered changes that can be undone. A ledger spares each write a look at all of them.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::folder::Journal;
use super::layout::{HISTORY, LEDGER, TRASH, state};
use super::record::Record;
use super::seal::{seal, unseal};
use super::slot::Slot;
use crate::disk::{Barrier, Lock, fault};
use crate::relative::RelPath;

/// The ledger is padded to this length, so that updating it never needs a new block.
const LEDGER_BYTES: usize = 160;

/// All of this but the gaps in the numbers can be worked out from the history, so it is synced only
/// when a gap is made.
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
    /// Commits a pending change, and syncs that together with what is in `barrier`. If it is `kept`
    /// with some size, it joins the history and its number is returned. The history is then cut to
    /// `limit` bytes.
    pub(crate) fn commit(
        self,
        slot: &mut Slot<'_>,
        kept: Option<u64>,
        limit: u64,
        mut barrier: Barrier,
    ) -> io::Result<Option<u64>> {
        let (file, before) = self.lock_ledger()?;
        let number = before.latest + 1;
        let mut ledger = Ledger {
            latest: number,
            bytes: before.bytes.saturating_add(kept.unwrap_or(0)),
            ..before
        };
        let place = if kept.is_some() {
            entry(number)
        } else {
            state(TRASH).join(slot.path().name())
        };
        if kept.is_none() {
            ledger.unkept = number;
            barrier.add(&file)?;
        }
        // The ledger goes first. If the rename is lost it only overstates, and recovery counts
        // again.
        store(&file, ledger)?;
        let from = slot
            .move_to(place)
            .inspect_err(|_| drop(store(&file, before)))?;
        drop(file);
        slot.sync_move(from, barrier)
            .inspect_err(|_| drop(self.recount()))?;
        if ledger.bytes > limit
            && let Err(error) = self.prune(limit)
        {
            tracing::warn!(%error, "cannot cut the history to its size");
        }
        Ok(kept.map(|_| number))
    }

    /// The numbers of the changes that can be undone, the latest first.
    pub(crate) fn numbers(self) -> Vec<u64> {
        let names = self.disk.list(&state(HISTORY)).unwrap_or_default();
        let mut numbers: Vec<_> = names
            .iter()
            .filter_map(|(name, _)| name.to_str()?.parse::<u32>().ok())
            .collect();
        numbers.sort_unstable();
        numbers.into_iter().rev().map(u64::from).collect()
    }

    /// The number of the latest write that was not kept, or 0.
    pub(crate) fn latest_unkept(self) -> u64 {
        let file = self
            .disk
            .open(&state(LEDGER))
            .and_then(|(file, _)| Lock::wait_for(file));
        file.ok()
            .and_then(|file| load(&file))
            .map_or(0, |ledger| ledger.unkept)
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
            let _ = store(
                &file,
                Ledger {
                    bytes: ledger.bytes.saturating_sub(size),
                    ..ledger
                },
            );
            let _ = file.sync_data();
        }
    }

    /// Brings the ledger in line with the history again, after a crash.
    pub(crate) fn recount(self) -> io::Result<()> {
        let (file, ledger) = self.lock_ledger()?;
        store(&file, self.count(ledger))
    }

    fn lock_ledger(self) -> io::Result<(Lock, Ledger)> {
        let file = Lock::wait_for(self.open_or_create(&state(LEDGER))?)?;
        let ledger = match load(&file) {
            Some(ledger) if !self.disk.exists(&entry(ledger.latest + 1))? => ledger,
            behind => self.count(behind.unwrap_or_default()),
        };
        Ok((file, ledger))
    }

    fn count(self, known: Ledger) -> Ledger {
        let numbers = self.numbers();
        let latest = numbers.iter().copied().fold(known.latest, u64::max);
        let bytes = numbers
            .iter()
            .map(|&number| self.size_of(number))
            .fold(0, u64::saturating_add);
        Ledger {
            oldest: numbers.iter().copied().min().unwrap_or(latest),
            latest,
            bytes,
            ..known
        }
    }

    /// Moves the oldest changes to the trash until the rest fit. The latest always stays.
    fn prune(self, limit: u64) -> io::Result<()> {
        let (file, mut ledger) = self.lock_ledger()?;
        let mut listed = None;
        while ledger.bytes > limit && ledger.oldest < ledger.latest {
            // A gap in the numbers can be billions wide.
            if !self.disk.exists(&entry(ledger.oldest))? {
                let numbers: &Vec<_> = listed.get_or_insert_with(|| self.numbers());
                let later = &numbers[..numbers.partition_point(|&number| number > ledger.oldest)];
                ledger.oldest = later
                    .last()
                    .map_or(ledger.latest, |&next| next.min(ledger.latest));
                continue;
            }
            let (size, own_limit) = self
                .read_entry(ledger.oldest)
                .map_or((0, 0), |record| (record.size, record.limit));
            if ledger.bytes <= own_limit {
                break;
            }
            match self.disk.rename(
                &entry(ledger.oldest),
                &state(TRASH).join(ledger.oldest.to_string()),
            ) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    tracing::warn!(change = ledger.oldest, %error, "cannot drop a change from the history");
                }
                _ => {}
            }
            (ledger.bytes, ledger.oldest) = (ledger.bytes.saturating_sub(size), ledger.oldest + 1);
        }
        // What is still counted now belongs to changes that were damaged or deleted by hand.
        if ledger.oldest == ledger.latest {
            ledger.bytes = self.size_of(ledger.latest);
        }
        store(&file, ledger)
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
    unseal(&bytes).filter(|ledger: &Ledger| {
        ledger.oldest.max(ledger.unkept) <= ledger.latest && ledger.latest < u32::MAX.into()
    })
}

fn store(file: &File, ledger: Ledger) -> io::Result<()> {
    fault::point()?;
    let line = format!("{:<1$}\n", seal(&ledger)?, LEDGER_BYTES - 1);
    file.write_all_at(line.as_bytes(), 0)
}
