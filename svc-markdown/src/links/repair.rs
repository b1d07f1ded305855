//! Pointing every link at the place that it pointed at before an edit.

use std::collections::{HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use devkit_outline::Target;
use devkit_proto::markdown::v1 as pb;
use devkit_workspace::{Plan, Splice, VisiblePath, in_order};

use super::site::{Lead, Site};
use super::url::Url;
use super::{Found, size_of};
use crate::budget::cost;
use crate::collection::Visit;
use crate::document::number;
use crate::error::Error;
use crate::library::{Call, Opened};

const MAX_UNRESOLVED: usize = 20;

/// A document after an edit, with its links still as they were.
pub(crate) struct Edited {
    pub(crate) document: Opened,
    /// The lines that came from the document which the request names.
    pub(crate) arrived: Vec<Range<usize>>,
}

/// Where the anchors that changed are now, by their old file and name. Nothing for one that no link can reach.
#[derive(Default)]
pub(crate) struct Redirects(HashMap<PathBuf, HashMap<String, Option<(VisiblePath, String)>>>);

/// One document with its links mended.
struct Repaired {
    document: Opened,
    links_updated: usize,
    unresolved: Vec<Found>,
}

impl Redirects {
    /// Follows the anchors of a document, given the document and the line that each of its lines has become.
    pub(crate) fn trace<'a>(&mut self, old: &Opened, place_of: impl Fn(usize) -> (&'a Opened, usize)) {
        for anchor in old.links().anchors() {
            let (new, line) = place_of(anchor.line);
            let kept = new.links().anchor(&anchor.name).filter(|it| !anchor.is_heading && it.line == line);
            let heading_line = new.outline().heading_named_at(line).map_or(line, |heading| heading.lines().start);
            let now = kept.or_else(|| new.links().heading_anchor(heading_line)).filter(|it| !it.name.is_empty());
            let is_same = new.path() == old.path() && now.is_some_and(|it| it.name == anchor.name);
            if !is_same && !anchor.name.is_empty() {
                let now = now.map(|it| (new.path().clone(), it.name.clone()));
                self.0.entry(old.path().as_path().to_owned()).or_default().insert(anchor.name.clone(), now);
            }
        }
    }

    fn get(&self, file: &VisiblePath, url: &Url<'_>) -> Option<&Option<(VisiblePath, String)>> {
        self.0.get(file.as_path())?.get(&*url.anchor()?)
    }

    /// A test that spares parsing most documents: it fails only for a text that names no changed anchor.
    fn sieve(&self) -> impl Fn(&str) -> bool + Sync {
        let ends_name = |c: char| c.is_ascii_whitespace() || matches!(c, '#' | ')' | '>');
        let names = self.0.values().flat_map(HashMap::keys);
        let starts: HashSet<_> = names.filter_map(|name| name.split(ends_name).next()).collect();
        move |text| {
            let mut fragments = text.split('#').skip(1).filter_map(|rest| rest.split(ends_name).next());
            fragments.any(|fragment| starts.contains(fragment) || fragment.contains(['%', '\\', ';']))
        }
    }
}

