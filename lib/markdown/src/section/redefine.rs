//! Link definitions and footnotes in new content whose labels the document has already.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use devkit_outline::{Definition, Label, Links};
use devkit_text::Splice;

use super::patch::{end_of_text, trim_blank};
use crate::document::Document;
use crate::error::Error;

/// Refuses `content`, in place of the `replaced` lines, if it gives a new meaning to a label that
/// the rest of the document uses, or one that an earlier definition would override.
pub(super) fn check(
    document: &Document,
    replaced: Range<usize>,
    content: &[&str],
) -> Result<(), Error> {
    let Some((given, _)) = parse(content) else {
        return Ok(());
    };
    let links = document.links();
    let lines = document.text.as_str().split('\n').collect::<Vec<_>>();
    let old = by_label(links.definitions().iter());
    let new = by_label(given.definitions().iter());
    // What a redefined footnote cited goes with it.
    let redefined = new.keys().filter_map(|label| old.get(label));
    let going: HashSet<_> = redefined
        .flat_map(|definition| definition.lines.clone())
        .collect();
    let staying = links.references().iter().filter(|reference| {
        !replaced.contains(&reference.line) && !going.contains(&reference.line)
    });
    let used: HashSet<_> = staying.map(|reference| &reference.label).collect();
    let clashes = new.iter().filter_map(|(label, new)| {
        let old = old
            .get(label)
            .filter(|old| !replaced.contains(&old.lines.start))?;
        let matters = used.contains(label) || old.lines.start < replaced.start;
        (matters && meaning(old, &lines) != meaning(new, content)).then_some(old)
    });
    clashes
        .min_by_key(|old| old.lines.start)
        .map_or(Ok(()), |old| {
            let label = format!(
                "[{}{}]",
                if old.label.is_footnote { "^" } else { "" },
                old.label.name.to_lowercase()
            );
            Err(Error::Redefined {
                label,
                line: old.lines.start + 1,
            })
        })
}

/// For the content of a document's last section. The definitions that end it belong to no section
/// once written, so each further upsert would add them again. This takes out those that the
/// document already ends with, and gives the splices that update them where they are.
pub(super) fn in_place<'a>(
    document: &Document,
    content: &[&'a str],
) -> (Vec<&'a str>, Vec<Splice>) {
    let Some((given, own)) = parse(content) else {
        return (content.to_vec(), Vec::new());
    };
    let text = &document.text;
    let closing = document.outline().closing_definitions();
    let mut known = by_label(outermost(document.links(), closing));
    let mut kept = Vec::new();
    let mut done = 0;
    let mut splices = Vec::new();
    for new in outermost(&given, own) {
        let Some(old) = known.remove(&new.label) else {
            continue;
        };
        let old = old.lines.start..end_of_text(text, old.lines.clone());
        let lines = trim_blank(&content[new.lines.start..new.lines.end.min(content.len())]);
        splices.push(text.replace_lines(old, lines));
        kept.extend(&content[done..new.lines.start]);
        done = new.lines.start + lines.len();
    }
    kept.extend(&content[done..]);
    splices.sort_by_key(|splice| splice.range.start);
    (trim_blank(&kept).to_vec(), splices)
}

/// The links of some content and the lines of the definitions that end it, unless it can have no
/// definition.
fn parse(content: &[&str]) -> Option<(Links, Range<usize>)> {
    content.iter().any(|line| line.contains("]:")).then(|| {
        let (links, outline) = crate::document::parse(&content.join("\n"), Links::parse);
        (links, outline.closing_definitions())
    })
}

/// The definition that counts for each label.
fn by_label<'a>(
    definitions: impl Iterator<Item = &'a Definition>,
) -> HashMap<&'a Label, &'a Definition> {
    let mut first = HashMap::new();
    for definition in definitions {
        first.entry(&definition.label).or_insert(definition);
    }
    first
}

/// The definitions within some lines, apart from those inside a footnote.
fn outermost(links: &Links, mut lines: Range<usize>) -> impl Iterator<Item = &Definition> {
    links.definitions().iter().filter(move |definition| {
        let is_next = lines.contains(&definition.lines.start);
        if is_next {
            lines.start = definition.lines.end;
        }
        is_next
    })
}

/// A link's target and title, or a footnote's words.
fn meaning<'a>(definition: &'a Definition, lines: &[&'a str]) -> Vec<&'a str> {
    if !definition.label.is_footnote {
        return vec![&definition.url, &definition.title];
    }
    let mut lines = lines
        .get(definition.lines.clone())
        .unwrap_or_default()
        .iter()
        .copied();
    let first = lines
        .next()
        .and_then(|line| line.split_once("]:"))
        .map(|(_, rest)| rest);
    first
        .into_iter()
        .chain(lines)
        .flat_map(str::split_whitespace)
        .collect()
}
