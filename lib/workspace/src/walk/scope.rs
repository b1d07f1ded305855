//! Globs and pathspecs: where a walk starts, and what it selects.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::disk::Kind;
use crate::error::Error;
use crate::path::VisiblePath;
use crate::policy::MAX_GLOB_BYTES;
use crate::relative::RelPath;
use crate::workspace::Workspace;

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

/// A set of entries: one path, or those below a folder that match a glob.
#[derive(Clone, Debug)]
pub struct Scope(Shape);

#[derive(Clone, Debug)]
enum Shape {
    Nothing,
    One(VisiblePath),
    Below {
        folder: VisiblePath,
        glob: Option<GlobSet>,
        max_depth: usize,
        only_folders: bool,
    },
}

impl Workspace {
    /// The entries that a root-relative glob matches. A path that exists is taken literally.
    pub fn glob(&self, glob: &str) -> Result<Scope, Error> {
        let relative = self.strip_root(Path::new(glob))?;
        let mut literal = PathBuf::new();
        let mut names = relative
            .iter()
            .map(|name| name.to_string_lossy())
            .peekable();
        let exists = |path: PathBuf| self.resolve(path).is_ok_and(|path| path.kind.is_some());
        while let Some(name) =
            names.next_if(|name| !name.contains(SPECIAL) || exists(literal.join(&**name)))
        {
            literal.push(&*name);
        }
        let rest = names.collect::<Vec<_>>().join("/") + if glob.ends_with('/') { "/" } else { "" };
        let start = match self.resolve(literal) {
            Err(Error::Hidden(_)) => return Ok(Scope(Shape::Nothing)),
            start => start?,
        };
        match rest.trim_end_matches('/') {
            "" if start.kind.is_none() => Ok(Scope(Shape::Nothing)),
            "" => Ok(Scope(Shape::One(start))),
            _ => Scope::matching(start, &rest),
        }
    }

    /// Like [`Workspace::glob`], but a folder stands for all below it.
    pub fn pathspec(&self, pathspec: &str) -> Result<Scope, Error> {
        match self.glob(pathspec)? {
            Scope(Shape::One(folder)) if folder.kind == Some(Kind::Directory) => {
                Ok(Scope::below(folder))
            }
            Scope(Shape::Below {
                only_folders: true, ..
            }) => self.glob(&format!("{pathspec}**")),
            scope => Ok(scope),
        }
    }
}

impl Scope {
    /// Everything below a folder.
    pub fn below(folder: VisiblePath) -> Self {
        Self(Shape::Below {
            folder,
            glob: None,
            max_depth: usize::MAX,
            only_folders: false,
        })
    }

    /// What matches a glob that is relative to a folder.
    pub fn matching(folder: VisiblePath, glob: &str) -> Result<Self, Error> {
        let invalid = |cause: &dyn ToString| Error::BadGlob {
            glob: glob.to_owned(),
            cause: cause.to_string(),
        };
        let pattern = glob.trim_start_matches("./").trim_matches('/');
        if pattern.len() > MAX_GLOB_BYTES {
            return Err(invalid(&format!(
                "it is longer than {MAX_GLOB_BYTES} bytes"
            )));
        }
        if pattern.split('/').any(|name| name == "..") {
            return Err(invalid(
                &"\"..\" cannot be matched; start from the folder that you mean",
            ));
        }
        let mut builder = GlobBuilder::new(pattern);
        let built = builder
            .literal_separator(true)
            .empty_alternates(true)
            .build()
            .and_then(|glob| GlobSet::new([glob]));
        Ok(Self(Shape::Below {
            folder,
            glob: Some(built.map_err(|error| invalid(error.kind()))?),
            max_depth: if pattern.contains("**") {
                usize::MAX
            } else {
                pattern.split('/').count()
            },
            only_folders: glob.ends_with('/'),
        }))
    }

    /// The one entry, if the scope names one literally.
    pub fn itself(&self) -> Option<VisiblePath> {
        if let Shape::One(path) = &self.0 {
            Some(path.clone())
        } else {
            None
        }
    }

    /// Whether the literal part of the scope exists. If not, the caller has probably mistyped it.
    pub fn has_start(&self) -> bool {
        matches!(self.0, Shape::One(_)) || self.folder().is_some()
    }

    pub(super) fn folder(&self) -> Option<&VisiblePath> {
        match &self.0 {
            Shape::Below { folder, .. } if folder.kind == Some(Kind::Directory) => Some(folder),
            _ => None,
        }
    }

    /// Whether anything so many levels below the folder can match.
    pub(super) fn reaches(&self, depth: usize) -> bool {
        matches!(self.0, Shape::Below { max_depth, .. } if depth <= max_depth)
    }

    pub(crate) fn selects(&self, path: &RelPath, kind: Kind) -> bool {
        let Shape::Below {
            folder,
            glob,
            only_folders,
            ..
        } = &self.0
        else {
            return false;
        };
        (kind == Kind::Directory || !only_folders)
            && glob.as_ref().is_none_or(|glob| {
                path.after(&folder.path)
                    .is_some_and(|rest| glob.is_match(rest))
            })
    }
}
