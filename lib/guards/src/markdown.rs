//! Writes that damage a document's structure: its front matter, its outline or a table.

use std::collections::HashMap;
use std::ops::Range;

use devkit_markdown_core::front_matter::{Block, Values, is_misplaced};
use devkit_markdown_core::{Document, Error};
use devkit_outline::{FrontMatter, Heading};
use serde_json::Value;

use crate::slip::{Slip, quoted};
use crate::write::Comparison;

pub(crate) fn broken_front_matter(write: &Comparison<'_>) -> Option<Slip> {
    let old_text = write.old.text.as_str();
    let new_text = write.new.text.as_str();
    let place = FrontMatter::find(old_text)?;
    if new_text.starts_with(&old_text[..place.end()]) && old_text[..place.end()].ends_with('\n') {
        return None;
    }
    // Two rules with nothing between them are not meant as front matter.
    let old = Block::read(old_text)
        .ok()
        .flatten()
        .filter(|block| !block.values.is_empty())?;
    match Block::read(new_text) {
        Ok(Some(new)) => {
            list_turned_to_text(&old.values, &new.values).map(|key| Slip::JsonInPlaceOfList { key })
        }
        Ok(None) => {
            let is_left_behind =
                is_misplaced(new_text) || new_text.contains(&old_text[..place.content().end]);
            is_left_behind.then_some(Slip::BuriedFrontMatter)
        }
        Err(Error::BrokenFrontMatter { language, cause }) => {
            Some(Slip::BrokenFrontMatter { language, cause })
        }
        Err(_) => None,
    }
}

fn list_turned_to_text(old: &Values, new: &Values) -> Option<String> {
    old.iter()
        .find_map(|(key, old)| match (old, new.get(key)?) {
            (Value::Array(_), Value::String(text)) => serde_json::from_str::<Vec<Value>>(text)
                .ok()
                .map(|_| quoted(key)),
            (Value::Object(old), Value::Object(new)) => list_turned_to_text(old, new),
            _ => None,
        })
}

pub(crate) fn second_heading(write: &Comparison<'_>) -> Option<Slip> {
    let may_be_heading =
        |line: &str| line.trim_start().starts_with('#') || is_underline(line.trim());
    if write.old.text.as_str().is_empty() || !write.brings(|text| text.lines().any(may_be_heading))
    {
        return None;
    }
    let outline = write.new.outline();
    let written = written_ranges(write);
    let is_written = |heading: &&Heading| {
        let start = write.new.text.offset_of(heading.lines().start);
        let next = written.get(written.partition_point(|range| range.end <= start));
        next.is_some_and(|range| range.start < write.new.text.offset_of(heading.lines().start + 1))
    };
    let place = |heading: &Heading| (outline.parent(heading).map(Heading::line), name(heading));
    let (new, kept): (Vec<_>, Vec<_>) = outline.headings().iter().partition(is_written);
    let kept: HashMap<_, _> = kept
        .into_iter()
        .map(|heading| (place(heading), heading.line()))
        .collect();

    // A heading that had a namesake before may be written again.
    let before = names(write.old);
    let after = names(write.new);
    let mut added = new
        .into_iter()
        .filter(|heading| after.get(&name(heading)) > before.get(&name(heading)));
    added.find_map(|heading| {
        Some(Slip::SecondHeading {
            line: *kept.get(&place(heading))? as usize,
            heading: quoted(heading.text()),
        })
    })
}

fn is_underline(line: &str) -> bool {
    !line.is_empty() && line.bytes().all(|byte| byte == b'=' || byte == b'-')
}

/// Where each splice's text is afterwards.
fn written_ranges(write: &Comparison<'_>) -> Vec<Range<usize>> {
    let mut growth = 0;
    let mut ranges = Vec::new();
    for splice in write.splices {
        let start = splice.range.start.saturating_add_signed(growth);
        // A splice that adds lines after an unterminated one starts with that line's terminator.
        let newline = usize::from(splice.text.starts_with('\n'));
        ranges.push(start + newline..start + splice.text.len());
        growth += splice.text.len() as isize - splice.range.len() as isize;
    }
    ranges
}

fn name(heading: &Heading) -> (u8, String) {
    (heading.level(), heading.text().to_lowercase())
}

fn names(document: &Document) -> HashMap<(u8, String), usize> {
    let mut counts = HashMap::new();
    for heading in document.outline().headings() {
        *counts.entry(name(heading)).or_default() += 1;
    }
    counts
}

pub(crate) fn overlong_row(write: &Comparison<'_>) -> Option<Slip> {
    if write.old.text.as_str().is_empty() || !write.brings(|text| text.contains('|')) {
        return None;
    }
    let text = &write.new.text;
    let mut columns_by_header = HashMap::new();
    write.hunks().iter().find_map(|hunk| {
        // Rows that come with their header are the caller's own table, and ones that were too long
        // may stay so.
        let widest_before = write.removed(hunk).map(cells).max().unwrap_or(0);
        hunk.new.clone().find_map(|line| {
            let header = write.new.outline().table_at(line)?.start;
            let columns = *columns_by_header
                .entry(header)
                .or_insert_with(|| cells(text.line(header)));
            let cells = cells(text.line(line));
            let is_overlong = header < hunk.new.start && cells > columns.max(widest_before);
            is_overlong.then(|| Slip::OverlongRow {
                row: quoted(text.line(line)),
                cells,
                columns,
            })
        })
    })
}

/// How many cells a row has. GFM splits at a `|` even inside code.
fn cells(row: &str) -> usize {
    let row = row.trim().replace(r"\|", "x");
    let row = row.strip_prefix('|').unwrap_or(&row);
    row.strip_suffix('|').unwrap_or(row).split('|').count()
}
