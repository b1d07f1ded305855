//! Dropping the oldest changes: to keep the history to its size, and to make room on a full disk.

use std::io::{self, ErrorKind};

use super::handle::Journal;
use super::layout::{TRASH, entry, state};
use super::ledger::Ledger;
use super::usage::Usage;
use crate::disk;
use crate::relative::RelPath;

/// So many numbers are tried one by one, which mostly spares a listing of the whole history.
const PROBED_NUMBERS: u64 = 32;

/// A change or an undo that could be dropped.
struct Candidate {
    folder: RelPath,
    number: Option<u64>,
    usage: Usage,
}

impl Journal<'_> {
    /// The space that the removals take which must stay, if that leaves no room for `bytes` more
    /// within `limit`.
    pub(crate) fn removals_in_the_way(self, bytes: u64, limit: u64) -> io::Result<Option<u64>> {
        let ledger = self.read_ledger()?;
        let mut staying = ledger.removals.bytes;
        let mut oldest_first = self
            .oldest_first(ledger, true)?
            .map(|candidate| candidate.usage);
        while staying.saturating_add(bytes) > limit {
            match oldest_first.next() {
                Some(usage) if !usage.must_stay() => staying = staying.saturating_sub(usage.bytes),
                // The ledger may count changes that were deleted by hand, so a refusal goes by the
                // records.
                first => {
                    let usages = first
                        .into_iter()
                        .chain(oldest_first)
                        .filter(|usage| usage.must_stay());
                    let staying = usages.map(|usage| usage.bytes).fold(0, u64::saturating_add);
                    return Ok((staying.saturating_add(bytes) > limit).then_some(staying));
                }
            }
        }
        Ok(None)
    }

    /// Moves the oldest changes of each pool to the trash until the rest fit. The one that is
    /// `newest` stays.
    pub(super) fn prune(self, limit: u64, newest: &RelPath) -> io::Result<()> {
        let (file, mut ledger) = self.lock_ledger()?;
        for of_removals in [false, true] {
            if ledger.pool(of_removals).bytes <= limit {
                continue;
            }
            let mut candidates = self.oldest_first(ledger, of_removals)?;
            while ledger.pool(of_removals).bytes > limit {
                let Some(oldest) = candidates.next().filter(|oldest| oldest.folder != *newest)
                else {
                    // What is still counted now belongs to changes that were deleted by hand.
                    ledger = self.count(ledger)?;
                    break;
                };
                let pool = ledger.pool(of_removals);
                pool.oldest = oldest.number.unwrap_or(pool.oldest);
                if oldest.usage.must_stay() || pool.bytes <= oldest.usage.limit {
                    break;
                }
                self.drop_candidate(&oldest, &mut ledger);
            }
        }
        ledger.store(&file)
    }

    /// Deletes the oldest changes that free `bytes`, apart from those that are `needed`. If all
    /// together would not, none is deleted. Says whether any was.
    pub(crate) fn make_room(
        self,
        bytes: u64,
        needed: impl Fn(&RelPath) -> bool,
    ) -> io::Result<bool> {
        let (file, mut ledger) = self.lock_ledger()?;
        let candidates = self
            .oldest_first(ledger, false)?
            .chain(self.oldest_first(ledger, true)?);
        let mut chosen = Vec::new();
        let mut freed = 0;
        for candidate in candidates
            .filter(|candidate| !candidate.usage.must_stay() && !needed(&candidate.folder))
        {
            freed += self.disk.disk_bytes(&candidate.folder);
            chosen.push(candidate);
            if freed >= bytes {
                chosen
                    .iter()
                    .for_each(|candidate| self.drop_candidate(candidate, &mut ledger));
                tracing::warn!(
                    changes = chosen.len(),
                    "the disk is full, so the oldest changes are dropped"
                );
                return ledger.store(&file).map(|()| true);
            }
        }
        Ok(false)
    }

    fn drop_candidate(self, candidate: &Candidate, ledger: &mut Ledger) {
        let place = state(TRASH).join(uuid::Uuid::new_v4().simple().to_string());
        if let Err(error) = disk::unless(
            &[ErrorKind::NotFound],
            self.disk.rename(&candidate.folder, &place),
        ) {
            tracing::warn!(change = %candidate.folder, %error, "cannot drop a change from the history");
        }
        ledger.release(candidate.usage);
        ledger.dropped = ledger.dropped.max(candidate.number.unwrap_or(0));
    }

    /// The members of one pool. Each is read only when its turn comes.
    fn oldest_first(
        self,
        mut ledger: Ledger,
        of_removals: bool,
    ) -> io::Result<impl Iterator<Item = Candidate>> {
        let first = ledger.pool(of_removals).oldest;
        let listed_from = first + PROBED_NUMBERS;
        let probed = (first..listed_from)
            .filter(move |number| self.disk.exists(&entry(*number)).unwrap_or(false));
        let listed =
            std::iter::once_with(move || self.numbers().unwrap_or_default().into_iter().rev())
                .flatten();
        let mut numbers = probed
            .chain(listed.filter(move |number| *number >= listed_from))
            .peekable();
        let undos = if of_removals {
            Vec::new()
        } else {
            self.undos()?
        };
        let mut undos = undos.into_iter().peekable();
        let all = std::iter::from_fn(move || {
            let next = numbers.peek().copied().unwrap_or(u64::MAX);
            Some(match undos.next_if(|((after, _), _)| *after < next) {
                Some((_, folder)) => Candidate {
                    usage: self.usage_of_undo(&folder),
                    folder,
                    number: None,
                },
                None => {
                    let number = numbers.next()?;
                    Candidate {
                        usage: self.usage_of(&entry(number)),
                        folder: entry(number),
                        number: Some(number),
                    }
                }
            })
        });
        Ok(all.filter(move |candidate| candidate.usage.is_removal == of_removals))
    }
}
