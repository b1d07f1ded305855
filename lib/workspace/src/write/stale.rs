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
