//! A link's new path, in the style of its old one.

use std::mem::discriminant;

use super::site::{Resolution, Site, Style, folder_of, is_front_page, route_of};
use super::url::Url;

impl Site<'_> {
    /// The path by which a link in `from` reaches `to`. Each spelling is followed before it is
    /// chosen.
    pub(super) fn spell(
        &self,
        old: &Url<'_>,
        style: &Style,
        from: &str,
        to: &str,
    ) -> Option<String> {
        let follow = |path: &str| self.follow(from, &Url { path, ..*old });
        let found = follow(old.path);
        if found.is(to)
            && matches!(&found, Resolution::Found(_, way) if discriminant(way) == discriminant(style))
        {
            return Some(old.path.to_owned());
        }
        if matches!(style, Style::Relative | Style::Readme { is_rooted: false })
            && from == to
            && old.anchor().is_some()
        {
            return Some(String::new());
        }

        let start = if old.path.starts_with('/') { "/" } else { "" };
        let end = if old.path.ends_with('/') { "/" } else { "" };
        let relative = |folder: &str, place: &str| match relative(folder, place) {
            path if old.path.starts_with("./") && !path.starts_with('.') => {
                format!("./{path}{end}")
            }
            path => path + end,
        };
        let rooted = |place: &str| {
            if place.is_empty() {
                start.to_owned()
            } else {
                format!("{start}{place}{end}")
            }
        };
        let (spellings, ignores_case) = match *style {
            Style::Relative => (vec![relative(folder_of(from), to)], false),
            Style::Root => (vec![rooted(to)], false),
            Style::Readme { is_rooted } => {
                let spell = |place| {
                    if is_rooted {
                        rooted(place)
                    } else {
                        relative(folder_of(from), place)
                    }
                };
                let folder = is_front_page(to).then(|| spell(folder_of(to)));
                (
                    folder
                        .into_iter()
                        .chain([spell(to).trim_end_matches('/').to_owned()])
                        .collect(),
                    false,
                )
            }
            Style::FolderRoute { ignores_case } => {
                (vec![relative(folder_of(from), route_of(to))], ignores_case)
            }
            Style::PageRoute { ignores_case } => {
                (vec![relative(route_of(from), route_of(to))], ignores_case)
            }
            Style::Route {
                ref base,
                ignores_case,
            } => (
                endings(base, route_of(to))
                    .map(|route| rooted(&route))
                    .collect(),
                ignores_case,
            ),
        };
        let is_lower = ignores_case && old.decoded_path().to_lowercase() == old.decoded_path();
        let spellings = spellings.into_iter().flat_map(|spelling| {
            is_lower
                .then(|| spelling.to_lowercase())
                .into_iter()
                .chain([spelling])
        });
        let spellings = spellings
            .chain([format!("/{to}")])
            .map(|path| old.encode_like(&path));
        spellings
            .into_iter()
            .find(|path| !path.is_empty() && follow(path).is(to))
    }
}

fn relative(folder: &str, place: &str) -> String {
    let [from, to] = [folder, place].map(|path| {
        path.split('/')
            .filter(|name| !name.is_empty())
            .collect::<Vec<_>>()
    });
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let names: Vec<_> = from[shared..]
        .iter()
        .map(|_| "..")
        .chain(to[shared..].iter().copied())
        .collect();
    if names.is_empty() {
        ".".to_owned()
    } else {
        names.join("/")
    }
}

/// A route without the folders that it shares with `base`, then with more and more of them.
fn endings(base: &str, route: &str) -> impl Iterator<Item = String> {
    let names: Vec<_> = route.split('/').collect();
    let shared = base
        .split('/')
        .zip(&names)
        .take_while(|(a, b)| a == *b)
        .count();
    (0..=shared)
        .rev()
        .map(move |dropped| names[dropped..].join("/"))
}
