//! Definitions that end the content of a document's last section. Once written they belong to no section, so each
//! further upsert would add them again.

use std::collections::HashMap;

use devkit_outline::Outline;
use devkit_workspace::Splice;

use super::patch::trim_blank;
use crate::document::{self, Document};

/// Takes the one-line definitions that the document already ends with out of `content`, and gives the splices that
/// update them where they are.
pub(super) fn in_place<'a>(document: &Document, content: &[&'a str]) -> (Vec<&'a str>, Vec<Splice>) {
    let (text, closing) = (&document.text, document.outline().closing_definitions());
    if closing.is_empty() || content.last().is_none_or(|last| label(last, None).is_none()) {
        return (content.to_vec(), Vec::new());
    }
    let own = document::parse(&content.join("\n"), Outline::parse).closing_definitions();
    let known = closing.rev().filter_map(|line| Some((label(text.line(line), Some(text.line(line + 1)))?, line)));
    let (mut known, mut kept, mut splices) = (known.collect::<HashMap<_, _>>(), Vec::new(), Vec::new());
    for (index, &line) in content.iter().enumerate() {
        let label = label(line, content.get(index + 1).copied()).filter(|_| own.contains(&index));
        match label.and_then(|label| known.remove(&label)) {
            Some(old) => splices.push(text.replace_lines(old..old + 1, &[line])),
            None => kept.push(line),
        }
    }
    splices.sort_by_key(|splice| splice.range.start);
    (trim_blank(&kept).to_vec(), splices)
}

/// What a line defines, unless the `next` one goes on with it.
fn label(line: &str, next: Option<&str>) -> Option<String> {
    let ends = next.is_none_or(|next| next.is_empty() || next.starts_with('['));
    Some(line.strip_prefix('[')?.split_once("]:").filter(|_| ends)?.0.to_lowercase())
}
