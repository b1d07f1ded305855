//! Where a link leads: to a relative path, else to one from the root, else to a site route.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::files::{Entry, Files, Kind};
use super::routes::{Route, Routes};
use super::url::Url;

const INDEX_NAMES: [&str; 2] = ["index", "_index"];
const PAGE_EXTENSIONS: [&str; 5] = [".md", ".mdx", ".markdown", ".html", ".htm"];
/// With this many routes to look through, the answer is remembered for the next link.
const MANY_ROUTES: usize = 16;

/// The documents of the whole workspace, as a site generator would see them.
pub struct Site<'a> {
    pub(super) files: Box<dyn Files + 'a>,
    documents: Vec<String>,
    routes: Routes,
    /// The index that is nearest to the root.
    home: OnceLock<Option<Resolution>>,
    /// What the ends of routes that many documents share have led to, by the end and by whether
    /// case was ignored.
    common_ends: Mutex<HashMap<(String, bool), Option<Resolution>>>,
    symlinks: Vec<String>,
}

/// Where a link leads.
#[derive(Clone)]
pub(super) enum Resolution {
    Found(Entry, Style),
    Ambiguous(Arc<[Entry]>),
    Missing,
}

/// How a link names its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// From the folder that holds the document. A bare fragment is of this kind.
    Relative,
    Root,
    /// The folder of a README.
    Readme {
        is_rooted: bool,
    },
    /// A route from the folder that holds the document.
    FolderRoute {
        ignores_case: bool,
    },
    /// A route from the document's own, as a browser would follow it.
    PageRoute {
        ignores_case: bool,
    },
    /// The end of a route. The site is served from `base`, which is empty or ends in `/`.
    Route {
        base: String,
        ignores_case: bool,
    },
}

impl<'a> Site<'a> {
    /// `symlinks` are the paths of those that lead to a document.
    pub fn new(files: impl Files + 'a, documents: Vec<String>, symlinks: Vec<String>) -> Self {
        let routes = Routes::new(documents.iter().enumerate().flat_map(|(index, path)| {
            let long = without_extension(path);
            let short = route_of(path);
            std::iter::once(long)
                .chain((short != long).then_some(short))
                .map(move |route| (route, index))
        }));
        Self {
            files: Box::new(files),
            documents,
            routes,
            home: OnceLock::new(),
            common_ends: Mutex::default(),
            symlinks,
        }
    }

    /// The other names of documents.
    pub(super) fn symlinks(&self) -> &[String] {
        &self.symlinks
    }

    /// Whether two targets, each in its own document, lead to one place.
    pub(crate) fn agree(&self, first: (&str, &str), second: (&str, &str)) -> bool {
        let (Some(a), Some(b)) = (Url::parse(first.1), Url::parse(second.1)) else {
            return first.1 == second.1;
        };
        match (self.follow(first.0, &a), self.follow(second.0, &b)) {
            (Resolution::Found(file, _), other) => {
                other.is(&file.path) && (a.query, a.anchor()) == (b.query, b.anchor())
            }
            (_, other) => a == b && !matches!(other, Resolution::Found(..)),
        }
    }

    pub(super) fn follow(&self, from: &str, url: &Url<'_>) -> Resolution {
        self.reach(from, &url.decoded_path())
    }

