//! Links between documents: listing them here, resolving them in `site`, and mending them in `repair`.

mod redirects;
mod repair;
mod sieve;
mod site;
mod spelling;
mod url;

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;

use devkit_outline::{Heading, Target};
use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Kind, Scope, VisiblePath};
use moka::sync::Cache;

pub(crate) use self::redirects::Redirects;
pub(crate) use self::repair::Edited;
use self::sieve::Sieve;
pub(crate) use self::site::Site;
use self::site::{Lead, Style, stem_of};
use self::url::Url;
use crate::budget::{Budget, cost, number, start_within};
use crate::collection::Visit;
use crate::error::Error;
use crate::library::{Call, Opened};

/// The field names and numbers of one listed link.
const LINK_BYTES: usize = 40;
const MAX_TARGET_BYTES: usize = 300;
const ANCHOR_CACHE_BYTES: u64 = 32 << 20;

impl Call<'_> {
    pub(crate) fn list_links(self, request: pb::ListLinksRequest) -> Result<pb::ListLinksResponse, Error> {
        let (is_inbound, heading) = (request.mode() == pb::LinkMode::Inbound, request.heading.as_deref());
        let many = self.collection(&request.file)?;
        if many.is_some() && (is_inbound || heading.is_some()) {
            return Err(Error::Argument(
                "with mode=inbound or heading, file must be one document; leave both out to list the broken links here",
            ));
        }
        let mut page = Page::new(self.budget(&request.file), request.offset);
        let (share, site) = (Visit::reserve(&mut page.budget), Site::survey(self)?);
        let (checker, room) = (Checker::new(self, &site), page.room());
        let visit = if let Some(scope) = many {
            let check = |path: &VisiblePath| Ok(checker.broken(&self.read(path)?, 0..usize::MAX, room));
            self.each_document(scope, 0, check, |path, found| page.add(&path, found))?
        } else {
            let document = self.open(&request.file)?;
            page.response.revision = Some(document.revision());
            if is_inbound {
                self.inbound(&site, &document, heading, &mut page)?
            } else {
                let _ = page.add(document.path(), checker.broken(&document, document.scope(heading)?, room));
                Visit::default()
            }
        };
        Ok(pb::ListLinksResponse { coverage: Some(visit.report(share)), ..page.response })
    }

    fn inbound(self, site: &Site<'_>, to: &Opened, heading: Option<&str>, page: &mut Page) -> Result<Visit, Error> {
        let (links, room) = (to.links(), page.room());
        let lines = heading.map(|address| to.outline().resolve(address)).transpose()?;
        let lines = lines.map(Heading::lines_with_anchors);
        let is_wanted = |url: &Url<'_>| {
            let anchor = || links.anchor(&url.anchor()?);
            lines.as_ref().is_none_or(|lines| anchor().is_some_and(|anchor| lines.contains(&anchor.line)))
        };
        let leading_here = |from: &Opened| {
            let leads_here = |target: &&Target| {
                Url::parse(&target.url)
                    .filter(is_wanted)
                    .is_some_and(|url| site.follow(from.path(), &url).is(to.path()))
            };
            Findings::of(from.links().targets().iter().filter(leads_here).map(|target| (target, false)), room)
        };
        // A walk passes over ignored documents, but this one's own links count in any case.
        if !site.documents().iter().any(|path| path.as_path() == to.path().as_path()) {
            let _ = page.add(to.path(), leading_here(to));
        }
        let mut sieve = Sieve::new(site, std::iter::once(to.path()));
        if let Some(lines) = &lines {
            sieve = sieve.with_anchors(links.anchors().filter(|it| lines.contains(&it.line)).map(|it| &*it.name));
        }
        let search =
            |path: &VisiblePath| match path.as_path() == to.path().as_path() || self.sift(path, &sieve)?.is_some() {
                true => Ok(leading_here(&self.read(path)?)),
                false => Ok(Findings::default()),
            };
        self.each_document(Scope::below(self.workspace.resolve("/")?), 0, search, |path, it| page.add(&path, it))
    }

    /// The size of a document, if it passes a sieve.
    fn sift(self, path: &VisiblePath, sieve: &Sieve) -> Result<Option<usize>, Error> {
        let (origin, bytes) = self.read_bytes(path)?;
        let size = bytes.len();
        Ok(sieve.passes(origin.decode(bytes)?.as_str()).then_some(size))
    }
}

/// One document's links to report. Those that no reply could reach are only counted.
#[derive(Default)]
struct Findings {
    first: Vec<Found>,
    total: u32,
    ambiguous: u32,
}

