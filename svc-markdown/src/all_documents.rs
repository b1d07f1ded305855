//! The workspace as the link planners see it.

use std::collections::HashSet;
use std::sync::Arc;

use devkit_markdown_core::links::{self, Entry, Files, Prefilter, Site};
use devkit_workspace::{Kind, Scope, VisiblePath};
use moka::sync::Cache;

use crate::collection::Coverage;
use crate::documents::Call;
use crate::error::Error;
use crate::messages::number;

const MAX_DOCUMENTS: usize = 200_000;
const ANCHOR_CACHE_BYTES: u64 = 32 << 20;

/// All documents that a walk of the root finds.
pub(crate) struct AllDocuments<'a> {
    pub(crate) site: Site<'a>,
    pub(crate) documents: Vec<VisiblePath>,
    /// What the walk left out.
    pub(crate) covered: Coverage,
}

/// The files of one request, with the anchors of those that links have led to.
struct WorkspaceFiles<'a> {
    call: Call<'a>,
    anchors: Cache<String, Option<Arc<HashSet<String>>>>,
}

impl<'a> Call<'a> {
    pub(crate) fn all_documents(self) -> Result<AllDocuments<'a>, Error> {
        let mut walk = self
            .workspace
            .walk(Scope::below(self.workspace.resolve("/")?), false);
        let mut documents = Vec::new();
        let mut symlinks = Vec::new();
        for path in &mut walk {
            let leads_to_document = || {
                self.workspace
                    .resolve(path.as_path())
                    .is_ok_and(|end| self.is_document(&end))
            };
            match path.kind() {
                Some(Kind::File) if self.is_document(&path) => documents.push(path),
                Some(Kind::Symlink) if leads_to_document() => symlinks.push(path.to_string()),
                _ => {}
            }
            if documents.len() > MAX_DOCUMENTS {
                return Err(Error::Argument(
                    "links are followed in 200,000 documents at most; hide some with --ignore",
                ));
            }
        }
        self.workspace.check_cancelled()?;
        let mut covered = Coverage::default();
        covered.add_walk(&walk);
        let site = Site::new(
            WorkspaceFiles::new(self),
            documents.iter().map(ToString::to_string).collect(),
            symlinks,
        );
        Ok(AllDocuments {
            site,
            documents,
            covered,
        })
    }

    /// The size of a document, if it passes a prefilter.
    pub(crate) fn size_if_passing(
        self,
        path: &VisiblePath,
        prefilter: &Prefilter,
    ) -> Result<Option<usize>, Error> {
        let text = &self.read_uncached(path)?.text;
        Ok(prefilter
            .passes(text.as_str())
            .then_some(text.as_bytes().len()))
    }
}

impl<'a> WorkspaceFiles<'a> {
    fn new(call: Call<'a>) -> Self {
        let weigh = |_: &String, names: &Option<Arc<HashSet<String>>>| {
            number(
                200 + names
                    .iter()
                    .flat_map(|names| names.iter())
                    .map(|name| name.len() + 48)
                    .sum::<usize>(),
            )
        };
        Self {
            call,
            anchors: Cache::builder()
                .max_capacity(ANCHOR_CACHE_BYTES)
                .weigher(weigh)
                .build(),
        }
    }
}

impl Files for WorkspaceFiles<'_> {
    fn look_up(&self, path: &str) -> Option<Entry> {
        let found = self.call.workspace.resolve(path).ok()?;
        let kind = match found.kind()? {
            Kind::Directory => links::Kind::Folder,
            Kind::File if self.call.is_document(&found) => links::Kind::Document,
            _ => links::Kind::Other,
        };
        Some(Entry {
            path: found.to_string().trim_start_matches('/').to_owned(),
            kind,
        })
    }

    fn anchors(&self, document: &str) -> Option<Arc<HashSet<String>>> {
        self.anchors.get_with_by_ref(document, || {
            let page = self.call.open(document).ok()?;
            Some(Arc::new(
                page.links()
                    .anchors()
                    .map(|anchor| anchor.name.clone())
                    .collect(),
            ))
        })
    }
}
