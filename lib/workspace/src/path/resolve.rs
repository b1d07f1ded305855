//! From what a caller typed to where it ends up, a name at a time.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use super::visible::VisiblePath;
use crate::disk::Kind;
use crate::error::{Error, WithPath};
use crate::relative::{RelPath, unescape};
use crate::workspace::Workspace;

/// The kernel's own limits.
const MAX_SYMLINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4000;
const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Follow,
    KeepLastLink,
    /// For Devkit's own files, which are hidden from tools.
    SeeHidden,
}

impl Workspace {
    /// Resolves a caller's path, following symlinks that stay inside the root.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<VisiblePath, Error> {
        self.walk_to(self.strip_root(path.as_ref()), Rules::Follow)
    }

    /// Like [`Workspace::resolve`], but a symlink at the end stands for itself.
    pub fn resolve_entry(&self, path: impl AsRef<Path>) -> Result<VisiblePath, Error> {
        self.walk_to(self.strip_root(path.as_ref()), Rules::KeepLastLink)
    }

    pub(crate) fn resolve_own(&self, path: &str) -> Result<VisiblePath, Error> {
        self.walk_to(Path::new(path), Rules::SeeHidden)
    }

    /// Where a path leads, hidden or not, and the symlinks on the way there.
    pub(crate) fn trace_links(&self, path: &Path) -> Option<(RelPath, Vec<RelPath>)> {
        let mut links = Vec::new();
        let end = self
            .walk_noting_links(path, Rules::SeeHidden, &mut links)
            .ok()?;
        Some((end.path, links))
    }

    /// Drops the root's host path from the start, unless that path also exists inside the root.
    pub(crate) fn strip_root<'a>(&self, path: &'a Path) -> &'a Path {
        let may_exist = |top: &OsString| {
            top == ".."
                || self
                    .disk
                    .exists(&RelPath::root().join(top))
                    .unwrap_or(false)
        };
        let exists_inside = |host: &Path| {
            names(host).last().is_none_or(may_exist)
                && self
                    .walk_to(host, Rules::Follow)
                    .is_ok_and(|inside| inside.kind.is_some())
        };
        let relative = match self.split_host(path) {
            Some((host, rest)) if !exists_inside(host) => rest,
            _ => path,
        };
        relative.strip_prefix("/").unwrap_or(relative)
    }

    fn split_host<'a>(&self, path: &'a Path) -> Option<(&Path, &'a Path)> {
        [&self.root.given, &self.root.resolved]
            .into_iter()
            .find_map(|host| Some((&**host, path.strip_prefix(host).ok()?)))
    }

    fn walk_to(&self, given: &Path, rules: Rules) -> Result<VisiblePath, Error> {
        self.walk_noting_links(given, rules, &mut Vec::new())
    }

    fn walk_noting_links(
        &self,
        given: &Path,
        rules: Rules,
        links: &mut Vec<RelPath>,
    ) -> Result<VisiblePath, Error> {
        let shown = || RelPath::root().join(given).to_string();
        check_spelling(given).map_err(|cause| Error::BadPath {
            path: shown(),
            cause,
        })?;
        let policy = &self.root.policy;
        let is_hidden = |path: &RelPath| rules != Rules::SeeHidden && policy.hides_entry(path);

        let mut pending = names(given);
        // Most paths exist and hold no link, and then one look at the last name proves all before
        // it.
        if pending.len() > 1 && !pending.iter().any(|name| name == "..") {
            let path = RelPath::root().join(pending.iter().rev().collect::<PathBuf>());
            if !path.lineage().any(|path| is_hidden(&path))
                && let Ok(kind @ Some(Kind::File | Kind::Directory)) = self.kind_of(&path)
            {
                return Ok(VisiblePath {
                    protected: policy.protects(&path),
                    has_secret_alias: false,
                    path,
                    kind,
                });
            }
        }
        let mut path = RelPath::root();
        let mut kind = Some(Kind::Directory);
        let mut protected = false;
        let mut aliases = Vec::new();
        while let Some(name) = pending.pop() {
            if name == ".." {
                if path.is_root() {
                    return Err(Error::Outside(shown()));
                }
                path = path.parent();
                kind = self.kind_of(&path)?;
                continue;
            }
            let folder = path;
            (path, kind) = self
                .look_up(&folder, &name, is_hidden)?
                .ok_or_else(|| Error::Hidden(shown()))?;
            if kind != Some(Kind::Symlink) || (pending.is_empty() && rules == Rules::KeepLastLink) {
                continue;
            }
            links.push(path.clone());
            if links.len() > MAX_SYMLINKS {
                return Err(Error::BadPath {
                    path: shown(),
                    cause: "its symlinks form a loop, or a chain of over 40",
                });
            }
            // The rules also hold for the path as it is spelt through the link.
            let spelt = path.join(
                pending
                    .iter()
                    .rev()
                    .take_while(|name| *name != "..")
                    .collect::<PathBuf>(),
            );
            if spelt.lineage().any(|path| is_hidden(&path)) {
                return Err(Error::Hidden(shown()));
            }
            protected |= policy.protects(&spelt);
            aliases.push(spelt);

            let target = self.disk.read_link(&path).reading(&path)?;
            (path, kind) = (
                if target.is_absolute() {
                    RelPath::root()
                } else {
                    folder
                },
                Some(Kind::Directory),
            );
            let inside = if target.is_absolute() {
                self.split_host(&target).map(|split| split.1)
            } else {
                Some(&*target)
            };
            pending.extend(names(inside.ok_or_else(|| Error::Outside(shown()))?));
        }
        let has_secret_alias = match kind {
            // What is asked is whether the files in it are secret, whatever their names.
            Some(Kind::Directory) => aliases
                .iter()
                .any(|alias| policy.is_secret(&alias.join("file"))),
            _ => aliases.iter().any(|alias| policy.is_secret(alias)),
        };
        Ok(VisiblePath {
            protected: protected || policy.protects(&path),
            has_secret_alias,
            path,
            kind,
        })
    }

    /// Finds a name in a folder, literally or else as it would be displayed. Gives nothing if it is
    /// hidden.
    fn look_up(
        &self,
        folder: &RelPath,
        name: &OsStr,
        is_hidden: impl Fn(&RelPath) -> bool,
    ) -> Result<Option<(RelPath, Option<Kind>)>, Error> {
        let literal = folder.join(name);
        if is_hidden(&literal) {
            return Ok(None);
        }
        let kind = self.kind_of(&literal)?;
        if let (None, Some(raw)) = (kind, unescape(name).map(|raw| folder.join(raw)))
            && !is_hidden(&raw)
            && let Some(kind) = self.kind_of(&raw)?
        {
            return Ok(Some((raw, Some(kind))));
        }
        Ok(Some((literal, kind)))
    }

    pub(crate) fn kind_of(&self, path: &RelPath) -> Result<Option<Kind>, Error> {
        Ok(self
            .disk
            .stat(path)
            .reading(path)?
            .map(|metadata| metadata.kind))
    }
}

/// The names still to walk, the next one last.
fn names(path: &Path) -> Vec<OsString> {
    let counts = |part: &Component<'_>| matches!(part, Component::Normal(_) | Component::ParentDir);
    path.components()
        .rev()
        .filter(counts)
        .map(|part| part.as_os_str().to_owned())
        .collect()
}

fn check_spelling(path: &Path) -> Result<(), &'static str> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_overlong =
        |name: &OsStr| unescape(name).map_or(name.len(), |raw| raw.len()) > MAX_NAME_BYTES;
    if bytes.contains(&0) {
        Err("it holds a NUL")
    } else if bytes.len() > MAX_PATH_BYTES {
        Err("it is longer than 4,000 bytes")
    } else if path.iter().any(is_overlong) {
        Err("a name in it is longer than 255 bytes")
    } else {
        Ok(())
    }
}