    /// The documents that a link leads to, or else those that it seems to mean: with another
    /// extension or letter case, from `@site/`, or with the wrong number of `../`.
    pub(super) fn guess(&self, from: &str, url: &Url<'_>) -> Arc<[Entry]> {
        let written = url.decoded_path();
        let path = written
            .strip_prefix("@site")
            .filter(|rest| rest.starts_with('/'))
            .unwrap_or(&written);
        let has_page_extension = |bare: &&str| {
            PAGE_EXTENSIONS
                .iter()
                .any(|extension| path[bare.len()..].eq_ignore_ascii_case(extension))
        };
        let bare = Some(without_extension(path))
            .filter(has_page_extension)
            .unwrap_or(path);
        let folder = if last_name(bare) == "index" {
            &bare[..bare.len() - "index".len()]
        } else {
            bare
        };
        let readme = [folder, if folder.is_empty() { "" } else { "/" }, "README"].concat();
        let without_dots = |path: &str| {
            path.split('/')
                .skip_while(|name| is_dots(name))
                .collect::<Vec<_>>()
                .join("/")
        };
        let documents = |path: &str| match self.reach(from, path) {
            Resolution::Found(file, _) if file.kind == Kind::Document => Some([file].into()),
            Resolution::Ambiguous(files) => Some(files),
            _ => None,
        };
        let loosely = |path: &str| {
            Some(without_dots(path))
                .filter(|plain| !plain.is_empty())
                .and_then(|plain| documents(&plain))
        };
        let found = [&*written, bare, &readme].into_iter().find_map(documents);
        found
            .or_else(|| [bare, &readme].into_iter().find_map(loosely))
            .unwrap_or_default()
    }

    fn reach(&self, from: &str, path: &str) -> Resolution {
        if path.is_empty() {
            return Resolution::Found(Entry::document(from), Style::Relative);
        }
        let relative = |base: &str| {
            if path.starts_with('/') {
                None
            } else {
                join(base, path)
            }
        };
        let rooted = if path.split('/').next().is_some_and(is_dots) {
            None
        } else {
            join("", path)
        };

        let mut folder = None;
        let nearby = relative(folder_of(from));
        for (place, style) in [(&nearby, Style::Relative), (&rooted, Style::Root)] {
            let Some(place) = place else { continue };
            match self.files.look_up(place) {
                Some(found) if found.kind == Kind::Folder => {
                    match self.front_page(from, &found.path, style == Style::Root) {
                        Some(page) => return page,
                        None if style == Style::Relative => return Resolution::Found(found, style),
                        None => folder = Some(Resolution::Found(found, style)),
                    }
                }
                Some(found) => return Resolution::Found(found, style),
                None => {}
            }
        }
        let from_page = relative(route_of(from));
        let route = [false, true].into_iter().find_map(|ignores_case| {
            let exactly =
                |route: &Option<String>, style| self.exactly(route.as_ref()?, ignores_case, style);
            exactly(&nearby, Style::FolderRoute { ignores_case })
                .or_else(|| exactly(&from_page, Style::PageRoute { ignores_case }))
                .or_else(|| self.ending_in(rooted.as_ref()?, ignores_case))
        });
        route.or(folder).unwrap_or(Resolution::Missing)
    }

    /// The document that a link to a folder shows: its index, else its README, else its namesake. A
    /// site may be served from a folder, so `/` can also be the outermost index above the link, or
    /// the one that is nearest to the root.
    fn front_page(&self, holder: &str, folder: &str, is_rooted: bool) -> Option<Resolution> {
        let style = match is_rooted {
            true => Style::Route {
                base: String::new(),
                ignores_case: false,
            },
            false => Style::FolderRoute {
                ignores_case: false,
            },
        };
        let namesake = match self.exactly(folder, false, style) {
            Some(Resolution::Found(file, style)) if folder_of(&file.path) != folder => {
                Some(Resolution::Found(file, style))
            }
            None => None,
            index => return index,
        };
        let readme = || {
            let routes = self.routes.like(&join(folder, "readme")?);
            let route = routes
                .iter()
                .find(|route| folder_of(&route.path) == folder)?;
            Some(Resolution::Found(
                Entry::document(&self.documents[route.document]),
                Style::Readme { is_rooted },
            ))
        };
        if !(is_rooted && folder.is_empty()) {
            return readme().or(namesake);
        }
        let indexes_in = |folder: &str| {
            let routes = INDEX_NAMES.map(|name| self.routes.like(&format!("{folder}/{name}")));
            routes
                .into_iter()
                .flatten()
                .filter(|route| folder_of(&route.path) == folder)
                .collect::<Vec<_>>()
        };
        let above = holder
            .match_indices('/')
            .flat_map(|(end, _)| indexes_in(&holder[..end]));
        let anywhere = || {
            self.outermost(
                INDEX_NAMES
                    .iter()
                    .flat_map(|name| self.routes.ending_in(name))
                    .collect(),
            )
        };
        self.outermost(above.collect())
            .or_else(readme)
            .or_else(|| self.home.get_or_init(anywhere).clone())
    }

