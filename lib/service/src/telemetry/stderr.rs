//! Stderr for logs. If nobody reads it, lines are dropped, so that the program goes on.

use std::io::{self, StderrLock, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// How long a reader may take to make room.
const PATIENCE_SECONDS: i64 = 1;
/// A pipe that has any room takes this much without blocking, on every system.
const PIECE_BYTES: usize = 512;

/// The last wait was in vain, so there is none until there has been room again.
static IS_STUCK: AtomicBool = AtomicBool::new(false);

/// The writer of one line.
pub(super) struct Stderr(StderrLock<'static>);

impl Stderr {
    pub(super) fn lock() -> Self {
        Self(io::stderr().lock())
    }
}

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let was_stuck = IS_STUCK.load(Ordering::Relaxed);
        let timeout = Timespec {
            tv_sec: if was_stuck { 0 } else { PATIENCE_SECONDS },
            tv_nsec: 0,
        };
        let is_stuck = poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], Some(&timeout))? == 0;
        IS_STUCK.store(is_stuck, Ordering::Relaxed);
        if is_stuck {
            return Ok(bytes.len());
        }
        self.0.write(&bytes[..bytes.len().min(PIECE_BYTES)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
