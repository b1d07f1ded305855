//! The tree as it will be after some moves, none of which has been made yet.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Bound;
use std::path::PathBuf;

use crate::disk::{Disk, Kind};
use crate::relative::RelPath;

pub(super) struct Tree<'a> {
    disk: &'a Disk,
    /// The paths that differ from the disk. Each stands for all below it that has no entry of its
    /// own.
    places: BTreeMap<RelPath, Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Empty,
    /// A folder that has to be made.
    NewFolder,
    /// What is on disk at this path now.
    Holds(RelPath),
}

/// An entry of the tree.
pub(super) struct Node {
    /// Its path below the entry that was asked for.
    pub(super) below: PathBuf,
    /// Where it is now.
    pub(super) source: RelPath,
    pub(super) kind: Kind,
}

impl<'a> Tree<'a> {
    pub(super) fn new(disk: &'a Disk) -> Self {
        Self {
            disk,
            places: BTreeMap::new(),
        }
    }

    /// Where on disk the entry is now that will be at a path. It may be missing there.
    pub(super) fn source(&self, path: &RelPath) -> Option<RelPath> {
        match self.place(path) {
            Place::Holds(source) => Some(source),
            Place::Empty | Place::NewFolder => None,
        }
    }

    pub(super) fn kind(&self, path: &RelPath) -> io::Result<Option<Kind>> {
        Ok(match self.place(path) {
            Place::Empty => None,
            Place::NewFolder => Some(Kind::Directory),
            Place::Holds(source) => self.disk.stat(&source)?.map(|found| found.kind),
        })
    }

    /// The paths that differ from the disk, without those below another.
    pub(super) fn changed_tops(&self) -> Vec<&RelPath> {
        let mut tops: Vec<&RelPath> = Vec::new();
        for path in self.places.keys() {
            if tops.last().is_none_or(|top| path.below(top).is_none()) {
                tops.push(path);
            }
        }
        tops
    }

    /// The entries of a folder, in order.
    pub(super) fn children(&self, folder: &RelPath) -> io::Result<Vec<RelPath>> {
        let mut children = BTreeSet::new();
        if let Some(source) = self.source(folder) {
            children.extend(
                self.disk
                    .list(&source)?
                    .into_iter()
                    .map(|(name, _)| folder.join(name)),
            );
        }
        for (path, place) in self
            .places_below(folder)
            .filter(|(path, _)| path.parent() == *folder)
        {
            if *place == Place::Empty {
                children.remove(path);
            } else {
                children.insert(path.clone());
            }
        }
        Ok(children.into_iter().collect())
    }

    /// An entry and all below it, in path order. Folders that have to be made are left out.
    pub(super) fn nodes(&self, top: &RelPath) -> io::Result<Vec<Node>> {
        let mut nodes = Vec::new();
        let mut pending = vec![top.clone()];
        while let Some(path) = pending.pop() {
            let Some(kind) = self.kind(&path)? else {
                continue;
            };
            if kind == Kind::Directory {
                pending.extend(self.children(&path)?.into_iter().rev());
            }
            if let (Some(below), Some(source)) = (path.below(top), self.source(&path)) {
                nodes.push(Node {
                    below: below.to_owned(),
                    source,
                    kind,
                });
            }
        }
        Ok(nodes)
    }

    pub(super) fn make_folder(&mut self, path: &RelPath) {
        self.take_below(path);
        self.places.insert(path.clone(), Place::NewFolder);
    }

    pub(super) fn relocate(&mut self, from: &RelPath, to: &RelPath) {
        let place = self.place(from);
        let carried = self.take_below(from);
        self.take_below(to);
        self.places.insert(from.clone(), Place::Empty);
        self.places.insert(to.clone(), place);
        for (path, place) in carried {
            self.places
                .extend(path.below(from).map(|below| (to.join(below), place)));
        }
    }

    fn place(&self, path: &RelPath) -> Place {
        let nearest = path
            .lineage()
            .find_map(|above| self.places.get_key_value(&above));
        match nearest.and_then(|(above, place)| Some((path.below(above)?, place))) {
            None => Place::Holds(path.clone()),
            Some((below, Place::Holds(source))) => Place::Holds(source.join(below)),
            Some((below, Place::NewFolder)) if below.as_os_str().is_empty() => Place::NewFolder,
            Some(_) => Place::Empty,
        }
    }

    fn places_below(&self, folder: &RelPath) -> impl Iterator<Item = (&RelPath, &Place)> {
        let later = self
            .places
            .range((Bound::Excluded(folder), Bound::Unbounded));
        later.take_while(move |(path, _)| path.below(folder).is_some())
    }

    fn take_below(&mut self, folder: &RelPath) -> Vec<(RelPath, Place)> {
        let paths: Vec<_> = self
            .places_below(folder)
            .map(|(path, _)| path.clone())
            .collect();
        paths
            .iter()
            .filter_map(|path| self.places.remove_entry(path))
            .collect()
    }
}
