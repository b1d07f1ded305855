//! Collecting the steps of a change, and refusing what may not be done. Nothing here writes.

use std::collections::{HashMap, HashSet};

use rustix::fs::Access;

use super::locks::Locks;
use super::mode::Mode;
use super::staged::Bytes;
use crate::disk::{FileId, Kind, MAX_FILE_BYTES, Stamp};
use crate::error::Error;
use crate::journal::Step;
use crate::path::VisiblePath;
use crate::read::Origin;
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// The most new content in one change, all of which is held in memory.
const MAX_PLAN_BYTES: u64 = 512 << 20;
/// What a change and each of its steps cost on disk beside their content, roughly.
const OVERHEAD: (u64, u64) = (8192, 256);

/// The changes that one transaction is going to make. A path that is to become something else is
/// removed first.
pub(super) struct Plan<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) mode: Mode,
    pub(super) locks: Locks,
    pub(super) actions: Vec<Action>,
    /// What the history has to hold to undo it.
    pub(super) size: u64,
    pub(super) permanent: bool,
    pub(super) vacated: HashSet<RelPath>,
    made: HashMap<RelPath, Kind>,
    rewritten: HashMap<FileId, Stamp>,
    new_bytes: u64,
}

/// A step, with what it takes to carry it out.
pub(super) struct Action {
    pub(super) step: Step,
    pub(super) bytes: Bytes,
    /// The file that must not have changed since it was read.
    pub(super) origin: Option<Origin>,
    pub(super) template: Template,
}

/// The owner and mode of a new file. By default they are what any new file gets.
#[derive(Clone, Debug, Default)]
pub(super) struct Template {
    /// A file to take them from.
    pub(super) like: Option<Origin>,
    /// Whether it is executable, if that is to be set.
    pub(super) executable: Option<bool>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(workspace: &'a Workspace, mode: Mode, locks: Locks) -> Self {
        Self {
            workspace,
            mode,
            locks,
            actions: Vec::new(),
            size: OVERHEAD.0,
            permanent: false,
            vacated: HashSet::new(),
            made: HashMap::new(),
            rewritten: HashMap::new(),
            new_bytes: 0,
        }
    }

    /// Fails if one change cannot take so much new content.
    pub(super) fn check_total(new_bytes: u64) -> Result<(), Error> {
        if new_bytes > MAX_PLAN_BYTES {
            Err(Error::Refused(format!(
                "one call may write {} MiB; change fewer files at once",
                MAX_PLAN_BYTES >> 20
            )))
        } else {
            Ok(())
        }
    }

    /// Gives a file new bytes and, if `executable` is set, a new mode.
    pub(super) fn rewrite(
        &mut self,
        origin: &Origin,
        bytes: Bytes,
        executable: Option<bool>,
    ) -> Result<(), Error> {
        let path = &origin.path;
        let old = origin.stamp;
        let new = Stamp::of(&bytes);
        let old_mode = origin.metadata.mode;
        let new_mode = with_executable(origin.metadata.mode, executable);
        self.workspace.check_unprotected(path)?;
        if (new, new_mode) == (old, old_mode) {
            return Ok(());
        }
        self.check_writable(origin)?;
        if self.vacated.contains(&path.path) {
            return Err(changed_twice(path));
        }
        self.made.insert(path.path.clone(), Kind::File);
        // Hard links are several paths to one file.
        match self.rewritten.insert(origin.metadata.id, new) {
            Some(earlier) if earlier == new => return Ok(()),
            Some(_) => return Err(changed_twice(path)),
            None => self.count(path, new)?,
        }
        self.size += old.len;
        let step = Step::Replace {
            path: path.path.clone(),
            old,
            new,
            old_mode,
            new_mode,
        };
        self.push(Action {
            step,
            bytes,
            origin: Some(origin.clone()),
            template: Template::default(),
        });
        Ok(())
    }

    /// Makes a file that does not exist, and the folders above it.
    pub(super) fn create(
        &mut self,
        path: &VisiblePath,
        bytes: Bytes,
        template: Template,
    ) -> Result<(), Error> {
        let new = Stamp::of(&bytes);
        self.count(path, new)?;
        let staged_in = self.claim(path, Kind::File)?;
        let step = Step::Create {
            path: path.path.clone(),
            staged_in,
            new,
        };
        self.push(Action {
            step,
            bytes,
            origin: None,
            template,
        });
        Ok(())
    }

