//! The anchors that an edit has changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::prefilter::Prefilter;
use super::site::Site;
use super::url::Url;
use crate::page::Page;

/// An anchor's file and name now. Nothing for one that no link can reach.
type Destination = Option<(Arc<str>, String)>;

/// Where each anchor that an edit has changed is now.
#[derive(Default)]
pub struct Redirects(Vec<Changes>);

/// Those of one document, by their old names.
struct Changes {
    file: Arc<str>,
    changed: HashMap<String, Destination>,
    in_lower_case: HashSet<String>,
    kept: HashSet<String>,
}

impl Redirects {
    /// Follows the anchors of a document, given the document and the line that each of its lines
    /// has become.
    pub(crate) fn trace<'a>(&mut self, old: &Page, place_of: impl Fn(usize) -> (&'a Page, usize)) {
        let mut changed = HashMap::new();
        let mut kept = HashSet::new();
        for anchor in old
            .links()
            .anchors()
            .filter(|anchor| !anchor.name.is_empty())
        {
            let (new, line) = place_of(anchor.line);
            let itself = new
                .links()
                .anchor(&anchor.name)
                .filter(|same| !anchor.is_heading && same.line == line);
            let heading_line = new
                .outline()
                .heading_named_at(line)
                .map_or(line, |heading| heading.lines().start);
            let now = itself
                .or_else(|| new.links().heading_anchor(heading_line))
                .filter(|now| !now.name.is_empty());
            if new.path == old.path && now.is_some_and(|now| now.name == anchor.name) {
                kept.insert(anchor.name.clone());
            } else {
                changed.insert(
                    anchor.name.clone(),
                    now.map(|now| (new.path.clone(), now.name.clone())),
                );
            }
        }
        if !changed.is_empty() {
            let in_lower_case = changed.keys().map(|name| name.to_lowercase()).collect();
            self.0.push(Changes {
                file: old.path.clone(),
                changed,
                in_lower_case,
                kept,
            });
        }
    }

    /// Whether no link from another document can be affected.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, file: &str, url: &Url<'_>) -> Option<&Destination> {
        self.of(file)?.changed.get(&*url.anchor()?)
    }

    /// Whether a URL would concern some file, wherever it leads.
    pub(super) fn name(&self, url: &Url<'_>) -> bool {
        self.0
            .iter()
            .any(|changes| self.concern(&changes.file, url))
    }

    /// Whether a URL names a changed anchor of a file, if perhaps in another letter case.
    pub(super) fn concern(&self, file: &str, url: &Url<'_>) -> bool {
        let is_changed = |(changes, name): (&Changes, &str)| {
            changes.in_lower_case.contains(&name.to_lowercase()) && !changes.kept.contains(name)
        };
        self.of(file)
            .zip(url.anchor().as_deref())
            .is_some_and(is_changed)
    }

    /// Passes every other document that may link to a changed anchor.
    pub fn prefilter(&self, site: &Site<'_>) -> Prefilter {
        let names = self
            .0
            .iter()
            .flat_map(|changes| changes.changed.keys().map(String::as_str));
        Prefilter::new(site, self.0.iter().map(|changes| &*changes.file)).with_anchors(names)
    }

    fn of(&self, file: &str) -> Option<&Changes> {
        self.0.iter().find(|changes| *changes.file == *file)
    }
}
