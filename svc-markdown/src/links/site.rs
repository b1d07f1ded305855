//! Where a link leads: to a relative path, else to one from the root, else to a site route.

use std::collections::HashMap;

use devkit_workspace::{Kind, Scope, VisiblePath};

use super::url::Url;
use crate::collection::Visit;
use crate::error::Error;
use crate::library::Call;

const MAX_DOCUMENTS: usize = 200_000;

/// The documents of the whole workspace, as a site generator would see them.
pub(crate) struct Site<'a> {
    call: Call<'a>,
    documents: Vec<VisiblePath>,
    /// Each document's routes with its index, by their last name in lower case.
    routes: HashMap<String, Vec<(String, usize)>>,
    unlisted: Vec<String>,
}

pub(super) enum Lead {
    To(VisiblePath, Style),
    Several(Vec<VisiblePath>),
    Nowhere,
}

/// How a link names its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// From the folder that holds the document. A bare fragment is of this kind.
    Relative,
    Root,
    /// A route from the folder that holds the document.
    FolderRoute,
    /// A route from the document's own, as a browser would follow it.
    PageRoute,
    /// The end of a route. The site is served from `base`, which is empty or ends in `/`.
    Route {
        base: String,
        ignores_case: bool,
    },
}

impl<'a> Site<'a> {
    pub(crate) fn survey(call: Call<'a>) -> Result<Self, Error> {
        let mut walk = call.workspace.walk(Scope::below(call.workspace.resolve("/")?), false);
        let documents = walk.by_ref().filter(|path| path.kind() == Some(Kind::File) && call.is_document(path));
        let documents: Vec<_> = documents.take(MAX_DOCUMENTS + 1).collect();
        call.workspace.check_cancelled()?;
        if documents.len() > MAX_DOCUMENTS {
            return Err(Error::Argument("links are followed in 200,000 documents at most; hide some with --ignore"));
        }
        let mut routes: HashMap<_, Vec<_>> = HashMap::new();
        for (index, path) in documents.iter().enumerate() {
            let path = path.to_string();
            let (long, short) = (without_extension(&path), route_of(&path));
            for route in std::iter::once(long).chain((short != long).then_some(short)) {
                routes.entry(last_name(route).to_lowercase()).or_default().push((route.to_owned(), index));
            }
        }
        Ok(Self { call, documents, routes, unlisted: walk.unreadable().to_vec() })
    }

    pub(super) fn documents(&self) -> &[VisiblePath] {
        &self.documents
    }

    /// An account that starts with the folders that could not be listed.
    pub(super) fn visit(&self) -> Visit {
        let mut visit = Visit::default();
        self.unlisted.iter().for_each(|folder| visit.skip(folder, &format!("{folder} cannot be listed")));
        visit
    }

    /// Whether two targets, each in its own document, lead to one place.
    pub(crate) fn agree(&self, first: (&VisiblePath, &str), second: (&VisiblePath, &str)) -> bool {
        let (Some(a), Some(b)) = (Url::parse(first.1), Url::parse(second.1)) else { return first.1 == second.1 };
        match (self.follow(first.0, &a), self.follow(second.0, &b)) {
            (Lead::To(file, _), other) => other.is(&file) && (a.query, a.anchor()) == (b.query, b.anchor()),
            (_, other) => a == b && !matches!(other, Lead::To(..)),
        }
    }

    pub(super) fn follow(&self, from: &VisiblePath, url: &Url<'_>) -> Lead {
        let (path, holder) = (url.decoded_path(), from.to_string());
        if path.is_empty() {
            return Lead::To(from.clone(), Style::Relative);
        }
        let relative = |base: &str| if path.starts_with('/') { None } else { join(base, &path) };
        let rooted =
            if path.starts_with('.') && path.split('/').next().is_some_and(is_dots) { None } else { join("", &path) };

        let (mut folder, nearby) = (None, relative(folder_of(&holder)));
        for (place, style) in [(&nearby, Style::Relative), (&rooted, Style::Root)] {
            let Some(place) = place else { continue };
            match self.call.workspace.resolve(place) {
                Ok(found) if found.kind() == Some(Kind::Directory) => {
                    let whole = Style::Route { base: String::new(), ignores_case: false };
                    match self.exactly(place, if style == Style::Root { whole } else { Style::FolderRoute }) {
                        Some(page) => return page,
                        None if style == Style::Relative => return Lead::To(found, style),
                        None => folder = Some(Lead::To(found, style)),
                    }
                }
                Ok(found) if found.kind().is_some() => return Lead::To(found, style),
                _ => {}
            }
        }
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).skip_while(|name| is_dots(name)).collect();
        let route = (nearby.and_then(|place| self.exactly(&place, Style::FolderRoute)))
            .or_else(|| self.exactly(&relative(route_of(&holder))?, Style::PageRoute))
            .or_else(|| self.ending_in(&names.join("/"), false))
            .or_else(|| self.ending_in(&names.join("/"), true));
        route.or(folder).unwrap_or(Lead::Nowhere)
    }

    fn exactly(&self, route: &str, style: Style) -> Option<Lead> {
        self.lead(self.named_like(route).filter(|(it, _)| it == route).map(|&(_, index)| (index, style.clone())))
    }

    fn ending_in(&self, end: &str, ignores_case: bool) -> Option<Lead> {
        let (depth, lower) = (end.split('/').count(), end.to_lowercase());
        self.lead(self.named_like(end).filter(|_| !end.is_empty()).filter_map(|(route, index)| {
            let (base, rest) = route.split_at(route.rmatch_indices('/').nth(depth - 1).map_or(0, |(at, _)| at + 1));
            let matches = if ignores_case { rest.to_lowercase() == lower } else { rest == end };
            matches.then(|| (*index, Style::Route { base: base.to_owned(), ignores_case }))
        }))
    }

    fn named_like(&self, route: &str) -> impl Iterator<Item = &(String, usize)> + use<'_> {
        self.routes.get(&last_name(route).to_lowercase()).into_iter().flatten()
    }

    fn lead(&self, matches: impl Iterator<Item = (usize, Style)>) -> Option<Lead> {
        let mut matches: Vec<_> = matches.collect();
        matches.dedup_by_key(|(index, _)| *index);
        if matches.len() > 1 {
            return Some(Lead::Several(matches.into_iter().map(|(index, _)| self.documents[index].clone()).collect()));
        }
        matches.pop().map(|(index, style)| Lead::To(self.documents[index].clone(), style))
    }
}

impl Lead {
    pub(super) fn is(&self, file: &VisiblePath) -> bool {
        matches!(self, Self::To(found, _) if found.as_path() == file.as_path())
    }
}

/// A document's path without its extension, or its folder if it is an index.
pub(super) fn route_of(path: &str) -> &str {
    let route = without_extension(path);
    if matches!(last_name(route), "index" | "_index") { folder_of(route) } else { route }
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(rest, _)| rest)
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
