//! Which files are documents, and the cache that spares parsing them again.

use std::ops::Deref;
use std::sync::Arc;

use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Kind, MarkdownSettings, Origin, Stamp, VisiblePath, Workspace};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::budget::Budget;
use crate::document::Document;
use crate::error::Error;

const CACHE_BYTES: u64 = 32 << 20;

pub(crate) struct Library {
    extensions: Vec<String>,
    max_bytes: u64,
    /// Keyed by a hash of the content, so no change to a file can go unseen.
    parsed: Cache<Stamp, Arc<Document>>,
}

/// One request. The operations are its methods, each in its own module.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) workspace: &'a Workspace,
    library: &'a Library,
}

/// A document, and the file that it was just read from.
pub(crate) struct Opened {
    pub(crate) origin: Origin,
    document: Arc<Document>,
}

impl Library {
    pub(crate) fn new(settings: &MarkdownSettings) -> anyhow::Result<Self> {
        let parsed = Cache::builder()
            .max_capacity(CACHE_BYTES)
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|_, document: &Arc<Document>| document.weight())
            .build();
        Ok(Self { extensions: settings.allowed_extensions()?, max_bytes: settings.max_file_size()?, parsed })
    }
}

impl<'a> Call<'a> {
    pub(crate) fn new(workspace: &'a Workspace, library: &'a Library) -> Self {
        Self { workspace, library }
    }

    /// What a reply about `file` may hold.
    pub(crate) fn budget(self, file: &str) -> Budget {
        Budget::for_reply(self.workspace.settings().max_output(), file)
    }

    pub(crate) fn is_document(self, path: &VisiblePath) -> bool {
        let name = path.as_path().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.library.extensions.iter().any(|extension| name.ends_with(extension))
    }

    /// Opens the document that an argument names. A link is judged by the name of the file that it leads to.
    pub(crate) fn open(self, file: &str) -> Result<Opened, Error> {
        let path = self.workspace.resolve(file)?;
        if path.kind() != Some(Kind::Directory) && !self.is_document(&path) {
            return Err(Error::Extension { path: path.to_string(), allowed: self.library.extensions.join(" or ") });
        }
        self.read(&path)
    }

    pub(crate) fn read(self, path: &VisiblePath) -> Result<Opened, Error> {
        let (origin, bytes) = self.workspace.read(path, self.library.max_bytes).map_err(|error| match error {
            devkit_workspace::Error::TooLarge { size, limit, .. } => too_large(path, "has", size, limit),
            error => error.into(),
        })?;
        Ok(Opened { document: self.document(&origin, origin.stamp(), || bytes)?, origin })
    }

    /// The document that a file would be with new bytes. The next read finds it in the cache.
    pub(crate) fn revised(self, origin: &Origin, bytes: &[u8]) -> Result<Arc<Document>, Error> {
        if bytes.len() as u64 > self.library.max_bytes {
            return Err(too_large(origin.path(), "would have", bytes.len() as u64, self.library.max_bytes));
        }
        self.document(origin, Stamp::of(bytes), || bytes.to_vec())
    }

    fn document(self, origin: &Origin, stamp: Stamp, bytes: impl FnOnce() -> Vec<u8>) -> Result<Arc<Document>, Error> {
        if let Some(known) = self.library.parsed.get(&stamp) {
            return Ok(known);
        }
        let document = Arc::new(Document::new(origin.decode(bytes())?));
        self.library.parsed.insert(stamp, Arc::clone(&document));
        Ok(document)
    }
}

impl Opened {
    pub(crate) fn revision(&self) -> pb::Revision {
        let guessed_encoding = self.text.guessed_encoding().unwrap_or_default().to_owned();
        pb::Revision { version: self.origin.stamp().version(), guessed_encoding }
    }
}

impl Deref for Opened {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

fn too_large(path: &VisiblePath, verb: &'static str, size: u64, limit: u64) -> Error {
    Error::TooLarge { path: path.to_string(), verb, size, limit_kb: limit / 1024 }
}
