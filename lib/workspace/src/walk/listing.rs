use std::ffi::OsString;
use std::io;

use ignore::gitignore::Gitignore;

use crate::disk::Kind;

/// What a folder holds, and what its `.gitignore` says.
pub(super) struct Listing {
    pub(super) entries: io::Result<Vec<Listed>>,
    pub(super) rules: Option<Gitignore>,
}

pub(super) struct Listed {
    pub(super) name: OsString,
    pub(super) kind: Kind,
    /// A folder's own entries, if they are known already.
    pub(super) listing: Option<Box<Listing>>,
}
