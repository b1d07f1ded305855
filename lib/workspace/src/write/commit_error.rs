use std::io::{self, ErrorKind};

use crate::error::Error;
use crate::relative::RelPath;

/// Why an attempt to commit did not succeed. Either way, nothing has changed.
pub(super) enum CommitError {
    /// This path is no longer as the plan found it. The locks are still held, so another plan can
    /// succeed.
    Stale(RelPath),
    Failed(Error),
}

impl From<Error> for CommitError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Says which path a failed step is about.
pub(super) trait AtPath<T> {
    /// An entry that has come or gone since the plan was made calls for another plan.
    fn at(self, path: &RelPath) -> Result<T, CommitError>;

    fn in_journal(self) -> Result<T, CommitError>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &RelPath) -> Result<T, CommitError> {
        self.map_err(|source| match source.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotFound => CommitError::Stale(path.clone()),
            _ => Error::Write {
                path: path.to_string(),
                source,
            }
            .into(),
        })
    }

    fn in_journal(self) -> Result<T, CommitError> {
        self.at(&RelPath::root().join(crate::journal::STATE))
    }
}
