//! A file as a transaction holds it.

use std::rc::Rc;

use super::guard::Guarded;
use crate::disk::Kind;
use crate::path::VisiblePath;

/// Bytes that the staged tree, a plan and a preview can share.
pub(crate) type Bytes = Rc<Vec<u8>>;

/// A file in the staged tree. It can be taken from one path and put at another. By default it is
/// new and empty.
#[derive(Clone, Debug, Default)]
pub struct StagedFile {
    /// The file on disk that it comes from, and takes its owner and mode from.
    pub(super) source: Option<VisiblePath>,
    pub(super) is_copy: bool,
    /// Its bytes, once they are set. Until then the source is not read, so a file of any size can
    /// be renamed.
    pub(super) bytes: Option<Bytes>,
    pub(super) executable: Option<bool>,
}

/// A file before or after a transaction.
#[derive(Clone, Debug)]
pub struct FileVersion {
    /// Where it is.
    pub path: String,
    /// What it holds. Of a file that only moves, this is left empty on both sides.
    pub bytes: Rc<Vec<u8>>,
    /// Whether its owner may execute it.
    pub executable: bool,
}

impl StagedFile {
    pub(super) fn on_disk(path: &VisiblePath) -> Option<Self> {
        (path.kind == Some(Kind::File)).then(|| Self {
            source: Some(path.clone()),
            ..Self::default()
        })
    }

    /// Gives it new content.
    pub fn set_bytes(&mut self, bytes: Guarded) {
        self.bytes = Some(Rc::new(bytes.0));
    }

    /// Sets or clears its execute bits.
    pub fn set_executable(&mut self, executable: bool) {
        self.executable = Some(executable);
    }

    /// Makes it another file than its source, even if that goes.
    pub fn into_copy(self) -> Self {
        Self {
            is_copy: true,
            ..self
        }
    }
}
