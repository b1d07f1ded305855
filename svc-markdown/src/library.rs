//! Which files are documents, and the cache that spares parsing them again.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Kind, MarkdownSettings, Origin, Splice, Stamp, VisiblePath, Workspace};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::budget::Budget;
use crate::document::Document;
use crate::error::Error;
use crate::find::Shelf;

const CACHE_BYTES: u64 = 32 << 20;

pub(crate) struct Library {
    extensions: Vec<String>,
    max_bytes: u64,
    /// Keyed by a hash of the content, so no change to a file can go unseen.
    parsed: Cache<Stamp, Arc<Document>>,
    shelf: Mutex<Shelf>,
}

/// One request. The operations are its methods, each in its own module.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) workspace: &'a Workspace,
    library: &'a Library,
}

/// A document, and the file that it was just read from.
#[derive(Clone)]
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
        Ok(Self {
            extensions: settings.allowed_extensions()?,
            max_bytes: settings.max_file_size()?,
            parsed,
            shelf: Mutex::default(),
        })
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

    pub(crate) fn shelf(self) -> &'a Mutex<Shelf> {
        &self.library.shelf
    }

    pub(crate) fn is_document(self, path: &VisiblePath) -> bool {
        let (path, extensions) = (path.as_path().as_os_str(), &self.library.extensions);
        let has_extension = |name: &[u8]| extensions.iter().any(|extension| name.ends_with(extension.as_bytes()));
        has_extension(path.as_encoded_bytes()) || has_extension(path.to_string_lossy().to_lowercase().as_bytes())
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
        let (origin, bytes) = self.read_bytes(path)?;
        Ok(Opened { document: self.document(&origin, origin.stamp(), || bytes)?, origin })
    }

    /// Reads past the cache, which a pass over many documents would only empty.
    pub(crate) fn read_bytes(self, path: &VisiblePath) -> Result<(Origin, Vec<u8>), Error> {
        self.workspace.read(path, self.library.max_bytes).map_err(|error| match error {
            devkit_workspace::Error::TooLarge { size, limit, .. } => too_large(path, "has", size, limit),
            error => error.into(),
        })
    }

    /// A document after some splices. Its origin is still that of the file on disk.
    pub(crate) fn revise(self, opened: &Opened, splices: &[Splice]) -> Result<Opened, Error> {
        let document = self.revised(&opened.origin, &opened.origin.encode(&opened.text, splices)?)?;
        Ok(Opened { origin: opened.origin.clone(), document })
    }

    /// Refuses new bytes that could not be read again.
    pub(crate) fn check_size(self, path: &VisiblePath, bytes: &[u8]) -> Result<(), Error> {
        let (size, limit) = (bytes.len() as u64, self.library.max_bytes);
        if size > limit { Err(too_large(path, "would have", size, limit)) } else { Ok(()) }
    }

    /// The document that a file would be with new bytes. The next read finds it in the cache.
    pub(crate) fn revised(self, origin: &Origin, bytes: &[u8]) -> Result<Arc<Document>, Error> {
        self.check_size(origin.path(), bytes)?;
        self.document(origin, Stamp::of(bytes), || bytes.to_vec())
    }

    fn document(self, origin: &Origin, stamp: Stamp, bytes: impl FnOnce() -> Vec<u8>) -> Result<Arc<Document>, Error> {
        if let Some(known) = self.library.parsed.get(&stamp) {
            return Ok(known);
        }
        let document = Arc::new(Document::new(origin.decode(bytes())?));
        document.check_headings()?;
        self.library.parsed.insert(stamp, Arc::clone(&document));
        Ok(document)
    }
}

impl Opened {
    pub(crate) fn path(&self) -> &VisiblePath {
        self.origin.path()
    }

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
