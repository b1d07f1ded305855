//! Pointing every link at the place that it pointed at before an edit.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

use devkit_guards::{Manner, Write};
use devkit_outline::Target;
use devkit_proto::markdown::v1 as pb;
use devkit_proto::service::v1::Change;
use devkit_text::Splice;
use devkit_workspace::{Mode, Plan, VisiblePath, in_order};

use super::redirects::Redirects;
use super::site::{Lead, Site};
use super::url::Url;
use super::{Found, size_of};
use crate::budget::{cost, number};
use crate::collection::Visit;
use crate::error::Error;
use crate::library::{Call, Opened};

const MAX_UNRESOLVED: usize = 20;
/// How much text is repaired at a time, give or take one document.
const BATCH_BYTES: usize = 8 << 20;

/// Held from the plan of a write that repairs links to its commit. Such a plan reads every document, so several at
/// once would keep making each other stale.
static TURN: Mutex<()> = Mutex::new(());

/// A document after an edit, with its links still as they were.
pub(crate) struct Edited {
    pub(crate) document: Opened,
    /// The lines that came from the document which the request names.
    pub(crate) arrived: Vec<Range<usize>>,
}

/// One document with its links mended.
struct Repaired {
    document: Opened,
    links_updated: usize,
    unresolved: Vec<Found>,
}

#[derive(PartialEq)]
enum Verdict {
    Sound,
    Replace(String),
    /// It seems to be harmed, but does not lead to one place for certain.
    Doubtful,
    /// No URL reaches its place any more.
    Lost,
}

impl Call<'_> {
    /// Runs a transaction that ends in [`Call::relink`], once those before it are done.
    pub(crate) fn transact_in_turn<T>(
        self,
        tool: &'static str,
        target: &pb::Target,
        planner: impl FnMut(&mut Plan<'_>) -> Result<T, Error>,
    ) -> Result<(T, Option<Change>), Error> {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        self.workspace.check_cancelled()?;
        self.workspace.transact(tool, Mode::of(target.dry_run), planner)
    }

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
            self.guard_rearranged(&document, target.force)?;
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

        let mut visit = if redirects.is_empty() { Visit::default() } else { site.visit() };
        let examine = |path: &VisiblePath| {
            self.read(path).map(|document| self.repair(site, redirects, Edited { document, arrived: Vec::new() }, path))
        };
        for batch in self.candidates(site, redirects, &paths, &mut visit) {
            let take = |(outcome, path): (Result<Result<Repaired, Error>, Error>, _)| {
                match outcome {
                    Ok(Ok(repaired)) if repaired.links_updated == 0 && repaired.unresolved.is_empty() => {}
                    Ok(repaired) => {
                        repaired.and_then(&mut write).map_or_else(ControlFlow::Break, ControlFlow::Continue)?
                    }
                    Err(unreadable) => visit.skip(path, &unreadable),
                }
                ControlFlow::Continue(())
            };
            in_order(&mut batch.into_iter(), |path| (examine(path), path), take).break_value().map_or(Ok(()), Err)?;
        }
        self.workspace.check_cancelled()?;

        let mut budget = self.budget(&target.file);
        relinking.coverage = Some(visit.report(Visit::reserve(&mut budget)));
        let (unresolved, omitted) = budget.list(relinking.unresolved, size_of);
        files.sort();
        let (files, files_omitted) = budget.list(files.iter().map(ToString::to_string), |file| cost(file) + 3);
        let unresolved_omitted = relinking.unresolved_omitted + omitted;
        Ok(pb::Relinking { files, files_omitted, unresolved, unresolved_omitted, ..relinking })
    }

    /// Such a write has no text of the caller's, so only the file's encoding can stand against it.
    fn guard_rearranged(self, document: &Opened, force: bool) -> Result<(), Error> {
        let write = Write { old: document.on_disk(), new: document, splices: &[], manner: Manner::Rearranging };
        Ok(self.workspace.guard(document.path(), write, force)?)
    }

    /// The documents, other than the `edited` ones, that may link to a changed anchor, in batches that fit in memory.
    fn candidates<'s>(
        self,
        site: &'s Site<'_>,
        redirects: &Redirects,
        edited: &[VisiblePath],
        visit: &mut Visit,
    ) -> Vec<Vec<&'s VisiblePath>> {
        if redirects.is_empty() {
            return Vec::new();
        }
        let is_other = |path: &&VisiblePath| {
            !self.workspace.is_protected(path) && edited.iter().all(|it| it.as_path() != path.as_path())
        };
        let (sieve, mut batches, mut batch, mut bytes) = (redirects.sieve(site), Vec::new(), Vec::new(), 0);
        let sift = |path| (self.sift(path, &sieve), path);
        let _: ControlFlow<()> = in_order(&mut site.documents().iter().filter(is_other), sift, |(size, path)| {
            match size {
                Ok(Some(size)) => {
                    batch.push(path);
                    bytes += size;
                }
                Ok(None) => {}
                Err(unreadable) => visit.skip(path, &unreadable),
            }
            if bytes >= BATCH_BYTES {
                batches.push(std::mem::take(&mut batch));
                bytes = 0;
            }
            ControlFlow::Continue(())
        });
        batches.push(batch);
        batches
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
            target: Found::new(target).target,
        };
        let from = |target: &Target| if arrived.iter().any(|it| it.contains(&target.line)) { source } else { here };
        let (mut changes, mut unresolved) = (Vec::new(), Vec::new());
        for (index, target) in targets.iter().enumerate() {
            match judge(site, redirects, target, from(target), here) {
                Verdict::Sound => {}
                Verdict::Replace(url) => changes.push((index, url)),
                Verdict::Doubtful => unresolved.push(Found::new(target)),
                Verdict::Lost => return Err(stuck(target)),
            }
        }
        let is_harmed = |target: &&Target| judge(site, redirects, target, from(target), here) != Verdict::Sound;
        unresolved.extend(document.links().unparsed_targets().iter().filter(is_harmed).map(Found::new));
        unresolved.sort_by_key(|found| found.line);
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

/// What an edit means for a link that was in `from` and is now `here`.
fn judge(site: &Site<'_>, redirects: &Redirects, target: &Target, from: &VisiblePath, here: &VisiblePath) -> Verdict {
    let Some(url) = Url::parse(&target.url) else { return Verdict::Sound };
    let is_displaced = from != here && !url.is_absolute();
    if !is_displaced && url.fragment.is_none() {
        return Verdict::Sound;
    }
    let is_suspect = || redirects.name(&url) && site.guess(from, &url).iter().any(|it| redirects.concern(it, &url));
    let Lead::To(file, style) = site.follow(from, &url) else {
        return if is_displaced || is_suspect() { Verdict::Doubtful } else { Verdict::Sound };
    };
    let (file, fragment) = match redirects.get(&file, &url) {
        Some(Some((file, name))) if url.anchor().is_some_and(|old| old == **name) => (file, None),
        Some(Some((file, name))) => (file, Some(url.encode_like(name))),
        Some(None) => return Verdict::Lost,
        None if is_suspect() => return Verdict::Doubtful,
        None if is_displaced => (&file, None),
        None => return Verdict::Sound,
    };
    let Some(path) = site.spell(&url, &style, here, file) else { return Verdict::Lost };
    match (Url { path: &path, fragment: fragment.as_deref().or(url.fragment), ..url }) {
        new if new == url => Verdict::Sound,
        new => Verdict::Replace(new.to_string()),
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
