use devkit_outline::Extent;

use super::patch::Patch;
use crate::error::Error;
use crate::page::{Edit, Page};

/// What a deletion takes.
pub struct Deleted {
    /// The section's heading text.
    pub heading: String,
    /// Its length.
    pub line_count: usize,
    /// The texts of the subheadings that go with it.
    pub children: Vec<String>,
}

/// Removes a section.
pub fn delete(page: &Page, address: &str, extent: Extent) -> Result<(Deleted, Edit), Error> {
    let heading = page.outline().resolve(address)?;
    let edit = Patch::new(heading.section(extent), &[]).verify(page, Vec::new())?;
    let children = page.outline().headings_in(heading.body(extent));
    let deleted = Deleted {
        heading: heading.text().to_owned(),
        line_count: heading.section(extent).len(),
        children: children
            .iter()
            .map(|child| child.text().to_owned())
            .collect(),
    };
    Ok((deleted, edit))
}
