//! Finding the links that lead nowhere, and those that lead to a page.

use std::ops::Range;

use devkit_outline::{Heading, Target};

use super::files::{Entry, Kind};
use super::prefilter::Prefilter;
use super::site::{Resolution, Site, Style, stem_of};
use super::url::Url;
use crate::error::Error;
use crate::page::Page;

/// A link whose file or anchor is missing.
pub struct BrokenLink<'a> {
    /// The link.
    pub target: &'a Target,
    /// It is a route that fits several documents.
    pub is_ambiguous: bool,
}

/// The broken links within some lines of a page.
pub fn broken_links<'a>(
    site: &Site<'_>,
    page: &'a Page,
    lines: Range<usize>,
) -> impl Iterator<Item = BrokenLink<'a>> {
    let targets = page
        .links()
        .targets()
        .iter()
        .filter(move |target| lines.contains(&target.line));
    targets.filter_map(move |target| {
        let url = Url::parse(&target.url)?;
        match site.follow(&page.path, &url) {
            // A site's home page is often made from no document, and then is not its README.
            Resolution::Found(_, Style::Readme { .. }) if url.path == "/" => None,
            Resolution::Found(file, _)
                if url
                    .anchor()
                    .is_none_or(|name| has_anchor(site, page, &file, &name)) =>
            {
                None
            }
            other => Some(BrokenLink {
                target,
                is_ambiguous: matches!(other, Resolution::Ambiguous(_)),
            }),
        }
    })
}

/// An anchor in a file that cannot be read as a document is taken to exist.
fn has_anchor(site: &Site<'_>, from: &Page, file: &Entry, name: &str) -> bool {
    // Browsers take "#top" for the start of any page, and GitHub "#readme" for that of a README.
    let is_readme = name == "readme" && stem_of(&file.path).eq_ignore_ascii_case(name);
    if name.eq_ignore_ascii_case("top") || is_readme || file.kind != Kind::Document {
        return true;
    }
    if file.path == *from.path {
        return from.links().anchor(name).is_some();
    }
    site.files
        .anchors(&file.path)
        .is_none_or(|names| names.contains(name))
}

/// A search for the links to a page, or to one of its headings.
pub struct Inbound<'a> {
    site: &'a Site<'a>,
    to: &'a Page,
    /// The heading's lines, with the HTML anchors above it.
    lines: Option<Range<usize>>,
}

impl<'a> Inbound<'a> {
    /// Fails if the page has no such heading.
    pub fn new(site: &'a Site<'a>, to: &'a Page, heading: Option<&str>) -> Result<Self, Error> {
        let heading = heading
            .map(|address| to.outline_with_links().resolve(address))
            .transpose()?;
        Ok(Self {
            site,
            to,
            lines: heading.map(Heading::lines_with_anchors),
        })
    }

    /// Passes every other document that may have such a link.
    pub fn prefilter(&self) -> Prefilter {
        let prefilter = Prefilter::new(self.site, [&*self.to.path]);
        let Some(lines) = &self.lines else {
            return prefilter;
        };
        let anchors = self
            .to
            .links()
            .anchors()
            .filter(|anchor| lines.contains(&anchor.line));
        prefilter.with_anchors(anchors.map(|anchor| &*anchor.name))
    }

    /// Such links in one page.
    pub fn in_page<'p>(&self, from: &'p Page) -> impl Iterator<Item = &'p Target> {
        from.links().targets().iter().filter(|target| {
            let url = Url::parse(&target.url).filter(|url| self.has_wanted_anchor(url));
            url.is_some_and(|url| self.site.follow(&from.path, &url).is(&self.to.path))
        })
    }

    fn has_wanted_anchor(&self, url: &Url<'_>) -> bool {
        let anchor = || self.to.links().anchor(&url.anchor()?);
        self.lines
            .as_ref()
            .is_none_or(|lines| anchor().is_some_and(|anchor| lines.contains(&anchor.line)))
    }
}
