//! Whole lines in place of others, with the blank lines around them right, and no harm to the rest
//! of the document.

use std::ops::Range;

use devkit_text::{Splice, Text};

use crate::document::Document;
use crate::error::Error;
use crate::page::{Edit, Page};

pub(super) struct Patch<'a> {
    old: Range<usize>,
    new: Vec<&'a str>,
}

impl<'a> Patch<'a> {
    pub(super) fn new(old: Range<usize>, new: &[&'a str]) -> Self {
        Self {
            old,
            new: new.to_vec(),
        }
    }

    /// Replaces a section's `body`, within the blank lines around it.
    pub(super) fn body(text: &Text, body: Range<usize>, content: &[&'a str]) -> Self {
        let end = end_of_text(text, body.clone());
        let start = (body.start..end)
            .find(|&line| !is_blank(text.line(line)))
            .unwrap_or(end);
        match (start == end, content.is_empty()) {
            (true, false) => Self::set_off(text, body.end, content).0,
            // One of the two gaps goes with the text between them.
            (false, true) if end < body.end || end == text.line_count() => {
                Self::new(body.start..end, &[])
            }
            _ => Self::new(start..end, content),
        }
    }

    /// Inserts a block before line `next`, with a blank line on each side. Also gives the block's
    /// first line.
    pub(super) fn set_off(text: &Text, next: usize, block: &[&'a str]) -> (Self, usize) {
        let gap = end_of_text(text, 0..next)..next;
        let at = if gap.start == 0 {
            next
        } else {
            next.min(gap.start + 1)
        };
        let before: &[&str] = if gap.is_empty() && at > 0 { &[""] } else { &[] };
        let after: &[&str] = if at == next && next < text.line_count() {
            &[""]
        } else {
            &[]
        };
        (
            Self {
                old: at..at,
                new: [before, block, after].concat(),
            },
            at + before.len(),
        )
    }

    pub(super) fn splice(&self, text: &Text) -> Splice {
        text.replace_lines(self.old.clone(), &self.new)
    }

    pub(super) fn old_lines(&self) -> Range<usize> {
        self.old.clone()
    }

    /// Where the new lines are going to be.
    pub(super) fn new_lines(&self) -> Range<usize> {
        self.old.start..self.old.start + self.new.len()
    }

    /// Gives the edit, if its result still has everything outside the patch. Where the new text
    /// would only run into the next line, a blank line is put between them. `definitions` are
    /// splices of the closing definitions.
    pub(super) fn verify(mut self, page: &Page, definitions: Vec<Splice>) -> Result<Edit, Error> {
        let text = &page.text;
        let attempt = |patch: &Self| {
            let edit = page.edit(
                [patch.splice(text)]
                    .into_iter()
                    .chain(definitions.clone())
                    .collect(),
            )?;
            let growth = patch.new.len() as isize - patch.old.len() as isize;
            check_moved(page, &edit.revised, patch.old.clone(), growth).map(|()| edit)
        };
        match attempt(&self) {
            Err(error @ Error::BreaksStructure { .. }) if !is_blank(text.line(self.old.end)) => {
                self.new.push("");
                attempt(&self).or(Err(error))
            }
            outcome => outcome,
        }
    }
}

/// Fails unless the `revised` document has all the headings and closing definitions outside the
/// `changed` lines.
pub(crate) fn check_rest(
    document: &Document,
    revised: &Document,
    changed: Range<usize>,
) -> Result<(), Error> {
    check_moved(
        document,
        revised,
        changed,
        revised.text.line_count() as isize - document.text.line_count() as isize,
    )
}

/// What follows the `changed` lines has moved down by `growth`.
fn check_moved(
    document: &Document,
    revised: &Document,
    changed: Range<usize>,
    growth: isize,
) -> Result<(), Error> {
    let old = document.outline();
    let new = revised.outline();
    let moved = |line: usize| {
        if line < changed.start {
            line
        } else {
            line.saturating_add_signed(growth)
        }
    };
    for heading in old
        .headings()
        .iter()
        .filter(|heading| !changed.contains(&heading.lines().start))
    {
        let line = moved(heading.lines().start);
        let found = new.headings_in(line..line + 1).first();
        if found
            .is_none_or(|kept| (kept.level(), kept.source()) != (heading.level(), heading.source()))
        {
            let what = format!("the heading {:?}", heading.text());
            return Err(Error::BreaksStructure {
                what,
                line: heading.lines().start + 1,
            });
        }
    }
    match old.closing_definitions() {
        lines if !lines.is_empty() && !new.closing_definitions().contains(&moved(lines.start)) => {
            Err(Error::BreaksStructure {
                what: "the link definitions".to_owned(),
                line: lines.start + 1,
            })
        }
        _ => Ok(()),
    }
}

/// Where some lines end, without the blank ones.
pub(super) fn end_of_text(text: &Text, lines: Range<usize>) -> usize {
    lines
        .clone()
        .rfind(|&line| !is_blank(text.line(line)))
        .map_or(lines.start, |line| line + 1)
}

pub(super) fn trim_blank<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    let end = lines
        .iter()
        .rposition(|line| !is_blank(line))
        .map_or(0, |last| last + 1);
    &lines[lines.iter().position(|line| !is_blank(line)).unwrap_or(0)..end]
}

fn is_blank(line: &str) -> bool {
    line.trim_ascii().is_empty()
}
