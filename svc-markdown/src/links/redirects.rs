//! The anchors that an edit has changed.

use std::collections::{HashMap, HashSet};

use devkit_workspace::VisiblePath;

use super::sieve::Sieve;
use super::site::Site;
use super::url::Url;
use crate::library::Opened;

/// An anchor's file and name now. Nothing for one that no link can reach.
type Destination = Option<(VisiblePath, String)>;

#[derive(Default)]
pub(crate) struct Redirects(Vec<Changes>);

/// Those of one document, by their old names.
struct Changes {
    file: VisiblePath,
    changed: HashMap<String, Destination>,
    in_lower_case: HashSet<String>,
    kept: HashSet<String>,
}

impl Redirects {
    /// Follows the anchors of a document, given the document and the line that each of its lines has become.
    pub(crate) fn trace<'a>(&mut self, old: &Opened, place_of: impl Fn(usize) -> (&'a Opened, usize)) {
        let (mut changed, mut kept) = (HashMap::new(), HashSet::new());
        for anchor in old.links().anchors().filter(|anchor| !anchor.name.is_empty()) {
            let (new, line) = place_of(anchor.line);
            let itself = new.links().anchor(&anchor.name).filter(|it| !anchor.is_heading && it.line == line);
            let heading_line = new.outline().heading_named_at(line).map_or(line, |heading| heading.lines().start);
            let now = itself.or_else(|| new.links().heading_anchor(heading_line)).filter(|it| !it.name.is_empty());
            if new.path() == old.path() && now.is_some_and(|it| it.name == anchor.name) {
                kept.insert(anchor.name.clone());
            } else {
                changed.insert(anchor.name.clone(), now.map(|it| (new.path().clone(), it.name.clone())));
            }
        }
        if !changed.is_empty() {
            let in_lower_case = changed.keys().map(|name| name.to_lowercase()).collect();
            self.0.push(Changes { file: old.path().clone(), changed, in_lower_case, kept });
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, file: &VisiblePath, url: &Url<'_>) -> Option<&Destination> {
        self.of(file)?.changed.get(&*url.anchor()?)
    }

    /// Whether a URL would concern some file, wherever it leads.
    pub(super) fn name(&self, url: &Url<'_>) -> bool {
        self.0.iter().any(|it| self.concern(&it.file, url))
    }

    /// Whether a URL names a changed anchor of a file, if perhaps in another letter case.
    pub(super) fn concern(&self, file: &VisiblePath, url: &Url<'_>) -> bool {
        let is_changed =
            |(it, name): (&Changes, &str)| it.in_lower_case.contains(&name.to_lowercase()) && !it.kept.contains(name);
        self.of(file).zip(url.anchor().as_deref()).is_some_and(is_changed)
    }

    pub(super) fn sieve(&self, site: &Site<'_>) -> Sieve {
        let names = self.0.iter().flat_map(|it| it.changed.keys().map(String::as_str));
        Sieve::new(site, self.0.iter().map(|it| &it.file)).with_anchors(names)
    }

    fn of(&self, file: &VisiblePath) -> Option<&Changes> {
        self.0.iter().find(|it| it.file.as_path() == file.as_path())
    }
}
