//! A test of a document's text that spares parsing most documents.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::site::{Site, is_front_page, stem_of};

/// Letters and digits need no escape, but may have one.
const ESCAPED_LETTER: &str = "%(?:3[0-9]|[46][1-9a-f]|[57][0-9a])|&#";

/// Passes every text with a link from another document to some files, however it is spelt, and few
/// other texts.
pub struct Prefilter {
    names: Option<Regex>,
    anchors: Option<HashSet<String>>,
}

impl Prefilter {
    pub(super) fn new<'a>(site: &'a Site<'_>, files: impl IntoIterator<Item = &'a str>) -> Self {
        let paths: Vec<_> = files
            .into_iter()
            .chain(site.symlinks().iter().map(String::as_str))
            .collect();
        // A link reaches a front page without its name.
        let words: Option<Vec<_>> = paths
            .iter()
            .map(|path| (!is_front_page(path)).then(|| longest_word(path)))
            .collect();
        let names = words.and_then(|words| {
            Regex::new(&format!("(?i){}|{ESCAPED_LETTER}", words.join("|"))).ok()
        });
        Self {
            names,
            anchors: None,
        }
    }

    /// Narrows it to links to some anchors, in any letter case.
    pub(super) fn with_anchors<'a>(self, anchors: impl Iterator<Item = &'a str>) -> Self {
        Self {
            anchors: Some(anchors.map(key).collect()),
            ..self
        }
    }

    /// Whether a text may have such a link.
    pub fn passes(&self, text: &str) -> bool {
        let has_anchor = |anchors: &HashSet<String>| {
            let mut fragments = text
                .split('#')
                .skip(1)
                .filter_map(|rest| rest.split(ends_name).next());
            fragments.any(|fragment| {
                let has_entity = fragment.contains('&')
                    || fragment.starts_with("35;")
                    || fragment.starts_with("x23;");
                has_entity
                    || anchors.contains(&key(&percent_decode_str(fragment).decode_utf8_lossy()))
            })
        };
        self.names.as_ref().is_none_or(|names| names.is_match(text))
            && self.anchors.as_ref().is_none_or(has_anchor)
    }
}

fn longest_word(path: &str) -> &str {
    // What follows a backslash stands for a byte that cannot be printed.
    let printed = stem_of(path).split('\\').next().unwrap_or_default();
    printed
        .split(|c: char| !c.is_ascii_alphanumeric())
        .max_by_key(|word| word.len())
        .unwrap_or_default()
}

/// The start of an anchor, up to where a link's source could differ from it or end.
fn key(anchor: &str) -> String {
    anchor
        .split(|c| ends_name(c) || c == '%')
        .next()
        .unwrap_or_default()
        .replace('\\', "")
        .to_lowercase()
}

fn ends_name(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '#' | ')' | '<' | '>' | '"' | '\'' | '|')
}
