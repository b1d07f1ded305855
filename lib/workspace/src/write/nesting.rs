//! Roots inside roots. Each has a journal of its own, but their writers must keep each other out.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::disk::Disk;
use crate::error::{Error, is_missing_or_forbidden};
use crate::journal::{Journal, pending_folder};
use crate::relative::RelPath;
use crate::workspace::Workspace;

/// The root, or a folder above it.
pub(super) struct Level {
    pub(super) folder: File,
    /// If it has a journal, the handle whose lock keeps new writers back while one waits for all of
    /// it.
    pub(super) queue: Option<File>,
    /// It is this program's root, or another's. Any other folder may become one.
    pub(super) is_root: bool,
}

impl Workspace {
    /// The outermost first, and the root itself last.
    pub(super) fn levels(&self) -> io::Result<Vec<Level>> {
        let folder = self.disk.open_folder(&RelPath::root())?;
        let mut levels = vec![Level {
            folder,
            queue: self.disk.open_folder(&pending_folder()).ok(),
            is_root: true,
        }];
        for path in self.host_path().ancestors().skip(1) {
            let folder = match File::open(path) {
                Err(error) if is_missing_or_forbidden(&error) => continue,
                opened => opened?,
            };
            let queue = has_journal(path)
                .then(|| File::open(path.join(pending_folder().as_path())).ok())
                .flatten();
            levels.push(Level {
                folder,
                is_root: queue.is_some(),
                queue,
            });
        }
        levels.reverse();
        Ok(levels)
    }

    /// Fails if a writer on an outer root has died while it was changing one of some paths. Only a
    /// program on that root may end its change.
    pub(super) fn check_outer_journals(&self, paths: &[&RelPath]) -> Result<(), Error> {
        for (height, outer) in self
            .host_path()
            .ancestors()
            .enumerate()
            .skip(1)
            .filter(|(_, path)| has_journal(path))
        {
            let (Ok(disk), Ok(way)) =
                (Disk::open_root(outer), self.host_path().strip_prefix(outer))
            else {
                continue;
            };
            let journal = Journal {
                disk: &disk,
                ..self.journal()
            };
            let paths: Vec<_> = paths
                .iter()
                .map(|path| RelPath::root().join(way).join(path.as_path()))
                .collect();
            if journal.has_abandoned() && journal.is_changing(&paths.iter().collect::<Vec<_>>()) {
                return Err(Error::Refused(format!(
                    "a write to the same files was interrupted in a Devkit whose root is {}; any call there ends it, so \
                     have the user make one and then retry",
                    vec![".."; height].join("/")
                )));
            }
        }
        Ok(())
    }
}

/// In a folder such as /tmp, anyone could make a journal and hold its lock, so only its owner's
/// counts.
fn has_journal(folder: &Path) -> bool {
    let is_owners = |found: Metadata| {
        found.is_dir()
            && folder
                .metadata()
                .is_ok_and(|root| root.uid() == found.uid())
    };
    folder
        .join(pending_folder().as_path())
        .metadata()
        .is_ok_and(is_owners)
}
