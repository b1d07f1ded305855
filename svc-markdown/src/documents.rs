//! Which files are documents, and the cache that spares parsing them again.

use std::ops::Deref;
use std::sync::Arc;

use devkit_markdown_core::{Document, Page};
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_workspace::{Kind, MarkdownSettings, Origin, Stamp, VisiblePath, Workspace};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use crate::error::Error;
use crate::messages::number;

const CACHE_BYTES: u64 = 32 << 20;
/// The most that a syntax tree takes for each byte of its source.
const MEMORY_PER_BYTE: u64 = 200;

pub(crate) struct Documents {
    extensions: Vec<String>,
    max_bytes: u64,
    /// Keyed by a hash of the content, so no change to a file can go unseen.
    parsed: Cache<Stamp, Arc<Document>>,
}

/// One request. The RPCs are its methods, each in its own module.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) budget: Budget,
    pub(crate) documents: &'a Documents,
}

/// A page, and the file that it was just read from.
pub(crate) struct Opened {
    pub(crate) origin: Origin,
    page: Page,
}

impl Documents {
    pub(crate) fn new(settings: &MarkdownSettings) -> anyhow::Result<Self> {
        let parsed = Cache::builder()
            .max_capacity(CACHE_BYTES)
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|_, document: &Arc<Document>| number(document.weight()))
            .build();
        Ok(Self {
            extensions: settings.allowed_extensions()?,
            max_bytes: settings.max_file_size()?,
            parsed,
        })
    }

    /// Keeps a revised page, so that the next read of its file need not parse it.
    pub(crate) fn remember(&self, stamp: Stamp, page: &Page) {
        // The guess for the new bytes may be another one, and the cache must hold what a read would
        // give.
        if page.text.charset().guessed().is_none() && !self.parsed.contains_key(&stamp) {
            self.parsed.insert(stamp, Arc::clone(&page.document));
        }
    }
}

impl Call<'_> {
    pub(crate) fn is_document(self, path: &VisiblePath) -> bool {
        let path = path.as_path().as_os_str();
        let extensions = &self.documents.extensions;
        let has_extension = |name: &[u8]| {
            extensions
                .iter()
                .any(|extension| name.ends_with(extension.as_bytes()))
        };
        has_extension(path.as_encoded_bytes())
            || has_extension(path.to_string_lossy().to_lowercase().as_bytes())
    }

    /// Opens the document that an argument names. A link is judged by the name of the file that it
    /// leads to.
    pub(crate) fn open(self, file: &str) -> Result<Opened, Error> {
        let path = self.workspace.resolve(file)?;
        if path.kind() != Some(Kind::Directory) && !self.is_document(&path) {
            return Err(Error::Extension {
                path: path.to_string(),
                allowed: self.documents.extensions.join(" or "),
            });
        }
        self.read(&path)
    }

    pub(crate) fn read(self, path: &VisiblePath) -> Result<Opened, Error> {
        let (origin, bytes) = self.read_bytes(path)?;
        if let Some(known) = self.documents.parsed.get(&origin.stamp()) {
            return Ok(self.opened(origin, known));
        }
        self.workspace
            .reserve_memory(MEMORY_PER_BYTE * bytes.len() as u64)?;
        let document = Arc::new(Document::new(origin.decode(bytes)?));
        document.check_headings()?;
        self.documents
            .parsed
            .insert(origin.stamp(), Arc::clone(&document));
        Ok(self.opened(origin, document))
    }

    /// Reads past the cache, which a pass over many documents would only empty.
    pub(crate) fn read_uncached(self, path: &VisiblePath) -> Result<Opened, Error> {
        let (origin, bytes) = self.read_bytes(path)?;
        let document = Arc::new(Document::new(origin.decode(bytes)?));
        Ok(self.opened(origin, document))
    }

    pub(crate) fn read_bytes(self, path: &VisiblePath) -> Result<(Origin, Vec<u8>), Error> {
        self.workspace
            .read(path, self.documents.max_bytes)
            .map_err(|error| match error {
                devkit_workspace::Error::TooLarge { path, size, limit } => Error::TooLarge {
                    path,
                    verb: "has",
                    size,
                    limit_kb: limit / 1024,
                },
                error => error.into(),
            })
    }

    fn opened(self, origin: Origin, document: Arc<Document>) -> Opened {
        let page = Page {
            path: origin.path().to_string().into(),
            document,
            max_bytes: self.documents.max_bytes,
        };
        Opened { origin, page }
    }
}

impl Opened {
    pub(crate) fn revision(&self) -> pb::Revision {
        pb::Revision {
            version: self.origin.stamp().version(),
            guessed_encoding: self.text.charset().guessed().unwrap_or_default().to_owned(),
            lossy: self.text.is_lossy(),
        }
    }
}

impl Deref for Opened {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}
