//! Finding the lines that match.

use std::ops::{ControlFlow, Range};

use devkit_markdown_core::Document;
use devkit_outline::{AddressError, Extent};
use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Scope, VisiblePath};

use crate::budget::{Budget, cost, number, start_within};
use crate::collection::Visit;
use crate::error::Error;
use crate::library::Call;
use crate::pattern::Pattern;
use crate::read;

const DEFAULT_RESULTS: u32 = 20;
/// The field names and numbers of one result.
const RESULT_BYTES: usize = 110;
const FILE_BYTES: usize = 10;
/// How much of a line that is too long for a reply is shown before its match.
const LEAD_BYTES: usize = 60;

/// The first match on a line.
#[derive(Clone, Copy)]
struct Hit {
    line: usize,
    offset: usize,
}

/// The results so far.
struct Page {
    budget: Budget,
    wanted: usize,
    context: usize,
    response: pb::SearchResponse,
}

impl Call<'_> {
    pub(crate) fn search(self, request: pb::SearchRequest) -> Result<pb::SearchResponse, Error> {
        let wanted = request.pattern.unwrap_or_default();
        let (pattern, section) = (Pattern::new(&wanted, self.workspace)?, request.section.as_deref());
        let mut page = Page {
            // The reply repeats the query.
            budget: self.budget(&[&*request.file, &wanted.text].concat()),
            wanted: request.max_results.unwrap_or(DEFAULT_RESULTS) as usize,
            context: request.context_lines as usize,
            response: pb::SearchResponse::default(),
        };
        if let Some(scope) = self.collection(&request.file)? {
            return self.search_all(scope, &pattern, section, page);
        }
        let document = self.open(&request.file)?;
        page.add(&document, None, &hits(&document, &pattern, document.scope(section)?)?);
        Ok(pb::SearchResponse { revision: Some(document.revision()), ..page.response })
    }

    fn search_all(
        self,
        scope: Scope,
        pattern: &Pattern<'_>,
        section: Option<&str>,
        mut page: Page,
    ) -> Result<pb::SearchResponse, Error> {
        let share = Visit::reserve(&mut page.budget);
        let (mut has_section, mut failure) = (section.is_none(), None);
        let hits_in = |document: &Document| {
            let parts = sections(document, section);
            let found: Result<Vec<_>, _> = parts.iter().map(|lines| hits(document, pattern, lines.clone())).collect();
            found.map(|found| (!parts.is_empty(), found.concat()))
        };
        // Documents are only counted here, so that few are in memory at a time. Those to show are read again.
        let count = |path: &VisiblePath| {
            let (origin, bytes) = self.read_bytes(path)?;
            Ok(hits_in(&Document::new(origin.decode(bytes)?)).map(|(is_searched, hits)| (is_searched, hits.len())))
        };
        let visit = self.each_document(scope, 0, count, |path, counted| {
            let outcome = counted.and_then(|(is_searched, count)| {
                has_section |= is_searched;
                match (count > 0 && !page.is_full()).then(|| self.read(&path)) {
                    Some(Ok(document)) => page.add(&document, Some(path.to_string()), &hits_in(&document)?.1),
                    _ => page.count(count),
                }
                Ok(())
            });
            failure = outcome.err();
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        failure.map_or(Ok(()), Err)?;
        match section {
            Some(address) if !has_section && visit.done > 0 => Err(Error::SectionNowhere(address.to_owned())),
            _ => Ok(pb::SearchResponse { coverage: Some(visit.report(share)), ..page.response }),
        }
    }
}

impl Page {
    fn is_full(&self) -> bool {
        self.response.truncated || self.response.results.len() >= self.wanted
    }

    fn count(&mut self, matches: usize) {
        self.response.total_matches = self.response.total_matches.saturating_add(number(matches));
    }

    fn add(&mut self, document: &Document, file: Option<String>, hits: &[Hit]) {
        self.count(hits.len());
        for hit in hits {
            if self.is_full() {
                return;
            }
            self.budget.split_off(file.as_deref().map_or(0, |file| cost(file) + FILE_BYTES));
            let whole = hit.whole(document, self.context, &mut self.budget);
            self.response.truncated = whole.is_none();
            let result =
                whole.or_else(|| self.response.results.is_empty().then(|| hit.shortened(document, self.budget)));
            self.response.results.extend(result.map(|result| pb::SearchResult { file: file.clone(), ..result }));
        }
    }
}

/// The lines of every section with an address, none within another; or all lines.
fn sections(document: &Document, address: Option<&str>) -> Vec<Range<usize>> {
    let Err(devkit_markdown_core::Error::Address(AddressError::Ambiguous { matches, .. })) = document.scope(address)
    else {
        return document.scope(address).into_iter().collect();
    };
    let headings = matches.iter().filter_map(|it| document.outline().section_at(it.line as usize - 1));
    let mut sections: Vec<_> = headings.map(|heading| heading.section(Extent::WithChildren)).collect();
    sections.dedup_by(|next, kept| next.start < kept.end);
    sections
}

fn hits(document: &Document, pattern: &Pattern<'_>, lines: Range<usize>) -> Result<Vec<Hit>, Error> {
    let mut hits: Vec<Hit> = Vec::new();
    pattern.each_match(&document.text, lines, |found| {
        let offset = found.range().start;
        let line = document.text.line_at(offset);
        hits.extend(hits.last().is_none_or(|last| last.line != line).then_some(Hit { line, offset }));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(hits)
}

impl Hit {
    /// The result with all its context, if that fits.
    fn whole(self, document: &Document, context: usize, budget: &mut Budget) -> Option<pb::SearchResult> {
        let (text, section) = (&document.text, document.outline().section_at(self.line));
        let shown = self.line.saturating_sub(context)..(self.line + 1).saturating_add(context).min(text.line_count());
        let names = section.map_or(0, |heading| cost(heading.text()) + cost(heading.anchor()));
        let lines = |lines: Range<usize>| lines.map(|line| text.line(line).to_owned()).collect();
        budget.take(RESULT_BYTES + names + cost(text.lines(shown.clone())) + shown.len()).then(|| pb::SearchResult {
            line: number(self.line + 1),
            content: text.line(self.line).to_owned(),
            context_before: lines(shown.start..self.line),
            context_after: lines(self.line + 1..shown.end),
            section: section.map(read::message),
            file: None,
        })
    }

    /// The result without context, and with only as much of its line as fits.
    fn shortened(self, document: &Document, mut budget: Budget) -> pb::SearchResult {
        let section = document.outline().section_at(self.line).map(read::message).map(|heading| pb::Heading {
            text: budget.label(&heading.text),
            anchor: budget.label(&heading.anchor),
            ..heading
        });
        let (line, room) = (document.text.line(self.line), budget.left().saturating_sub(RESULT_BYTES));
        let lead = (self.offset - document.text.offset_of(self.line)).saturating_sub(LEAD_BYTES);
        let start = if cost(line) > room { line.floor_char_boundary(lead) } else { 0 };
        let content = start_within(&line[start..], room).to_owned();
        pb::SearchResult { line: number(self.line + 1), content, section, ..Default::default() }
    }
}