    /// The one of some indexes that is nearest to the root.
    fn outermost(&self, indexes: Vec<&Route>) -> Option<Resolution> {
        let depth = |route: &Route| folder_of(&route.path).matches('/').count();
        let least = indexes.iter().map(|route| depth(route)).min()?;
        let mut nearest = indexes.into_iter().filter(|route| depth(route) == least);
        let (Some(route), None) = (nearest.next(), nearest.next()) else {
            return None;
        };
        let style = Style::Route {
            base: format!("{}/", folder_of(&route.path)),
            ignores_case: false,
        };
        Some(Resolution::Found(
            Entry::document(&self.documents[route.document]),
            style,
        ))
    }

    fn exactly(&self, path: &str, ignores_case: bool, style: Style) -> Option<Resolution> {
        let routes = self
            .routes
            .like(path)
            .iter()
            .filter(|route| ignores_case || route.path == path);
        self.resolution(routes.map(|route| (route.document, style.clone())))
    }

    fn ending_in(&self, end: &str, ignores_case: bool) -> Option<Resolution> {
        let routes = if end.is_empty() {
            &[]
        } else {
            self.routes.ending_in(end)
        };
        let depth = end.split('/').count();
        let resolve = || {
            self.resolution(routes.iter().filter_map(|route| {
                let start = route
                    .path
                    .rmatch_indices('/')
                    .nth(depth - 1)
                    .map_or(0, |(at, _)| at + 1);
                let (base, rest) = route.path.split_at(start);
                let style = || Style::Route {
                    base: base.to_owned(),
                    ignores_case,
                };
                (ignores_case || rest == end).then(|| (route.document, style()))
            }))
        };
        if routes.len() < MANY_ROUTES {
            return resolve();
        }
        let mut known = self
            .common_ends
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        known
            .entry((end.to_owned(), ignores_case))
            .or_insert_with(resolve)
            .clone()
    }

    fn resolution(&self, matches: impl Iterator<Item = (usize, Style)>) -> Option<Resolution> {
        let mut matches: Vec<_> = matches.collect();
        matches.sort_by_key(|(index, _)| *index);
        matches.dedup_by_key(|(index, _)| *index);
        let document = |index: usize| Entry::document(&self.documents[index]);
        if matches.len() > 1 {
            return Some(Resolution::Ambiguous(
                matches
                    .into_iter()
                    .map(|(index, _)| document(index))
                    .collect(),
            ));
        }
        matches
            .pop()
            .map(|(index, style)| Resolution::Found(document(index), style))
    }
}

impl Resolution {
    pub(super) fn is(&self, file: &str) -> bool {
        matches!(self, Self::Found(found, _) if found.path == file)
    }
}

/// A document's path without its extension, or its folder if it is an index.
pub(super) fn route_of(path: &str) -> &str {
    let route = without_extension(path);
    if INDEX_NAMES.contains(&last_name(route)) {
        folder_of(route)
    } else {
        route
    }
}

/// Whether a link to its folder may lead to a document.
pub(super) fn is_front_page(path: &str) -> bool {
    INDEX_NAMES
        .iter()
        .chain(&["readme"])
        .any(|name| stem_of(path).eq_ignore_ascii_case(name))
}

pub(super) fn stem_of(path: &str) -> &str {
    last_name(without_extension(path))
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(path, |(rest, _)| rest)
}

fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn is_dots(name: &str) -> bool {
    matches!(name, "." | "..")
}

/// Follows a path by its names alone, as a browser does. Gives nothing if it leaves the root.
fn join(folder: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
