//! All that links need to know about other files.

use std::collections::HashSet;
use std::sync::Arc;

/// The files that links may lead to. Paths are relative to the root, whose own path is empty.
pub trait Files: Sync {
    /// What a path leads to, through any symlinks, if something is there.
    fn look_up(&self, path: &str) -> Option<Entry>;

    /// The names of a document's anchors, unless it cannot be read.
    fn anchors(&self, document: &str) -> Option<Arc<HashSet<String>>>;
}

/// Something that a link can lead to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// With no symlink in it.
    pub path: String,
    /// What it is.
    pub kind: Kind,
}

/// What an [`Entry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A Markdown file.
    Document,
    /// A folder.
    Folder,
    /// Any other file.
    Other,
}

impl Entry {
    pub(super) fn document(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            kind: Kind::Document,
        }
    }
}
