//! Finding the lines that match.

use std::ops::{ControlFlow, Range};

use devkit_proto::markdown::v1 as pb;

use crate::budget::{Budget, cost, start_within};
use crate::document::{Document, number};
use crate::error::Error;
use crate::library::Call;
use crate::pattern::Pattern;
use crate::read;

const DEFAULT_RESULTS: u32 = 20;
/// The field names and numbers of one result.
const RESULT_BYTES: usize = 110;
/// How much of a line that is too long for a reply is shown before its match.
const LEAD_BYTES: usize = 60;

/// The first match on a line.
#[derive(Clone, Copy)]
struct Hit {
    line: usize,
    offset: usize,
}

impl Call<'_> {
    pub(crate) fn search(self, request: pb::SearchRequest) -> Result<pb::SearchResponse, Error> {
        let wanted = request.pattern.unwrap_or_default();
        let pattern = Pattern::new(&wanted)?;
        let document = self.open(&request.file)?;
        let hits = hits(&document, &pattern, document.scope(request.section.as_deref())?)?;

        // The reply repeats the query.
        let mut budget = self.budget(&(request.file + &wanted.text));
        let mut response = pb::SearchResponse {
            revision: Some(document.revision()),
            total_matches: number(hits.len()),
            ..Default::default()
        };
        for &hit in hits.iter().take(request.max_results.unwrap_or(DEFAULT_RESULTS) as usize) {
            let Some(result) = hit.whole(&document, request.context_lines as usize, &mut budget) else {
                response.results.extend(response.results.is_empty().then(|| hit.shortened(&document, budget)));
                response.truncated = true;
                break;
            };
            response.results.push(result);
        }
        Ok(response)
    }
}

fn hits(document: &Document, pattern: &Pattern, lines: Range<usize>) -> Result<Vec<Hit>, Error> {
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
