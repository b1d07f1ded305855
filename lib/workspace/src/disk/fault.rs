//! The points at which this crate's own tests make the writer fail or die. In any other build they
//! are nothing.

#[cfg(not(test))]
pub(crate) use self::inert::{point, tear};
#[cfg(test)]
pub(crate) use self::live::{Fault, arm, disarm, point, tear};

#[cfg(not(test))]
mod inert {
    pub(crate) fn point() -> std::io::Result<()> {
        Ok(())
    }

    pub(crate) fn tear(_: &std::fs::File, _: &[u8]) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod live {
    use std::cell::RefCell;
    use std::fs::File;
    use std::io;
    use std::os::unix::fs::FileExt;

    use rustix::process::{Signal, getpid, kill_process};

    pub(crate) enum Fault {
        /// That one call fails as on a full disk.
        Fail,
        /// The process is killed.
        Kill,
        /// Something else happens first, and the call goes on.
        Interfere(Box<dyn FnOnce()>),
    }

    thread_local! {
        static ARMED: RefCell<Option<(usize, Fault)>> = const { RefCell::new(None) };
    }

    /// Sets a fault off after this thread has passed so many points.
    pub(crate) fn arm(passed: usize, fault: Fault) {
        ARMED.set(Some((passed, fault)));
    }

    /// Says whether the fault went off.
    pub(crate) fn disarm() -> bool {
        ARMED.take().is_none()
    }

    pub(crate) fn point() -> io::Result<()> {
        match ARMED.take() {
            None => {}
            Some((0, Fault::Fail)) => return Err(rustix::io::Errno::NOSPC.into()),
            Some((0, Fault::Kill)) => kill_process(getpid(), Signal::KILL)?,
            Some((0, Fault::Interfere(action))) => action(),
            Some((left, fault)) => arm(left - 1, fault),
        }
        Ok(())
    }

    /// A point in the middle of a write.
    pub(crate) fn tear(file: &File, bytes: &[u8]) -> io::Result<()> {
        if ARMED.with_borrow(|armed| matches!(armed, Some((0, _)))) {
            file.write_all_at(&bytes[..bytes.len() / 2], 0)?;
        }
        point()
    }
}
