//! Where appended lines go.

use std::ops::Range;

use devkit_markdown_core::Document;
use devkit_outline::{Block, Outline};

use super::patch::{Patch, end_of_text};

pub(super) fn plan<'a>(document: &Document, section: Range<usize>, content: &[&'a str]) -> Patch<'a> {
    let end = end_of_text(&document.text, section);
    let joins = match document.outline().block_at(end - 1) {
        Some(Block::List) => opening_block(content) == Some(Block::List),
        // Rows with a header of their own are another table.
        Some(Block::Table) => content.first().is_some_and(|row| row.contains('|')) && opening_block(content).is_none(),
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
