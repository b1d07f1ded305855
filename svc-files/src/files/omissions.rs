//! What a walk over many files left out.

use devkit_proto::files::v1::{self as pb, Paths};
use devkit_workspace::{VisiblePath, Walk};

use crate::error::Error;

/// The room for each list of paths. All of them together must fit beside a full reply.
const LIST_BYTES: usize = 500;

#[derive(Default)]
pub(super) struct Omissions {
    unreadable: List,
    secret: List,
    binary: List,
    protected: List,
    misread: List,
}

#[derive(Default)]
struct List {
    paths: Paths,
    bytes: usize,
}

impl Omissions {
    /// Notes a file that a walk could not use, or gives the error back if the walk has to stop.
    pub(super) fn pass_over(&mut self, error: Error) -> Result<(), Error> {
        use devkit_workspace::Error::{Binary, NotFound, Secret, TooLarge, Unreadable};
        match error {
            Error::Workspace(NotFound(_)) => {}
            Error::Workspace(Binary(path)) => self.binary.add(path),
            Error::Workspace(Secret(path)) => self.secret.add(path),
            Error::Workspace(Unreadable { path, .. } | TooLarge { path, .. })
            | Error::TooLargeToSearch { path, .. } => {
                self.unreadable.add(path);
            }
            Error::Misread { path, .. } => self.misread.add(path),
            error => return Err(error),
        }
        Ok(())
    }

    pub(super) fn add_protected(&mut self, path: &VisiblePath) {
        self.protected.add(path.to_string());
    }

    pub(super) fn report(mut self, walk: &Walk<'_>, has_start: bool) -> pb::Omissions {
        for folder in walk.unreadable() {
            self.unreadable.add(folder.clone());
        }
        pb::Omissions {
            ignored: walk.skipped_ignored(),
            missing_start: !has_start,
            unreadable: self.unreadable.finish(),
            secret: self.secret.finish(),
            binary: self.binary.finish(),
            protected: self.protected.finish(),
            misread: self.misread.finish(),
        }
    }
}

impl List {
    fn add(&mut self, path: String) {
        self.bytes += path.len() + ", ".len();
        if self.bytes <= LIST_BYTES || self.paths.paths.is_empty() {
            self.paths.paths.push(path);
        } else {
            self.paths.omitted += 1;
        }
    }

    fn finish(self) -> Option<Paths> {
        Some(self.paths).filter(|list| !list.paths.is_empty())
    }
}
