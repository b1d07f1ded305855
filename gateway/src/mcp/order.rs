//! Calls on one connection take effect in the order of their arrival.

use std::collections::BTreeMap;

use tokio::sync::watch;

use crate::tool::Effect;

/// The calls on files that have arrived and not yet ended, by their number.
#[derive(Default)]
pub(super) struct Order {
    unfinished: watch::Sender<BTreeMap<u64, Effect>>,
    arrived: u64,
}

/// A call's place in the order, until it is dropped.
pub(super) struct Turn {
    unfinished: watch::Sender<BTreeMap<u64, Effect>>,
    number: u64,
    effect: Effect,
}

impl Order {
    pub(super) fn arrive(&mut self, effect: Effect) -> Turn {
        self.arrived += 1;
        // Nothing waits for a command or a fetch.
        if !effect.is_open_ended() {
            self.unfinished.send_if_modified(|calls| calls.insert(self.arrived, effect).is_some());
        }
        Turn { unfinished: self.unfinished.clone(), number: self.arrived, effect }
    }

    /// Waits until no call on files is left.
    pub(super) async fn settled(&self) {
        let _ = self.unfinished.subscribe().wait_for(BTreeMap::is_empty).await;
    }
}

impl Turn {
    /// Waits for the earlier calls. Reads cannot tell in which order they ran, so they do not wait for each other.
    pub(super) async fn wait(&self) {
        let may_overlap = |earlier: &Effect| (*earlier, self.effect) == (Effect::Reads, Effect::Reads);
        let is_due = |calls: &BTreeMap<_, _>| calls.range(..self.number).all(|(_, earlier)| may_overlap(earlier));
        let _ = self.unfinished.subscribe().wait_for(is_due).await;
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.unfinished.send_if_modified(|calls| calls.remove(&self.number).is_some());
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
        let mut order = Order::default();
        let [a, b, write, c] =
            [Effect::Reads, Effect::Reads, Effect::Changes, Effect::Reads].map(|it| order.arrive(it));
        assert_eq!(due([&a, &b, &write, &c]), [true, true, false, false]);
        drop((a, b));
        assert_eq!(due([&write, &c]), [true, false]);
    }

    #[test]
    fn a_cancelled_call_lets_nothing_jump_the_queue() {
        let mut order = Order::default();
        let [_running, cancelled, last] = [Effect::Adds; 3].map(|it| order.arrive(it));
        drop(cancelled);
        assert_eq!(due([&last]), [false]);
    }

    #[test]
    fn a_command_waits_for_files_but_nothing_waits_for_it() {
        let mut order = Order::default();
        let [before, command, after] = [Effect::Adds, Effect::Runs, Effect::Adds].map(|it| order.arrive(it));
        assert_eq!(due([&command]), [false]);
        drop(before);
        assert_eq!(due([&command, &after]), [true, true]);
    }
}
