//! Which files are documents, and the cache that spares parsing them again.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use devkit_markdown_core::Document;
use devkit_proto::markdown::v1 as pb;
use devkit_text::{Splice, Text};
use devkit_workspace::{Kind, MarkdownSettings, Origin, Stamp, VisiblePath, Workspace};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::budget::Budget;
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
    /// What it was before any [`Call::revise`].
    on_disk: Arc<Document>,
}

impl Library {
    pub(crate) fn new(settings: &MarkdownSettings) -> anyhow::Result<Self> {
        let parsed = Cache::builder()
            .max_capacity(CACHE_BYTES)
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|_, document: &Arc<Document>| u32::try_from(document.weight()).unwrap_or(u32::MAX))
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
        let document = match self.library.parsed.get(&origin.stamp()) {
            Some(known) => known,
            None => self.remember(origin.stamp(), origin.decode(bytes)?)?,
        };
        Ok(Opened { origin, on_disk: Arc::clone(&document), document })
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
        Ok(Opened { document: self.revised(opened, splices)?, ..opened.clone() })
    }

    /// Refuses new bytes that could not be read again.
    pub(crate) fn check_size(self, path: &VisiblePath, bytes: &[u8]) -> Result<(), Error> {
        let (size, limit) = (bytes.len() as u64, self.library.max_bytes);
        if size > limit { Err(too_large(path, "would have", size, limit)) } else { Ok(()) }
    }

    /// The document that a file would be after some splices. The next read finds it in the cache.
    pub(crate) fn revised(self, opened: &Opened, splices: &[Splice]) -> Result<Arc<Document>, Error> {
        let text = opened.origin.spliced(&opened.text, splices)?;
        self.check_size(opened.path(), text.as_bytes())?;
        // The guess for the new bytes may be another one, and the cache must hold what a read would give.
        if text.charset().guessed().is_some() {
            return checked(text);
        }
        let stamp = Stamp::of(text.as_bytes());
        self.library.parsed.get(&stamp).map_or_else(|| self.remember(stamp, text), Ok)
    }

    fn remember(self, stamp: Stamp, text: Text) -> Result<Arc<Document>, Error> {
        let document = checked(text)?;
        self.library.parsed.insert(stamp, Arc::clone(&document));
        Ok(document)
    }
}

impl Opened {
    pub(crate) fn path(&self) -> &VisiblePath {
        self.origin.path()
    }

    pub(crate) fn on_disk(&self) -> &Document {
        &self.on_disk
    }

    pub(crate) fn revision(&self) -> pb::Revision {
        let guessed_encoding = self.text.charset().guessed().unwrap_or_default().to_owned();
        pb::Revision { version: self.origin.stamp().version(), guessed_encoding, lossy: self.text.is_lossy() }
    }
}

impl Deref for Opened {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

fn checked(text: Text) -> Result<Arc<Document>, Error> {
    let document = Document::new(text);
    document.check_headings()?;
    Ok(Arc::new(document))
}

fn too_large(path: &VisiblePath, verb: &'static str, size: u64, limit: u64) -> Error {
    Error::TooLarge { path: path.to_string(), verb, size, limit_kb: limit / 1024 }
}
