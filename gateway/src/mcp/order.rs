//! Calls on one connection take effect in the order of their arrival.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;

use crate::tool::Effect;

/// Reads cannot tell in which order they ran, so this many in a row run at once.
const OVERLAP: usize = 16;

/// The calls that have arrived and that later ones may have to wait for.
#[derive(Clone, Default)]
pub(super) struct Order(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    /// By their number, each with the signal that it is due.
    calls: BTreeMap<u64, (Effect, CancellationToken)>,
    arrived: u64,
}

/// A call's place in the order, until it is dropped.
pub(super) struct Turn {
    order: Order,
    number: u64,
    due: CancellationToken,
}

impl Order {
    pub(super) fn arrive(&self, effect: Effect) -> Turn {
        let mut queue = self.queue();
        let due = CancellationToken::new();
        queue.arrived += 1;
        let number = queue.arrived;
        queue.calls.insert(number, (effect, due.clone()));
        queue.release();
        Turn {
            order: self.clone(),
            number,
            due,
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    fn release(&mut self) {
        // Nothing waits for a command or a fetch, so it leaves the queue as it starts.
        while let Some(first) = self
            .calls
            .first_entry()
            .filter(|first| first.get().0.is_open_ended())
        {
            first.remove().1.cancel();
        }
        let on_files = self
            .calls
            .values()
            .filter(|(effect, _)| !effect.is_open_ended());
        let reads = on_files
            .take(OVERLAP)
            .take_while(|(effect, _)| *effect == Effect::Reads);
        self.calls
            .values()
            .take(1)
            .chain(reads)
            .for_each(|(_, due)| due.cancel());
    }
}

impl Turn {
    pub(super) async fn wait(&self) {
        self.due.cancelled().await;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut queue = self.order.queue();
        queue.calls.remove(&self.number);
        queue.release();
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn due<const N: usize>(turns: [&Turn; N]) -> [bool; N] {
        turns.map(|turn| turn.wait().now_or_never().is_some())
    }

    #[test]
    fn reads_overlap_but_never_pass_a_write() {
        let order = Order::default();
        let [a, b, write, c] = [Effect::Reads, Effect::Reads, Effect::Changes, Effect::Reads]
            .map(|effect| order.arrive(effect));
        assert_eq!(due([&a, &b, &write, &c]), [true, true, false, false]);
        drop((a, b));
        assert_eq!(due([&write, &c]), [true, false]);
    }

    #[test]
    fn a_cancelled_call_lets_nothing_jump_the_queue() {
        let order = Order::default();
        let [_running, cancelled, last] = [Effect::Adds; 3].map(|effect| order.arrive(effect));
        drop(cancelled);
        assert_eq!(due([&last]), [false]);
    }

    #[test]
    fn a_command_waits_for_files_but_nothing_waits_for_it() {
        let order = Order::default();
        let [before, command, after] =
            [Effect::Adds, Effect::Runs, Effect::Adds].map(|effect| order.arrive(effect));
        assert_eq!(due([&command]), [false]);
        drop(before);
        assert_eq!(due([&command, &after]), [true, true]);
    }
}
