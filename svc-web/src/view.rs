//! The part of a page that a call asks for.

use devkit_outline::{AddressError, Extent, Heading, Outline};

use crate::error::Error;
use crate::html::Targets;

const MAX_REPLY_BYTES: usize = 200 << 10;
/// Room for the line with which a client marks a part as cut.
const MARKER_BYTES: usize = 64;
/// A node of the Markdown parser takes a few hundred bytes.
const MAX_SYNTAX_NODES: usize = 600_000;

/// Up to a reply's worth of a text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) content: String,
    pub(crate) next_offset: Option<usize>,
    pub(crate) total_bytes: usize,
}

/// The text of one section, or the compact outline of a section or of the whole page.
pub(crate) fn select(
    page: &str,
    targets: &Targets,
    section: Option<&str>,
    as_outline: bool,
) -> Result<String, Error> {
    if syntax_nodes(page) > MAX_SYNTAX_NODES {
        return Err(Error::TooIntricate);
    }
    let outline = Outline::parse(page);
    let lines = match section {
        Some(address) => {
            resolve(page, &outline, targets, address.trim())?.section(Extent::WithChildren)
        }
        None => 0..usize::MAX,
    };
    if as_outline {
        return Ok(outline
            .headings_in(lines)
            .iter()
            .map(outline.compact())
            .collect::<Vec<_>>()
            .join("\n"));
    }
    let mut text: String = page
        .split_inclusive('\n')
        .skip(lines.start)
        .take(lines.len())
        .collect();
    text.truncate(text.trim_end_matches('\n').len());
    Ok(text)
}

/// An address that names no heading may be the ID of an element, as the page's own links give it.
fn resolve<'a>(
    page: &str,
    outline: &'a Outline,
    targets: &Targets,
    address: &str,
) -> Result<&'a Heading, Error> {
    let refusal = match outline.resolve(address) {
        Err(refusal @ AddressError::NotFound { .. }) => refusal,
        other => return Ok(other?),
    };
    let fragment = address.strip_prefix('#').filter(|rest| !rest.contains(' '));
    let found = targets
        .heading(fragment.unwrap_or(address))
        .and_then(|index| {
            let lines = page
                .split('\n')
                .enumerate()
                .filter(|(_, line)| line.starts_with('#'));
            let heading_at = |at| {
                outline
                    .section_at(at)
                    .filter(|heading| heading.lines().start == at)
            };
            lines.filter_map(|(at, _)| heading_at(at)).nth(index)
        });
    found.ok_or_else(|| {
        if fragment.is_some() {
            Error::UnknownTarget(address.to_owned())
        } else {
            refusal.into()
        }
    })
}

/// Estimates from above how large the syntax tree would be. A table's short rows are filled up to
/// its width.
fn syntax_nodes(markdown: &str) -> usize {
    let mut columns = 0;
    let per_line = markdown.split('\n').map(|line| {
        let count =
            |marks: &[u8], text: &str| text.bytes().filter(|byte| marks.contains(byte)).count();
        let containers = &line[..line.len() - line.trim_start_matches(is_container_mark).len()];
        columns = if line.trim_ascii().is_empty() {
            0
        } else {
            count(b"|", line).max(columns)
        };
        3 + 2 * (count(b"*_~`[]!<&\\", line) + count(b">-+.)", containers) + columns)
    });
    per_line.fold(0, usize::saturating_add)
}

fn is_container_mark(character: char) -> bool {
    character.is_ascii_digit() || " \t\r>-+*.)".contains(character)
}

/// The text from `offset` on, cut at the end of a line unless that would waste half of the reply.
pub(crate) fn part(text: &str, offset: usize) -> Result<Part, Error> {
    if offset > text.len() {
        return Err(Error::Offset {
            offset,
            length: text.len(),
        });
    }
    let start = text.floor_char_boundary(offset);
    let rest = &text[start..];
    let (content, taken) = if rest.len() <= MAX_REPLY_BYTES {
        (rest, None)
    } else {
        let most = &rest[..rest.floor_char_boundary(MAX_REPLY_BYTES - MARKER_BYTES)];
        match most.rfind('\n').filter(|&end| end > most.len() / 2) {
            Some(end) => (&most[..end], Some(end + 1)),
            None => (most, Some(most.len())),
        }
    };
    Ok(Part {
        content: content.to_owned(),
        next_offset: taken.map(|taken| start + taken),
        total_bytes: text.len(),
    })
}
