use std::fs::{File, TryLockError};
use std::io;
use std::ops::Deref;

use super::fault;

/// An `flock`, which ends when this is dropped.
///
/// Closing the file would not be enough. A process that another thread is just starting has a copy
/// of every descriptor, and would keep the lock alive, so that an abandoned change would look as if
/// it were being worked on.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Gives nothing if somebody has any lock on the file.
    pub(crate) fn exclusive(file: File) -> io::Result<Option<Self>> {
        Self::exclusive_or_back(file).map(Result::ok)
    }

    /// Gives the file back if somebody has any lock on it.
    pub(crate) fn exclusive_or_back(file: File) -> io::Result<Result<Self, File>> {
        fault::point()?;
        Self::granted(file.try_lock(), file)
    }

    /// Gives nothing if somebody has an exclusive lock on the file.
    pub(crate) fn shared(file: File) -> io::Result<Option<Self>> {
        Self::granted(file.try_lock_shared(), file).map(Result::ok)
    }

    /// Lets others have shared locks too.
    pub(crate) fn share(&self) {
        let _ = self.0.try_lock_shared();
    }

    fn granted(attempt: Result<(), TryLockError>, file: File) -> io::Result<Result<Self, File>> {
        match attempt {
            Ok(()) => Ok(Ok(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(Err(file)),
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
        let lock = Lock::exclusive(file.reopen().unwrap()).unwrap().unwrap();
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
