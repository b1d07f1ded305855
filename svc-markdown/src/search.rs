//! Finding the lines that match.

use std::ops::{ControlFlow, Range};

use devkit_markdown_core::{Document, Pattern};
use devkit_outline::{AddressError, Extent};
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;
use devkit_workspace::{Scope, VisiblePath};

use crate::collection::Coverage;
use crate::documents::Call;
use crate::error::Error;
use crate::messages::{self, number, query};

const DEFAULT_RESULTS: u32 = 20;
/// How much of a line that is too long for a reply is shown before its match.
const BYTES_BEFORE_MATCH: usize = 60;

/// The first match on a line.
#[derive(Clone, Copy)]
struct Hit {
    line: usize,
    offset: usize,
}

/// The results so far.
struct Results {
    budget: Budget,
    wanted: usize,
    context: usize,
    response: pb::SearchResponse,
}

impl Call<'_> {
    pub(crate) fn search(self, request: pb::SearchRequest) -> Result<pb::SearchResponse, Error> {
        let wanted = request.pattern.unwrap_or_default();
        let is_cancelled = || self.workspace.check_cancelled().is_err();
        let pattern = Pattern::new(query(&wanted), &is_cancelled)?;
        let section = request.section.as_deref();
        let mut results = Results {
            budget: self.budget,
            wanted: request.max_results.unwrap_or(DEFAULT_RESULTS) as usize,
            context: request.context_lines as usize,
            response: pb::SearchResponse::default(),
        };
        if let Some(scope) = self.collection(&request.file)? {
            return self.search_all(scope, &pattern, section, results);
        }
        let document = self.open(&request.file)?;
        results.add(
            &document,
            None,
            &hits(&document, &pattern, document.scope(section)?)?,
        );
        Ok(pb::SearchResponse {
            revision: Some(document.revision()),
            ..results.response
        })
    }

    fn search_all(
        self,
        scope: Scope,
        pattern: &Pattern<'_>,
        section: Option<&str>,
        mut results: Results,
    ) -> Result<pb::SearchResponse, Error> {
        let share = Coverage::reserve(&mut results.budget);
        let mut has_section = section.is_none();
        let mut failure = None;
        let hits_in = |document: &Document| {
            let parts = sections(document, section);
            let found: Result<Vec<_>, _> = parts
                .iter()
                .map(|lines| hits(document, pattern, lines.clone()))
                .collect();
            found.map(|found| (!parts.is_empty(), found.concat()))
        };
        // Documents are only counted here, so that few are in memory at a time. Those to show are
        // read again.
        let count = |path: &VisiblePath| {
            Ok(hits_in(&self.read_uncached(path)?.document)
                .map(|(is_searched, hits)| (is_searched, hits.len())))
        };
        let covered = self.each_document(scope, 0, count, |path, counted| {
            let outcome = counted.and_then(|(is_searched, count)| {
                has_section |= is_searched;
                match (count > 0 && !results.is_full()).then(|| self.read(&path)) {
                    Some(Ok(document)) => {
                        results.add(&document, Some(path.to_string()), &hits_in(&document)?.1)
                    }
                    _ => results.count(count),
                }
                Ok(())
            });
            failure = outcome.err();
            if failure.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        failure.map_or(Ok(()), Err)?;
        match section {
            Some(address) if !has_section && covered.done > 0 => {
                Err(Error::SectionNowhere(address.to_owned()))
            }
            _ => Ok(pb::SearchResponse {
                coverage: Some(covered.report(share)),
                ..results.response
            }),
        }
    }
}

impl Results {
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
            self.budget
                .split_off(file.as_deref().map_or(0, |file| self.budget.cost(file)));
            let whole = hit.whole(document, self.context, &mut self.budget);
            self.response.truncated = whole.is_none();
            let result = whole.or_else(|| {
                self.response
                    .results
                    .is_empty()
                    .then(|| hit.shortened(document, self.budget))
            });
            self.response
                .results
                .extend(result.map(|result| pb::SearchResult {
                    file: file.clone(),
                    ..result
                }));
        }
    }
}

/// The lines of every section with an address, none within another; or all lines.
fn sections(document: &Document, address: Option<&str>) -> Vec<Range<usize>> {
    let Err(devkit_markdown_core::Error::Address(AddressError::Ambiguous { matches, .. })) =
        document.scope(address)
    else {
        return document.scope(address).into_iter().collect();
    };
    let headings = matches
        .iter()
        .filter_map(|found| document.outline().section_at(found.line as usize - 1));
    let mut sections: Vec<_> = headings
        .map(|heading| heading.section(Extent::WithChildren))
        .collect();
    sections.dedup_by(|next, kept| next.start < kept.end);
    sections
}

fn hits(
    document: &Document,
    pattern: &Pattern<'_>,
    lines: Range<usize>,
) -> Result<Vec<Hit>, Error> {
    let offsets = pattern.first_on_each_line(&document.text, lines)?;
    Ok(offsets
        .into_iter()
        .map(|offset| Hit {
            line: document.text.line_at(offset),
            offset,
        })
        .collect())
}

impl Hit {
    /// The result with all its context, if that fits.
    fn whole(
        self,
        document: &Document,
        context: usize,
        budget: &mut Budget,
    ) -> Option<pb::SearchResult> {
        let text = &document.text;
        let section = document.outline().section_at(self.line);
        let shown = self.line.saturating_sub(context)
            ..(self.line + 1)
                .saturating_add(context)
                .min(text.line_count());
        let names = section.map_or(0, |heading| {
            budget.cost(heading.text()) + budget.cost(heading.anchor())
        });
        let lines = |lines: Range<usize>| lines.map(|line| text.line(line).to_owned()).collect();
        budget
            .take(
                budget.item_cost(
                    names
                        + shown
                            .clone()
                            .map(|line| budget.entry_cost(text.line(line)))
                            .sum::<usize>(),
                ),
            )
            .then(|| pb::SearchResult {
                line: number(self.line + 1),
                content: text.line(self.line).to_owned(),
                context_before: lines(shown.start..self.line),
                context_after: lines(self.line + 1..shown.end),
                section: section.map(messages::heading),
                file: None,
            })
    }

    /// The result without context, and with only as much of its line as fits.
    fn shortened(self, document: &Document, mut budget: Budget) -> pb::SearchResult {
        let section = document
            .outline()
            .section_at(self.line)
            .map(messages::heading)
            .map(|heading| pb::Heading {
                text: budget.label(&heading.text),
                anchor: budget.label(&heading.anchor),
                ..heading
            });
        let line = document.text.line(self.line);
        let room = budget.of(budget.left().saturating_sub(budget.item_cost(0)));
        let shown_from =
            (self.offset - document.text.offset_of(self.line)).saturating_sub(BYTES_BEFORE_MATCH);
        let start = if room.cost(line) > room.left() {
            line.floor_char_boundary(shown_from)
        } else {
            0
        };
        let content = room.start_of(&line[start..]).to_owned();
        pb::SearchResult {
            line: number(self.line + 1),
            content,
            section,
            ..Default::default()
        }
    }
}
