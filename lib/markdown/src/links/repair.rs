//! Pointing every link at the place that it pointed at before an edit.

use std::ops::Range;

use devkit_outline::Target;
use devkit_text::Splice;

use super::redirects::Redirects;
use super::site::{Resolution, Site};
use super::url::{Url, shortened};
use crate::error::Error;
use crate::page::Page;

/// What a rename or a move gives. Its links, and those of other documents, are still to be
/// repaired.
pub struct Rearranged {
    /// The page that the section was in, and then any other that it went to.
    pub pages: Vec<Edited>,
    /// The anchors that have changed.
    pub redirects: Redirects,
    /// The section's anchor now. A move gives it only if it is another.
    pub anchor: Option<String>,
}

/// A page after an edit, with its links still as they were.
pub struct Edited {
    /// The page.
    pub page: Page,
    /// The lines that came from the page that the section was in.
    pub(crate) arrived: Vec<Range<usize>>,
}

/// One page with its links mended.
pub struct Repaired {
    /// The page.
    pub page: Page,
    /// How many links have changed.
    pub links_updated: usize,
    /// The links that seem to be harmed but were left alone, in order.
    pub unresolved: Vec<Target>,
}

impl Edited {
    /// A page that has got no lines from another.
    pub fn in_place(page: Page) -> Self {
        Self {
            page,
            arrived: Vec::new(),
        }
    }
}

#[derive(PartialEq)]
enum Verdict {
    Sound,
    Replace(String),
    /// It seems to be harmed, but does not lead to one place for certain.
    Uncertain,
    /// No URL reaches its place any more.
    Lost,
}

/// Mends the links of one page. `source` is the path of the page that the section was in.
pub fn repair(
    site: &Site<'_>,
    redirects: &Redirects,
    edited: Edited,
    source: &str,
) -> Result<Repaired, Error> {
    let Edited { page, arrived } = edited;
    let here = &*page.path;
    let targets = page.links().targets();
    let stuck = |target: &Target| Error::Unrepairable {
        file: here.to_string(),
        line: target.line + 1,
        target: shortened(&target.url),
    };
    let from = |target: &Target| {
        if arrived.iter().any(|range| range.contains(&target.line)) {
            source
        } else {
            here
        }
    };
    let mut changes = Vec::new();
    let mut unresolved = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        match judge(site, redirects, target, from(target), here) {
            Verdict::Sound => {}
            Verdict::Replace(url) => changes.push((index, url)),
            Verdict::Uncertain => unresolved.push(target.clone()),
            Verdict::Lost => return Err(stuck(target)),
        }
    }
    let is_harmed =
        |target: &&Target| judge(site, redirects, target, from(target), here) != Verdict::Sound;
    unresolved.extend(
        page.links()
            .unparsed_targets()
            .iter()
            .filter(is_harmed)
            .cloned(),
    );
    unresolved.sort_by_key(|found| found.line);
    let Some(&(first, _)) = changes.first() else {
        return Ok(Repaired {
            page,
            links_updated: 0,
            unresolved,
        });
    };

    let text = page.text.as_str();
    let spans = page.locate_links();
    let mut wanted: Vec<&str> = targets.iter().map(|target| &*target.url).collect();
    let mut splices = Vec::new();
    for (index, url) in &changes {
        let span = spans[*index]
            .clone()
            .ok_or_else(|| stuck(&targets[*index]))?;
        splices.push(Splice::new(
            span.clone(),
            rewrite(&text[span], &targets[*index].url, url),
        ));
        wanted[*index] = url;
    }
    // A link comes before the image inside it, but its target comes after.
    splices.sort_by_key(|splice| splice.range.start);
    let revised = page.edit(splices)?.revised;
    if !revised
        .links()
        .targets()
        .iter()
        .map(|target| &*target.url)
        .eq(wanted)
    {
        return Err(stuck(&targets[first]));
    }
    Ok(Repaired {
        page: revised,
        links_updated: changes.len(),
        unresolved,
    })
}

/// What an edit means for a link that was in `from` and is now `here`.
fn judge(
    site: &Site<'_>,
    redirects: &Redirects,
    target: &Target,
    from: &str,
    here: &str,
) -> Verdict {
    let Some(url) = Url::parse(&target.url) else {
        return Verdict::Sound;
    };
    let is_displaced = from != here && !url.is_absolute();
    if !is_displaced && url.fragment.is_none() {
        return Verdict::Sound;
    }
    let is_suspect = || {
        redirects.name(&url)
            && site
                .guess(from, &url)
                .iter()
                .any(|entry| redirects.concern(&entry.path, &url))
    };
    let Resolution::Found(file, style) = site.follow(from, &url) else {
        return if is_displaced || is_suspect() {
            Verdict::Uncertain
        } else {
            Verdict::Sound
        };
    };
    let (file, fragment) = match redirects.get(&file.path, &url) {
        Some(Some((file, name))) if url.anchor().is_some_and(|old| old == **name) => {
            (&**file, None)
        }
        Some(Some((file, name))) => (&**file, Some(url.encode_like(name))),
        Some(None) => return Verdict::Lost,
        None if is_suspect() => return Verdict::Uncertain,
        None if is_displaced => (&*file.path, None),
        None => return Verdict::Sound,
    };
    let Some(path) = site.spell(&url, &style, here, file) else {
        return Verdict::Lost;
    };
    match (Url {
        path: &path,
        fragment: fragment.as_deref().or(url.fragment),
        ..url
    }) {
        new if new == url => Verdict::Sound,
        new => Verdict::Replace(new.to_string()),
    }
}

/// The source of a `new` URL, in place of the `written` source of an `old` one.
fn rewrite(written: &str, old: &str, new: &str) -> String {
    let same_path = old
        .split_once('#')
        .zip(new.split_once('#'))
        .filter(|(old, new)| old.0 == new.0);
    match same_path.and_then(|(old, new)| Some((written.strip_suffix(old.1)?, new.1))) {
        Some((start, fragment)) => [start, fragment].concat(),
        None if written == old => new.to_owned(),
        None => new
            .chars()
            .flat_map(|c| "\\()<>&".contains(c).then_some('\\').into_iter().chain([c]))
            .collect(),
    }
}
