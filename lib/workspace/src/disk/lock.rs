use std::fs::{File, TryLockError};
use std::io;
use std::ops::Deref;

/// An `flock`, which ends when this is dropped.
///
/// Closing the file would not be enough. A process that another thread is just starting has a copy
/// of every descriptor, and would keep the lock alive, so that an abandoned change would look as if
/// it were being worked on.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Waits for an exclusive lock. Only for Devkit's own files, whose locks are held briefly.
    pub(crate) fn wait_for(file: File) -> io::Result<Self> {
        loop {
            match file.lock() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => return outcome.map(|()| Self(file)),
            }
        }
    }

    /// Gives nothing if somebody has any lock on the file.
    pub(crate) fn exclusive(file: File) -> io::Result<Option<Self>> {
        Self::granted(file.try_lock(), file)
    }

    /// Gives nothing if somebody has an exclusive lock on the file.
    pub(crate) fn shared(file: File) -> io::Result<Option<Self>> {
        Self::granted(file.try_lock_shared(), file)
    }

    /// Lets others have shared locks too.
    pub(crate) fn share(&self) {
        let _ = self.0.try_lock_shared();
    }

    fn granted(attempt: Result<(), TryLockError>, file: File) -> io::Result<Option<Self>> {
        match attempt {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Deref for Lock {
    type Target = File;

    fn deref(&self) -> &File {
        &self.0
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_with_a_copy_of_the_descriptor_does_not_keep_the_lock() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let is_free = || Lock::exclusive(file.reopen().unwrap()).unwrap().is_some();
        let lock = Lock::wait_for(file.reopen().unwrap()).unwrap();
        let mut child = Command::new("cat")
            .stdin(Stdio::piped())
            .stdout(lock.try_clone().unwrap())
            .spawn()
            .unwrap();
        assert!(!is_free());
        drop(lock);
        assert!(is_free());
        child.wait().unwrap();
    }
}
