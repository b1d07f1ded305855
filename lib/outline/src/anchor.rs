//! Anchors as GitHub makes them.

use std::collections::HashMap;

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// Hands out one document's anchors, each only once.
#[derive(Default)]
pub(crate) struct Anchors {
    /// Every anchor given, with the last suffix that a repeat of it got.
    taken: HashMap<String, u32>,
}

impl Anchors {
    /// Claims `wanted`, or else the first free one of `wanted-1`, `wanted-2` and so on.
    pub(crate) fn claim(&mut self, wanted: String) -> String {
        let mut anchor = wanted.clone();
        if let Some(mut suffix) = self.taken.get(&wanted).copied() {
            while self.taken.contains_key(&anchor) {
                suffix += 1;
                anchor = format!("{wanted}-{suffix}");
            }
            self.taken.insert(wanted, suffix);
        }
        self.taken.insert(anchor.clone(), 0);
        anchor
    }
}

pub(crate) fn slug(text: &str) -> String {
    text.to_lowercase().chars().filter(|&c| is_kept(c)).map(|c| if c == ' ' { '-' } else { c }).collect()
}

fn is_kept(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || matches!(c, ' ' | '-' | '_');
    }
    c.is_alphabetic()
        || c.general_category_group() == GeneralCategoryGroup::Mark
        || matches!(c.general_category(), GeneralCategory::DecimalNumber | GeneralCategory::ConnectorPunctuation)
}

/// Splits a trailing `{#id}` from the text before it.
pub(crate) fn split_id(text: &str) -> Option<(&str, &str)> {
    let (before, id) = text.strip_suffix('}')?.rsplit_once("{#")?;
    let is_id = !id.is_empty() && !id.contains(|c: char| c.is_whitespace() || c == '}') && !before.ends_with('\\');
    is_id.then(|| (before.trim_end(), id))
}
