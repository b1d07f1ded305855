use std::fmt;
use std::path::Path;

use devkit_text::{Splice, Text};

use crate::disk::Kind;
use crate::error::Error;
use crate::relative::RelPath;

/// A path that is inside the root, is not hidden, and has no symlink before its last name. It need
/// not exist.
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

    /// Fails unless the path exists and is of this kind.
    pub fn expect(&self, wanted: Kind) -> Result<(), Error> {
        match self.kind {
            Some(found) if found == wanted => Ok(()),
            Some(found) => Err(Error::WrongKind {
                path: self.to_string(),
                found: found.described(),
                wanted: wanted.described(),
            }),
            None => Err(Error::NotFound(self.to_string())),
        }
    }

    /// What the file, read as `text`, would be after some splices.
    pub fn spliced(&self, text: &Text, splices: &[Splice]) -> Result<Text, Error> {
        text.spliced(splices).map_err(|cause| Error::Unencodable {
            path: self.to_string(),
            cause,
        })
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