    /// Removes a file that was read, provided that it still holds the same.
    pub(super) fn delete(&mut self, origin: &Origin) -> Result<(), Error> {
        self.workspace.check_unprotected(&origin.path)?;
        if self.vacated.contains(&origin.path.path) || self.made.contains_key(&origin.path.path) {
            return Err(changed_twice(&origin.path));
        }
        self.vacate(&origin.path.path, origin.stamp.len, Some(origin.clone()));
        Ok(())
    }

    pub(super) fn vacate(&mut self, path: &RelPath, size: u64, origin: Option<Origin>) {
        self.size += size;
        self.vacated.insert(path.clone());
        self.push(Action {
            origin,
            ..Step::Remove { path: path.clone() }.into()
        });
    }

    /// Reserves a free path, and plans the folders above it. Gives the nearest folder that exists
    /// already.
    pub(super) fn claim(&mut self, path: &VisiblePath, kind: Kind) -> Result<RelPath, Error> {
        self.workspace.check_unprotected(path)?;
        if (path.kind.is_some() && !self.vacated.contains(&path.path))
            || self.made.contains_key(&path.path)
        {
            return Err(Error::Exists(path.to_string()));
        }
        let mut existing = RelPath::root();
        let mut missing = Vec::new();
        for folder in path.path.parent().lineage() {
            let on_disk = if self.vacated.contains(&folder) {
                None
            } else {
                self.workspace.kind_of(&folder)?
            };
            match (self.made.get(&folder).copied(), on_disk) {
                (Some(Kind::Directory), _) => {}
                (None, Some(Kind::Directory)) => {
                    existing = folder;
                    break;
                }
                (None, None) => missing.push(folder),
                _ => {
                    return Err(Error::Refused(format!(
                        "{path} cannot be made, since {folder} is not a directory"
                    )));
                }
            }
        }
        for folder in missing.into_iter().rev() {
            self.made.insert(folder.clone(), Kind::Directory);
            self.push(Step::MakeFolder { path: folder }.into());
        }
        self.made.insert(path.path.clone(), kind);
        Ok(existing)
    }

    pub(super) fn push(&mut self, action: Action) {
        self.size += OVERHEAD.1;
        self.actions.push(action);
    }

    /// The superuser may write anything, but a file that has no write bit at all is not meant to be
    /// written.
    fn check_writable(&self, origin: &Origin) -> Result<(), Error> {
        match self
            .workspace
            .disk
            .check_access(&origin.path.path, Access::WRITE_OK)
        {
            Ok(()) if origin.metadata.mode & 0o222 != 0 => Ok(()),
            Err(source) if source.kind() == std::io::ErrorKind::ReadOnlyFilesystem => {
                Err(Error::Write {
                    path: origin.path.to_string(),
                    source,
                })
            }
            // Whether it is still there is checked under its lock.
            Err(source) if source.kind() == std::io::ErrorKind::NotFound => Ok(()),
            _ => Err(Error::NotWritable(origin.path.to_string())),
        }
    }

    fn count(&mut self, path: &VisiblePath, new: Stamp) -> Result<(), Error> {
        self.new_bytes += new.len;
        if new.len > MAX_FILE_BYTES {
            Err(Error::Refused(format!(
                "{path} would grow to {} bytes, over the limit of {MAX_FILE_BYTES}",
                new.len
            )))
        } else {
            Self::check_total(self.new_bytes)
        }
    }
}

impl From<Step> for Action {
    fn from(step: Step) -> Self {
        Self {
            step,
            bytes: Bytes::default(),
            origin: None,
            template: Template::default(),
        }
    }
}

pub(super) fn changed_twice(path: &VisiblePath) -> Error {
    Error::Refused(format!(
        "{path} would be changed in two ways; change it once"
    ))
}

/// As git does, lets those execute a file who may read it.
pub(super) fn with_executable(mode: u32, executable: Option<bool>) -> u32 {
    match executable {
        Some(true) if mode & 0o100 == 0 => mode | (mode & 0o444) >> 2,
        Some(false) => mode & !0o111,
        _ => mode,
    }
}
