//! How the tree after a rewind differs from the tree as it is, file by file.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::rc::Rc;

use super::filter::Filter;
use super::rewind::Rewind;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::journal::is_in_journal;
use crate::relative::RelPath;
use crate::write::FileVersion;

/// One entry that differs between now and then.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Difference {
    /// A file as it is `now` and as it was `then`. Either may be no file.
    File {
        now: Option<FileVersion>,
        then: Option<FileVersion>,
    },
    /// The paths of a symlink, an empty folder, or a secret, very large or lost file, whose content
    /// is not shown.
    Opaque {
        now: Option<String>,
        then: Option<String>,
    },
}

/// An entry on one side.
#[derive(Clone)]
struct Side {
    path: RelPath,
    /// Where it is on disk.
    source: RelPath,
    kind: Kind,
}

/// An entry now, and then.
type Pair = [Option<Side>; 2];

impl Rewind<'_> {
    /// Gives `show` each difference that a `filter` selects, in path order, until it breaks.
    pub(super) fn differences(
        &self,
        filter: Option<&Filter>,
        show: &mut dyn FnMut(Difference) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let policy = &self.workspace.root.policy;
        for path in &self.deleted {
            let is_shown = filter.is_none_or(|filter| filter.selects(path)) && !policy.hides(path);
            if is_shown
                && show(Difference::Opaque {
                    now: None,
                    then: Some(path.to_string()),
                })
                .is_break()
            {
                return Ok(());
            }
        }
        for pair in self.pairs()? {
            let paths = || pair.iter().flatten().map(|side| &side.path);
            let is_selected = filter.is_none_or(|filter| paths().any(|path| filter.selects(path)));
            if is_selected
                && !paths().any(|path| policy.hides(path))
                && show(self.difference(pair)?).is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn pairs(&self) -> Result<Vec<Pair>, Error> {
        let mut found = Vec::new();
        for top in self.tree.changed_tops() {
            for node in self.tree.nodes(top).reading(top)? {
                found.push(Side {
                    path: top.join(node.below),
                    source: node.source,
                    kind: node.kind,
                });
            }
        }
        let relocated: HashSet<_> = found.iter().map(|side| side.source.clone()).collect();
        let rewritten: HashSet<_> = self
            .contents
            .changed()
            .iter()
            .map(|file| &file.origin.path.path)
            .collect();
        let unknown = self
            .unknown
            .keys()
            .filter_map(|file| Some(&self.contents.get(*file)?.origin.path.path));
        let edited: HashSet<_> = rewritten.into_iter().chain(unknown).collect();
        found.retain(|side| side.path != side.source || edited.contains(&side.source));
        let in_place = edited.into_iter().filter(|path| !relocated.contains(*path));
        found.extend(in_place.map(|path| Side {
            path: path.clone(),
            source: path.clone(),
            kind: Kind::File,
        }));

        // An entry that goes and one that comes at the same path make one pair.
        let mut pairs = BTreeMap::<_, Pair>::new();
        for then in found {
            let now = Side {
                path: then.source.clone(),
                ..then.clone()
            };
            let is_shown = |side: &Side| !is_in_journal(&side.path);
            // Any other folder is implied by its files.
            let is_implied = then.kind == Kind::Directory
                && (!is_shown(&then)
                    || !self
                        .tree
                        .children(&then.path)
                        .reading(&then.path)?
                        .is_empty());
            let sides = [Some(now).filter(is_shown), Some(then).filter(is_shown)];
            let Some(first) = sides.iter().flatten().next().filter(|_| !is_implied) else {
                continue;
            };
            let is_one_entry = sides.iter().all(Option::is_some);
            let pair = pairs.entry((first.path.clone(), is_one_entry)).or_default();
            for (known, side) in pair.iter_mut().zip(sides) {
                *known = side.or(known.take());
            }
        }
        Ok(pairs.into_values().collect())
    }

    fn difference(&self, [now, then]: Pair) -> Result<Difference, Error> {
        let is_secret = |side: &Side| self.workspace.is_secret(&side.path);
        let is_plain = [&now, &then]
            .into_iter()
            .flatten()
            .all(|side| side.kind == Kind::File && !is_secret(side));
        if is_plain {
            let is_same_file =
                matches!((&now, &then), (Some(now), Some(then)) if now.source == then.source);
            let version = |side: &Option<Side>, is_then| {
                side.as_ref()
                    .map(|side| self.version(side, is_then, is_same_file))
                    .transpose()
            };
            let versions = [version(&now, false)?, version(&then, true)?];
            if !versions.iter().any(|version| matches!(version, Some(None))) {
                let [now, then] = versions.map(Option::flatten);
                return Ok(Difference::File { now, then });
            }
        }
        let [now, then] = [now, then].map(|side| side.map(|side| side.path.to_string()));
        Ok(Difference::Opaque { now, then })
    }

    /// Gives nothing for a file that is too large to read. One that is the same on both sides is
    /// read only if it was edited.
    fn version(
        &self,
        side: &Side,
        is_then: bool,
        is_same_file: bool,
    ) -> Result<Option<FileVersion>, Error> {
        let disk = &self.workspace.disk;
        let Some(found) = disk.stat(&side.source).reading(&side.path)? else {
            return Ok(None);
        };
        if let Some(reason) = self.unknown.get(&found.id).filter(|_| is_then) {
            return Err(Error::Changed(format!(
                "{reason}, so its earlier version is not known; name other files in path1"
            )));
        }
        let (bytes, mode) = match self.contents.get(found.id) {
            Some(content) if is_then => (Some(Rc::clone(&content.then)), content.mode),
            Some(content) => (Some(Rc::clone(&content.now)), found.mode),
            None if is_same_file => (Some(Rc::default()), found.mode),
            None => (
                disk.current(&side.source)
                    .reading(&side.path)?
                    .map(|file| Rc::new(file.bytes)),
                found.mode,
            ),
        };
        Ok(bytes.map(|bytes| FileVersion {
            path: side.path.to_string(),
            bytes,
            executable: mode & 0o100 != 0,
        }))
    }
}
