//! Reading a document by its outline, its sections and its lines.

use devkit_markdown_core::Document;
use devkit_outline::{Extent, Heading};
use devkit_proto::markdown::v1 as pb;
use devkit_service::Budget;

use crate::documents::Call;
use crate::error::Error;
use crate::messages::{self, excerpt, extent, number};

impl Call<'_> {
    pub(crate) fn get_outline(
        self,
        request: pb::GetOutlineRequest,
    ) -> Result<pb::GetOutlineResponse, Error> {
        let max_depth = match request.max_depth {
            Some(0) => return Err(Error::Argument("max_depth must be from 1 to 6")),
            depth => depth.unwrap_or(6),
        };
        let document = self.open(&request.file)?;
        let outline = document.outline();
        let in_scope = outline.headings_in(document.scope(request.section.as_deref())?);
        let wanted: Vec<_> = in_scope
            .iter()
            .filter(|heading| u32::from(heading.level()) <= max_depth)
            .collect();

        let line_of = request.compact.then(|| outline.compact());
        let budget = self.budget;
        let fit = Fit::of(&wanted, budget, |heading| match &line_of {
            Some(line_of) => budget.item_cost(budget.cost(&line_of(heading))),
            None => budget.item_cost(budget.cost(heading.text()) + budget.cost(heading.anchor())),
        });
        let listed = fit.listed.into_iter();
        Ok(pb::GetOutlineResponse {
            revision: Some(document.revision()),
            total_lines: number(document.text.line_count()),
            heading_count: number(wanted.len()),
            headings: if request.compact {
                Vec::new()
            } else {
                listed.clone().map(messages::heading).collect()
            },
            compact: line_of.map(|line_of| listed.map(line_of).collect::<Vec<_>>().join("\n")),
            cut_to_depth: fit.cut_to_depth,
            cut_at_line: fit.cut_at_line,
        })
    }

    pub(crate) fn get_section(
        self,
        request: pb::GetSectionRequest,
    ) -> Result<pb::GetSectionResponse, Error> {
        let document = self.open(&request.file)?;
        let heading = document.outline().resolve(&request.heading)?;
        let extent = extent(request.without_children);
        let mut budget = self.budget;
        let names = Names::of(&document, heading, &mut budget);
        let lines = if request.without_heading {
            heading.body(extent)
        } else {
            heading.section(extent)
        };
        Ok(pb::GetSectionResponse {
            revision: Some(document.revision()),
            excerpt: Some(excerpt(budget, &document.text, lines)),
            heading: Some(pb::Heading {
                text: names.heading,
                ..messages::heading(heading)
            }),
            child_sections: names.children,
            children_omitted: names.children_omitted,
        })
    }

    pub(crate) fn get_lines(
        self,
        request: pb::GetLinesRequest,
    ) -> Result<pb::GetLinesResponse, Error> {
        let document = self.open(&request.file)?;
        let start = request.start_line;
        let end = request.end_line;
        let total = document.text.line_count();
        let lines = index_of("start_line", start, total, total)?
            ..index_of("end_line", end, total, total)? + 1;
        if start > end {
            return Err(Error::Reversed(start, end));
        }
        Ok(pb::GetLinesResponse {
            revision: Some(document.revision()),
            excerpt: Some(excerpt(self.budget, &document.text, lines)),
            total_lines: number(total),
        })
    }
}

/// The headings that fit in a reply.
struct Fit<'a> {
    listed: Vec<&'a Heading>,
    cut_to_depth: Option<u32>,
    cut_at_line: Option<u32>,
}

impl<'a> Fit<'a> {
    /// The deepest levels go first, and only the top one is ever cut short.
    fn of(wanted: &[&'a Heading], mut budget: Budget, size: impl Fn(&Heading) -> usize) -> Self {
        let mut bytes_by_level = [0; 7];
        wanted
            .iter()
            .for_each(|heading| bytes_by_level[usize::from(heading.level())] += size(heading));
        let top = wanted
            .iter()
            .map(|heading| heading.level())
            .min()
            .unwrap_or(1);
        let fits = |depth: &u8| {
            bytes_by_level[..=usize::from(*depth)].iter().sum::<usize>() <= budget.left()
        };
        let depth = (top..=6).rev().find(fits).unwrap_or(top);

        let mut kept = wanted
            .iter()
            .copied()
            .filter(|heading| heading.level() <= depth)
            .peekable();
        let listed =
            std::iter::from_fn(|| kept.next_if(|heading| budget.take(size(heading)))).collect();
        let cut_to_depth = wanted
            .iter()
            .any(|heading| heading.level() > depth)
            .then_some(depth.into());
        Self {
            listed,
            cut_to_depth,
            cut_at_line: kept.next().map(Heading::line),
        }
    }
}

/// The headings that a reply gives beside a section's text.
struct Names {
    heading: String,
    children: Vec<String>,
    children_omitted: u32,
}

impl Names {
    fn of(document: &Document, heading: &Heading, budget: &mut Budget) -> Self {
        let label = budget.label(heading.text());
        let (children, children_omitted) =
            budget.texts(document.outline().children(heading).map(Heading::text));
        Self {
            heading: label,
            children,
            children_omitted,
        }
    }
}

/// Whether a read of a section gives all of it.
pub(crate) fn fits_one_reply(
    document: &Document,
    heading: &Heading,
    extent: Extent,
    mut budget: Budget,
) -> bool {
    Names::of(document, heading, &mut budget);
    budget.take(budget.cost(document.text.lines(heading.section(extent))))
}

/// The index of the line that the argument `name` numbers, which may be `last` at most.
pub(crate) fn index_of(name: &str, line: i64, last: usize, total: usize) -> Result<usize, Error> {
    let index = usize::try_from(line)
        .ok()
        .and_then(|line| line.checked_sub(1))
        .filter(|&index| index < last);
    index.ok_or_else(|| Error::LineRange {
        asked: format!("{name} {line}"),
        last,
        total,
    })
}
