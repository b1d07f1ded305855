//! Paths inside the root, and who may see and change them.

mod globs;
mod linked;
mod names;
mod policy;
mod relative;
mod resolve;

use std::fmt;
use std::path::Path;

pub(crate) use self::globs::MAX_GLOB_BYTES;
pub(crate) use self::linked::{LinkTargets, RootLinks};
pub(crate) use self::names::{is_client_folder, is_git};
pub(crate) use self::policy::Policy;
pub(crate) use self::relative::RelPath;
use crate::disk::Kind;

/// A path that is inside the root, is not hidden, and has no symlink before its last name. It need not exist.
///
/// It is displayed root-relative, in a form that resolves to it again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VisiblePath {
    pub(crate) path: RelPath,
    pub(crate) kind: Option<Kind>,
    pub(crate) protected: bool,
    /// It was named through a symlink that is itself named as a secret file is.
    pub(crate) has_secret_alias: bool,
}

impl VisiblePath {
    /// What was there when the path was resolved, if anything.
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The root-relative path, which is empty for the root.
    pub fn as_path(&self) -> &Path {
        self.path.as_path()
    }
}

impl fmt::Display for VisiblePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}
