//! Adding lines at the end of a section.

use std::ops::Range;

use devkit_outline::{Block, Extent, Outline};
use devkit_text::Text;

use super::patch::{Patch, end_of_text, trim_blank};
use super::redefine;
use crate::document::Document;
use crate::error::Error;
use crate::page::{Edit, Page};

/// What an append adds.
pub struct Appended {
    /// The section's heading text.
    pub heading: String,
    /// The lines of content, without blank ones put around it.
    pub line_count: usize,
}

/// Adds lines after a section's last line that is not blank. An item or a row joins the list or
/// table there.
pub fn append(
    page: &Page,
    address: &str,
    extent: Extent,
    content: &str,
) -> Result<(Appended, Edit), Error> {
    let content = Text::normalize(content);
    let lines: Vec<_> = content.split('\n').collect();
    let lines = trim_blank(&lines);
    let heading = page.outline().resolve(address)?;
    let section = heading.section(extent);
    redefine::check(page, section.end..section.end, lines)?;
    let edit = place(page, section, lines).verify(page, Vec::new())?;
    Ok((
        Appended {
            heading: heading.text().to_owned(),
            line_count: lines.len(),
        },
        edit,
    ))
}

fn place<'a>(document: &Document, section: Range<usize>, content: &[&'a str]) -> Patch<'a> {
    let end = end_of_text(&document.text, section);
    let joins = match document.outline().block_at(end - 1) {
        Some(Block::List) => opening_block(content) == Some(Block::List),
        // Rows with a header of their own are another table.
        Some(Block::Table) => {
            content.first().is_some_and(|row| row.contains('|')) && opening_block(content).is_none()
        }
        None => false,
    };
    if joins || content.is_empty() {
        Patch::new(end..end, content)
    } else {
        Patch::new(end..end, &[&[""], content].concat())
    }
}

/// Indentation is ignored, since an item may be meant for a nested list.
fn opening_block(content: &[&str]) -> Option<Block> {
    Outline::parse(content[..content.len().min(2)].join("\n").trim_start()).block_at(0)
}