impl Findings {
    /// Each target comes with whether it leads to several documents.
    fn of<'a>(targets: impl Iterator<Item = (&'a Target, bool)>, room: usize) -> Self {
        let mut findings = Self::default();
        for (target, is_ambiguous) in targets {
            findings.first.extend((findings.first.len() < room).then(|| Found::new(target)));
            findings.total += 1;
            findings.ambiguous += u32::from(is_ambiguous);
        }
        findings
    }
}

/// A link to report.
struct Found {
    line: usize,
    target: String,
}

impl Found {
    fn new(target: &Target) -> Self {
        let shown = start_within(&target.url, MAX_TARGET_BYTES);
        let ellipsis = if shown.len() < target.url.len() { "…" } else { "" };
        Self { line: target.line, target: [shown, ellipsis].concat() }
    }

    fn message(self, file: &VisiblePath) -> pb::Link {
        pb::Link { file: file.to_string(), line: number(self.line + 1), target: self.target }
    }
}

fn size_of(link: &pb::Link) -> usize {
    LINK_BYTES + cost(&link.file) + cost(&link.target)
}

/// The part of a list that one reply holds.
struct Page {
    budget: Budget,
    offset: u32,
    response: pb::ListLinksResponse,
}

impl Page {
    fn new(budget: Budget, offset: u32) -> Self {
        Self { budget, offset, response: pb::ListLinksResponse::default() }
    }

    /// More links than it can pass over and hold.
    fn room(&self) -> usize {
        self.offset as usize + self.budget.left() / LINK_BYTES + 2
    }

    /// Never breaks, since every link is counted.
    fn add(&mut self, file: &VisiblePath, findings: Findings) -> ControlFlow<()> {
        let response = &mut self.response;
        for (index, found) in (response.total..u32::MAX).zip(findings.first) {
            if index >= self.offset && response.next_offset.is_none() {
                let link = found.message(file);
                // The first is always given, or the list could never be continued.
                if self.budget.take(size_of(&link)) || response.links.is_empty() {
                    response.links.push(link);
                } else {
                    response.next_offset = Some(index);
                }
            }
        }
        response.total = response.total.saturating_add(findings.total);
        response.ambiguous = response.ambiguous.saturating_add(findings.ambiguous);
        ControlFlow::Continue(())
    }
}

/// Finds broken links, and remembers the anchors of the documents that they lead to.
struct Checker<'a> {
    call: Call<'a>,
    site: &'a Site<'a>,
    /// Nothing for a document that cannot be read, whose anchors get the benefit of the doubt.
    anchors: Cache<PathBuf, Option<Arc<HashSet<String>>>>,
}

impl<'a> Checker<'a> {
    fn new(call: Call<'a>, site: &'a Site<'a>) -> Self {
        let weigh = |_: &PathBuf, names: &Option<Arc<HashSet<String>>>| {
            number(200 + names.iter().flat_map(|names| names.iter()).map(|name| name.len() + 48).sum::<usize>())
        };
        Self { call, site, anchors: Cache::builder().max_capacity(ANCHOR_CACHE_BYTES).weigher(weigh).build() }
    }

    fn broken(&self, document: &Opened, lines: Range<usize>, room: usize) -> Findings {
        let targets = document.links().targets().iter().filter(|target| lines.contains(&target.line));
        let broken = targets.filter_map(|target| {
            let url = Url::parse(&target.url)?;
            match self.site.follow(document.path(), &url) {
                // A site's home page is often made from no document, and then is not its README.
                Lead::To(_, Style::Readme { .. }) if url.path == "/" => None,
                Lead::To(file, _) if url.anchor().is_none_or(|name| self.has_anchor(document, &file, &name)) => None,
                lead => Some((target, matches!(lead, Lead::Several(_)))),
            }
        });
        Findings::of(broken, room)
    }

    fn has_anchor(&self, from: &Opened, file: &VisiblePath, name: &str) -> bool {
        // Browsers take "#top" for the start of any page, and GitHub "#readme" for that of a README.
        let is_readme = || name == "readme" && stem_of(&file.to_string()).eq_ignore_ascii_case(name);
        if name.eq_ignore_ascii_case("top")
            || is_readme()
            || file.kind() != Some(Kind::File)
            || !self.call.is_document(file)
        {
            return true;
        }
        if file.as_path() == from.path().as_path() {
            return from.links().anchor(name).is_some();
        }
        let read = || Some(Arc::new(self.call.read(file).ok()?.links().anchors().map(|it| it.name.clone()).collect()));
        self.anchors.get_with_by_ref(file.as_path(), read).is_none_or(|names| names.contains(name))
    }
}