impl Call<'_> {
    /// Plans to write the `edited` documents, the target first, and every other whose links have to change.
    pub(crate) fn relink(
        self,
        plan: &mut Plan<'_>,
        site: &Site<'_>,
        target: &pb::Target,
        edited: Vec<Edited>,
        redirects: &Redirects,
    ) -> Result<pb::Relinking, Error> {
        let paths: Vec<_> = edited.iter().map(|it| it.document.path().clone()).collect();
        let (mut relinking, mut files) = (pb::Relinking::default(), Vec::new());
        let mut write = |Repaired { document, links_updated, unresolved }| {
            let stamp = plan.rewrite(&document.origin, document.text.as_bytes().to_vec(), None)?;
            files.extend((stamp != document.origin.stamp()).then(|| document.path().clone()));
            let version = if target.dry_run { document.origin.stamp() } else { stamp }.version();
            relinking.revision.get_or_insert(pb::Revision { version, ..document.revision() });
            relinking.links_updated += number(links_updated);
            let listed = unresolved.len().min(MAX_UNRESOLVED - relinking.unresolved.len());
            relinking.unresolved_omitted += number(unresolved.len() - listed);
            relinking.unresolved.extend(unresolved.into_iter().take(listed).map(|it| it.message(document.path())));
            Ok::<_, Error>(())
        };
        for edited in edited {
            write(self.repair(site, redirects, edited, &paths[0])?)?;
        }

        let (mut visit, may_link) = (site.visit(), redirects.sieve());
        let is_other =
            |path: &&VisiblePath| !path.is_protected() && paths.iter().all(|it| it.as_path() != path.as_path());
        let mut others = site.documents().iter().filter(|_| !redirects.0.is_empty()).filter(is_other);
        let examine = |path: &VisiblePath| {
            let document = Some(self.read(path)?).filter(|document| may_link(document.text.as_str()));
            let repair = |document| self.repair(site, redirects, Edited { document, arrived: Vec::new() }, path);
            let is_idle = |it: &Repaired| it.links_updated == 0 && it.unresolved.is_empty();
            Ok::<_, Error>(document.map(repair).filter(|outcome| !outcome.as_ref().is_ok_and(is_idle)))
        };
        let flow = in_order(
            &mut others,
            |path| (examine(path), path),
            |(outcome, path)| {
                match outcome.map(|repaired| repaired.map(|repaired| write(repaired?))) {
                    Ok(Some(Err(error))) => return ControlFlow::Break(error),
                    Ok(_) => {}
                    Err(unreadable) => visit.skip(path, &unreadable),
                }
                ControlFlow::Continue(())
            },
        );
        self.workspace.check_cancelled()?;
        flow.break_value().map_or(Ok(()), Err)?;

        let mut budget = self.budget(&target.file);
        relinking.coverage = Some(visit.report(Visit::reserve(&mut budget)));
        let (unresolved, omitted) = budget.list(relinking.unresolved, size_of);
        files.sort();
        let (files, files_omitted) = budget.list(files.iter().map(ToString::to_string), |file| cost(file) + 3);
        let unresolved_omitted = relinking.unresolved_omitted + omitted;
        Ok(pb::Relinking { files, files_omitted, unresolved, unresolved_omitted, ..relinking })
    }

    fn repair(
        self,
        site: &Site<'_>,
        redirects: &Redirects,
        Edited { document, arrived }: Edited,
        source: &VisiblePath,
    ) -> Result<Repaired, Error> {
        let (here, targets) = (document.path(), document.links().targets());
        let stuck = |target: &Target| Error::Unrepairable {
            file: here.to_string(),
            line: target.line + 1,
            target: Found::new(target, false).target,
        };
        let (mut changes, mut unresolved) = (Vec::new(), Vec::new());
        for (index, target) in targets.iter().enumerate() {
            let has_moved = arrived.iter().any(|lines| lines.contains(&target.line));
            let Some(url) = Url::parse(&target.url).filter(|url| has_moved || url.fragment.is_some()) else { continue };
            match site.follow(if has_moved { source } else { here }, &url) {
                Lead::To(file, style) => {
                    let (file, fragment) = match redirects.get(&file, &url) {
                        Some(Some((file, name))) if url.anchor().is_some_and(|old| old == **name) => (file, None),
                        Some(Some((file, name))) => (file, Some(url.encode_like(name))),
                        Some(None) => return Err(stuck(target)),
                        None if has_moved => (&file, None),
                        None => continue,
                    };
                    let path = site.spell(&url, &style, here, file).ok_or_else(|| stuck(target))?;
                    let new = Url { path: &path, fragment: fragment.as_deref().or(url.fragment), ..url };
                    changes.extend((new != url).then(|| (index, new.to_string())));
                }
                Lead::Several(files) if files.iter().any(|file| redirects.get(file, &url).is_some()) => {
                    unresolved.push(Found::new(target, true));
                }
                _ if has_moved && !url.path.starts_with('/') => unresolved.push(Found::new(target, false)),
                _ => {}
            }
        }
        let Some(&(first, _)) = changes.first() else { return Ok(Repaired { document, links_updated: 0, unresolved }) };

        let (text, spans) = (document.text.as_str(), document.locate_links());
        let mut wanted: Vec<&str> = targets.iter().map(|target| &*target.url).collect();
        let mut splices = Vec::new();
        for (index, url) in &changes {
            let span = spans[*index].clone().ok_or_else(|| stuck(&targets[*index]))?;
            splices.push(Splice::new(span.clone(), rewrite(&text[span], &targets[*index].url, url)));
            wanted[*index] = url;
        }
        // A link comes before the image inside it, but its target comes after.
        splices.sort_by_key(|splice| splice.range.start);
        let revised = self.revise(&document, &splices)?;
        if !revised.links().targets().iter().map(|target| &*target.url).eq(wanted) {
            return Err(stuck(&targets[first]));
        }
        Ok(Repaired { document: revised, links_updated: changes.len(), unresolved })
    }
}

/// The source of a `new` URL, in place of the `written` source of an `old` one.
fn rewrite(written: &str, old: &str, new: &str) -> String {
    let same_path = old.split_once('#').zip(new.split_once('#')).filter(|(old, new)| old.0 == new.0);
    match same_path.and_then(|(old, new)| Some((written.strip_suffix(old.1)?, new.1))) {
        Some((start, fragment)) => [start, fragment].concat(),
        None if written == old => new.to_owned(),
        None => new.chars().flat_map(|c| "\\()<>&".contains(c).then_some('\\').into_iter().chain([c])).collect(),
    }
}
