//! Changing top-level keys of YAML in place.

mod entry;
mod read;
mod render;

use devkit_workspace::Splice;
use serde_json::Value;

use self::entry::Entry;
pub(super) use self::read::parse;
use super::Values;
use super::block::Effective;
use crate::error::Error;

/// The splices for a `source` whose values are `old`, in no particular order.
pub(super) fn edit(source: &str, old: &Values, changes: &Effective<'_>) -> Result<Vec<Splice>, Error> {
    let entries = Entry::all(source, old.keys()).ok_or(Error::EntangledFrontMatter)?;
    let find = |key: &str| entries.get(key).ok_or(Error::EntangledFrontMatter);
    let mut splices = Vec::new();
    for &key in &changes.removed {
        splices.push(Splice::new(find(key)?.lines.clone(), ""));
    }
    for &(key, value) in &changes.updated {
        splices.extend(update(source, find(key)?, &old[key], value));
    }
    let indent = entries.values().next().map_or(0, |entry| entry.indent);
    let added: String = changes.added.iter().map(|(key, value)| render::entry(key, value, indent)).collect();
    // Some tools write `{}` for no keys.
    let start = if source.trim() == "{}" { 0 } else { source.len() };
    splices.extend((!added.is_empty()).then(|| Splice::new(start..source.len(), added)));
    Ok(splices)
}

/// Keeps the key, the comment on its line, and the value's style as far as the new value allows.
fn update(source: &str, entry: &Entry, old: &Value, new: &Value) -> [Splice; 2] {
    let (inline, below) = (&source[entry.inline.clone()], &source[entry.below.clone()]);
    if render::is_block(new) && !inline.starts_with(['[', '{']) {
        let own_indent = below.lines().find(|line| !entry::is_filler(line)).map(entry::indent_of);
        let is_alike = inline.is_empty() && old.is_array() == new.is_array();
        let indent = own_indent.filter(|_| is_alike).unwrap_or(entry.indent + 2);
        let lines = render::block(new, indent, if is_alike { below } else { "" });
        return [Splice::new(entry.colon_end..entry.inline.end, ""), Splice::new(entry.below.clone(), lines)];
    }
    let gap = if inline.is_empty() { " " } else { "" };
    let value = format!("{gap}{}", render::inline(new, inline));
    [Splice::new(entry.inline.clone(), value), Splice::new(entry.below.clone(), "")]
}
