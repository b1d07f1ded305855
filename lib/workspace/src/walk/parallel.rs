//! Working on many items in parallel, for results in the items' order.
//!
//! The work goes in rounds, between which the caller takes the results. At the end of each round
//! the threads wait for the slowest, which takes milliseconds if other programs want the cores. That
//! speaks for long rounds. Against them, a round holds its results, may be done in vain, and keeps
//! the threads from other calls.

use std::collections::VecDeque;
use std::iter;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::iter::{IntoParallelIterator, ParallelIterator};

/// How many items the first round has. The number doubles from there, so that little is wasted if
/// the first few results are enough.
const FIRST_ITEMS: usize = 8;
const MAX_ITEMS: usize = 1024;
/// A round that has taken this long ends after [`MAX_SLOW_ITEMS`].
const SLOW: Duration = Duration::from_millis(20);
const MAX_SLOW_ITEMS: usize = 256;
/// The most items that a thread takes at once. Large files tend to be neighbours, so in longer runs
/// one thread would get them all while the others wait.
const MAX_RUN: usize = 4;

/// Does `work` on the items in parallel, and hands the results to `take` in the items' order until
/// it breaks. At most 1,024 results are held at a time.
pub fn in_order<I: Iterator<Item: Send> + Send, T: Send, B>(
    items: &mut I,
    work: impl Fn(I::Item) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut size = FIRST_ITEMS;
    let mut waiting: VecDeque<_> = items.take(size).collect();
    if waiting.len() < 2 {
        return waiting.into_iter().map(work).try_for_each(take);
    }
    let trace = opentelemetry::Context::current();
    while !waiting.is_empty() {
        size = (size * 2).min(MAX_ITEMS);
        // Slow rounds leave items over, which must not pile up.
        let wanted = size.min(2 * MAX_ITEMS - waiting.len());
        let (next, results) = rayon::join(
            || items.take(wanted).collect::<Vec<_>>(),
            || Round::new(&mut waiting).run(&work, &trace),
        );
        results.into_iter().try_for_each(&mut take)?;
        waiting.extend(next);
    }
    ControlFlow::Continue(())
}

/// The items of one round, which the threads take from the front.
struct Round<'a, I> {
    waiting: &'a mut VecDeque<I>,
    handed_out: usize,
    started: Instant,
}

impl<'a, I: Send> Round<'a, I> {
    fn new(waiting: &'a mut VecDeque<I>) -> Self {
        Self {
            waiting,
            handed_out: 0,
            started: Instant::now(),
        }
    }

    /// Gives the results for the first of the items, and leaves the rest waiting.
    fn run<T: Send>(self, work: impl Fn(I) -> T + Sync, trace: &opentelemetry::Context) -> Vec<T> {
        let threads = rayon::current_num_threads().min(self.waiting.len());
        let round = Mutex::new(self);
        let next_run = || {
            let mut round = round.lock().unwrap_or_else(PoisonError::into_inner);
            round.next_run(threads)
        };
        let one_share = |_| {
            let _in_trace = trace.clone().attach();
            let mut done = Vec::new();
            for (start, run) in iter::from_fn(next_run) {
                done.extend((start..).zip(run.into_iter().map(&work)));
            }
            done
        };
        let shares = (0..threads).into_par_iter();
        let mut results: Vec<_> = shares.flat_map_iter(one_share).collect();
        results.sort_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// The next items for one of some `threads`, and the place of the first of them in the round.
    fn next_run(&mut self, threads: usize) -> Option<(usize, Vec<I>)> {
        let is_slow = self.started.elapsed() > SLOW;
        let limit = if is_slow { MAX_SLOW_ITEMS } else { MAX_ITEMS };
        let start = self.handed_out;
        let left = self.waiting.len().min(limit.saturating_sub(start));
        if left == 0 {
            return None;
        }
        // The last items go one by one, so that each thread gets some.
        let len = (left / threads).clamp(1, MAX_RUN);
        self.handed_out += len;
        Some((start, self.waiting.drain(..len).collect()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn every_result_comes_once_and_in_order() {
        for len in [0, 1, 2, 7, 8, 9, 24, 25, 1000, 5 * MAX_ITEMS] {
            let mut results = Vec::new();
            let flow: ControlFlow<()> = in_order(
                &mut (0..len),
                |item| item * 2,
                |result| {
                    results.push(result / 2);
                    ControlFlow::Continue(())
                },
            );
            assert!(flow.is_continue());
            assert!(results.into_iter().eq(0..len), "{len} items");
        }
    }

    #[test]
    fn little_is_done_in_vain_if_the_first_result_is_enough() {
        let done = AtomicUsize::new(0);
        let work = |_| done.fetch_add(1, Ordering::Relaxed);
        assert!(in_order(&mut (0..), work, ControlFlow::Break).is_break());
        assert_eq!(done.into_inner(), FIRST_ITEMS);
    }

    #[test]
    fn a_slow_round_leaves_the_later_items_waiting() {
        let mut waiting = (0..MAX_ITEMS).collect();
        let round = Round {
            started: Instant::now() - 2 * SLOW,
            ..Round::new(&mut waiting)
        };
        let results = round.run(|item| item, &opentelemetry::Context::new());
        assert!(results.into_iter().eq(0..MAX_SLOW_ITEMS));
        assert!(waiting.into_iter().eq(MAX_SLOW_ITEMS..MAX_ITEMS));
    }

    #[test]
    fn items_that_slow_rounds_leave_over_keep_their_place_and_do_not_pile_up() {
        let len = 6 * MAX_ITEMS;
        let listed = AtomicUsize::new(0);
        let mut items = (0..len).inspect(|_| _ = listed.fetch_add(1, Ordering::Relaxed));
        let work = |item| {
            std::thread::sleep(Duration::from_micros(200));
            item
        };
        let mut taken = 0;
        let _: ControlFlow<()> = in_order(&mut items, work, |item| {
            assert_eq!(item, taken);
            assert!(listed.load(Ordering::Relaxed) - taken <= 2 * MAX_ITEMS);
            taken += 1;
            ControlFlow::Continue(())
        });
        assert_eq!(taken, len);
    }
}
