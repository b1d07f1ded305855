//! Listing the links that are broken, or that lead to a document.

use std::ops::ControlFlow;

use devkit_markdown_core::Page;
use devkit_markdown_core::links::{Inbound, broken_links};
use devkit_outline::Target;
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_workspace::{Scope, VisiblePath};

use crate::all_documents::AllDocuments;
use crate::collection::Coverage;
use crate::documents::{Call, Opened};
use crate::error::Error;
use crate::messages::{self, link_payload};

impl Call<'_> {
    pub(crate) fn list_links(
        self,
        request: pb::ListLinksRequest,
    ) -> Result<pb::ListLinksResponse, Error> {
        let is_inbound = request.mode() == pb::LinkMode::Inbound;
        let heading = request.heading.as_deref();
        let many = self.collection(&request.file)?;
        if many.is_some() && (is_inbound || heading.is_some()) {
            return Err(Error::Argument(
                "with mode=inbound or heading, file must be one document; leave both out to list \
                 the broken links here",
            ));
        }
        let mut listing = Listing {
            budget: self.budget,
            offset: request.offset,
            response: Default::default(),
        };
        let share = Coverage::reserve(&mut listing.budget);
        let all_documents = self.all_documents()?;
        let room = listing.room();
        let broken = |page: &Page, lines| {
            let links = broken_links(&all_documents.site, page, lines);
            Findings::of(
                page,
                links.map(|link| (link.target, link.is_ambiguous)),
                room,
            )
        };
        let covered = if let Some(scope) = many {
            let check = |path: &VisiblePath| Ok(broken(&*self.read(path)?, 0..usize::MAX));
            self.each_document(scope, 0, check, |_, findings| listing.add(findings))?
        } else {
            let page = self.open(&request.file)?;
            listing.response.revision = Some(page.revision());
            if is_inbound {
                self.inbound(&all_documents, &page, heading, &mut listing)?
            } else {
                let _ = listing.add(broken(&page, page.scope(heading)?));
                Coverage::default()
            }
        };
        Ok(pb::ListLinksResponse {
            coverage: Some(covered.report(share)),
            ..listing.response
        })
    }

    fn inbound(
        self,
        all_documents: &AllDocuments<'_>,
        to: &Opened,
        heading: Option<&str>,
        listing: &mut Listing,
    ) -> Result<Coverage, Error> {
        let inbound = Inbound::new(&all_documents.site, to, heading)?;
        let room = listing.room();
        let leading_here = |from: &Page| {
            Findings::of(
                from,
                inbound.in_page(from).map(|target| (target, false)),
                room,
            )
        };
        let is_itself = |path: &VisiblePath| path.as_path() == to.origin.path().as_path();
        // A walk passes over ignored documents, but this one's own links count in any case.
        if !all_documents.documents.iter().any(is_itself) {
            let _ = listing.add(leading_here(to));
        }
        let prefilter = inbound.prefilter();
        let search = |path: &VisiblePath| {
            let may_link = is_itself(path) || self.size_if_passing(path, &prefilter)?.is_some();
            Ok(if may_link {
                leading_here(&*self.read(path)?)
            } else {
                Findings::default()
            })
        };
        self.each_document(
            Scope::below(self.workspace.resolve("/")?),
            0,
            search,
            |_, findings| listing.add(findings),
        )
    }
}

/// One document's links to report. Those that no reply could reach are only counted.
#[derive(Default)]
struct Findings {
    first: Vec<pb::Link>,
    total: u32,
    ambiguous: u32,
}

impl Findings {
    /// Each target comes with whether it leads to several documents.
    fn of<'a>(page: &Page, targets: impl Iterator<Item = (&'a Target, bool)>, room: usize) -> Self {
        let mut findings = Self::default();
        for (target, is_ambiguous) in targets {
            if findings.first.len() < room {
                findings.first.push(messages::link(&page.path, target));
            }
            findings.total += 1;
            findings.ambiguous += u32::from(is_ambiguous);
        }
        findings
    }
}

/// The part of a list that one reply holds.
struct Listing {
    budget: Budget,
    offset: u32,
    response: pb::ListLinksResponse,
}

impl Listing {
    /// More links than it can pass over and hold.
    fn room(&self) -> usize {
        self.offset as usize + self.budget.left() / self.budget.item_cost(1) + 2
    }

    /// Never breaks, since every link is counted.
    fn add(&mut self, findings: Findings) -> ControlFlow<()> {
        let response = &mut self.response;
        for (index, link) in (response.total..u32::MAX).zip(findings.first) {
            if index >= self.offset && response.next_offset.is_none() {
                if self.budget.admit(link_payload(self.budget, &link)) {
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
