//! A link's new path, in the style of its old one.

use std::mem::discriminant;

use devkit_workspace::VisiblePath;

use super::site::{Lead, Site, Style, folder_of, route_of};
use super::url::Url;

impl Site<'_> {
    /// The path by which a link in `from` reaches `to`. Each spelling is followed before it is chosen.
    pub(super) fn spell(&self, old: &Url<'_>, style: &Style, from: &VisiblePath, to: &VisiblePath) -> Option<String> {
        let follow = |path: &str| self.follow(from, &Url { path, ..*old });
        let lead = follow(old.path);
        if lead.is(to) && matches!(&lead, Lead::To(_, found) if discriminant(found) == discriminant(style)) {
            return Some(old.path.to_owned());
        }
        let [holder, file] = [from, to].map(|path| path.to_string().trim_start_matches('/').to_owned());
        if *style == Style::Relative && holder == file && old.anchor().is_some() {
            return Some(String::new());
        }

        let start = if old.path.starts_with('/') { "/" } else { "" };
        let end = if old.path.ends_with('/') { "/" } else { "" };
        let relative = |folder: &str, place: &str| match relative(folder, place) {
            path if old.path.starts_with("./") && !path.starts_with('.') => format!("./{path}{end}"),
            path => path + end,
        };
        let spellings = match style {
            Style::Relative => vec![relative(folder_of(&holder), &file)],
            Style::Root => vec![format!("{start}{file}{end}")],
            Style::FolderRoute => vec![relative(folder_of(&holder), route_of(&file))],
            Style::PageRoute => vec![relative(route_of(&holder), route_of(&file))],
            Style::Route { base, ignores_case } => {
                let is_lower = *ignores_case && old.decoded_path().to_lowercase() == old.decoded_path();
                let routes = endings(base, route_of(&file)).map(|route| format!("{start}{route}{end}"));
                routes.flat_map(|route| is_lower.then(|| route.to_lowercase()).into_iter().chain([route])).collect()
            }
        };
        let spellings = spellings.into_iter().chain([format!("/{file}")]).map(|path| old.encode_like(&path));
        spellings.into_iter().find(|path| !path.is_empty() && follow(path).is(to))
    }
}

fn relative(folder: &str, place: &str) -> String {
    let [from, to] = [folder, place].map(|path| path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let names: Vec<_> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}

/// A route without the folders that it shares with `base`, then with more and more of them.
fn endings(base: &str, route: &str) -> impl Iterator<Item = String> {
    let names: Vec<_> = route.split('/').collect();
    let shared = base.split('/').zip(&names).take_while(|(a, b)| a == *b).count();
    (0..=shared).rev().map(move |dropped| names[dropped..].join("/")).filter(|route| !route.is_empty())
}
