//! Lays a table's cells out on a grid, since Markdown has no spans.

use dom_query::NodeRef;

use super::noise;

const MAX_COLUMNS: usize = 1000;
/// Spans may add this many empty cells for each real one.
const FILLERS_PER_CELL: usize = 8;

pub(super) struct Grid<'a> {
    /// The first is the header, and as long as any. `None` is an empty cell.
    pub(super) rows: Vec<Vec<Option<NodeRef<'a>>>>,
}

impl<'a> Grid<'a> {
    /// Gives nothing for a table that only arranges the page, or whose cells hold what a Markdown
    /// cell cannot.
    pub(super) fn of(table: &NodeRef<'a>) -> Option<Self> {
        if table.attr("role").as_deref() == Some("presentation")
            || table.descendants_it().any(|child| needs_lines(&child))
        {
            return None;
        }
        let source: Vec<Vec<_>> = rows(table)
            .map(cells)
            .filter(|cells| !cells.is_empty())
            .collect();
        let first = source.first()?;
        let in_head = first[0]
            .ancestors_it(Some(2))
            .any(|ancestor| ancestor.has_name("thead"));
        let has_header = in_head
            || first
                .iter()
                .all(|cell| cell.has_name("th") || cell.first_child().is_none());
        if !has_header && (source.len() == 1 || source.iter().all(|cells| cells.len() == 1)) {
            return None;
        }
        let mut rows = place(&source)?;
        let mut is_header = has_header;
        rows.retain(|row| std::mem::take(&mut is_header) || !row.iter().flatten().all(is_blank));
        if !has_header {
            rows.insert(0, Vec::new());
        }
        let width = rows.iter().map(Vec::len).max()?;
        rows[0].resize(width, None);
        Some(Self { rows })
    }
}

fn place<'a>(source: &[Vec<NodeRef<'a>>]) -> Option<Vec<Vec<Option<NodeRef<'a>>>>> {
    let mut room =
        MAX_COLUMNS + source.iter().map(Vec::len).sum::<usize>() * (1 + FILLERS_PER_CELL);
    // For each column, the first row that no cell from above reaches into.
    let mut free_from: Vec<usize> = Vec::new();
    let mut rows = Vec::with_capacity(source.len());
    for (index, cells) in source.iter().enumerate() {
        let mut row = Vec::with_capacity(cells.len());
        let mut column = 0;
        for cell in cells {
            while free_from.get(column).is_some_and(|&free| free > index) {
                column += 1;
            }
            let end = column + span(cell, "colspan");
            room = room
                .checked_sub(end - row.len())
                .filter(|_| end <= MAX_COLUMNS)?;
            row.resize(column, None);
            row.push(Some(*cell));
            free_from.resize(free_from.len().max(end), 0);
            free_from[column..end].fill(index + span(cell, "rowspan"));
            column = end;
        }
        rows.push(row);
    }
    Some(rows)
}

fn rows<'a>(table: &NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> {
    let groups = table
        .children_it(false)
        .filter(|group| !group.has_name("caption"));
    groups
        .flat_map(|group| group.children_it(false))
        .filter(|row| row.has_name("tr") && !is_hidden(row))
}

fn cells(row: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    row.children_it(false)
        .filter(|cell| cell.has_name("td") || cell.has_name("th"))
        .collect()
}

fn is_blank(cell: &NodeRef<'_>) -> bool {
    !cell
        .descendants_it()
        .any(|child| child.has_name("img") || child.is_text() && !child.text().trim().is_empty())
}

fn is_hidden(row: &NodeRef<'_>) -> bool {
    row.element_ref()
        .is_some_and(|element| noise::is_hidden(&element))
}

/// Pages write a huge span to mean "all the rest".
fn span(cell: &NodeRef<'_>, name: &str) -> usize {
    let most = if name == "colspan" {
        MAX_COLUMNS / 10
    } else {
        usize::from(u16::MAX)
    };
    cell.attr(name)
        .and_then(|value| value.trim().parse().ok())
        .unwrap_or(1)
        .clamp(1, most)
}

fn needs_lines(node: &NodeRef<'_>) -> bool {
    node.qual_name_ref().is_some_and(|name| match &*name.local {
        "table" | "h1" | "h2" | "h3" => true,
        "pre" => node.text().trim().contains('\n'),
        _ => false,
    })
}
