//! What a staged tree differs by from the disk: as steps to take, or as a preview.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use super::plan::{Plan, Template, with_executable};
use super::staged_file::{FileVersion, StagedFile};
use super::transaction::Transaction;
use crate::disk::Kind;
use crate::error::Error;
use crate::path::VisiblePath;
use crate::relative::RelPath;

/// A path, and what it holds in the end.
type Staged = (VisiblePath, Option<StagedFile>);

impl<'a> Transaction<'a> {
    /// Everything goes before anything comes, since a file may take the place of a folder or the
    /// other way round.
    pub(super) fn into_plan(mut self) -> Result<Plan<'a>, Error> {
        let staged: Vec<_> = std::mem::take(&mut self.staged).into_values().collect();
        let touched: HashSet<_> = staged.iter().map(|(path, _)| &path.path).collect();
        let mut renames = renames(&staged);
        // Otherwise the file is deleted, and made anew from its bytes.
        renames.retain(|_, (to, file)| {
            let is_free = to.kind.is_none()
                && !to
                    .path
                    .parent()
                    .lineage()
                    .any(|folder| touched.contains(&folder));
            is_free && file.bytes.is_none() && file.executable.is_none()
        });

        let gone = staged
            .iter()
            .filter(|(path, file)| file.is_none() && self.is_on_disk(path));
        let gone: Vec<_> = gone.map(|(path, _)| path).collect();
        for path in &gone {
            if let Some((to, _)) = renames.get(&path.path) {
                self.plan.rename(path, to)?;
            } else {
                let origin = self.origin_of(path)?;
                self.plan.delete(&origin)?;
            }
        }
        let present: Vec<_> = staged
            .iter()
            .filter(|(_, file)| file.is_some())
            .map(|(path, _)| path)
            .collect();
        self.plan.remove_emptied(&gone, &present)?;

        let renamed: HashSet<_> = renames.values().map(|(to, _)| &to.path).collect();
        for (path, file) in staged
            .iter()
            .filter(|(path, _)| !renamed.contains(&path.path))
        {
            if let Some(file) = file {
                self.plan_file(path, file)?;
            }
        }
        Ok(self.plan)
    }

    fn plan_file(&mut self, path: &VisiblePath, file: &StagedFile) -> Result<(), Error> {
        let bytes = self.bytes_of(file)?;
        if let Some(source) = file.source.as_ref().filter(|_| self.is_moved(path)) {
            let origin = self.origin_of(source)?;
            return self.plan.rewrite(
                &origin,
                bytes,
                with_executable(origin.metadata.mode, file.executable),
            );
        }
        if !self.is_on_disk(path) {
            let like = file
                .source
                .as_ref()
                .map(|source| self.origin_of(source))
                .transpose()?;
            return self.plan.create(
                path,
                bytes,
                Template {
                    like,
                    executable: file.executable,
                },
            );
        }
        let is_own = file
            .source
            .as_ref()
            .is_some_and(|source| source.path == path.path);
        let executable = if is_own {
            file.executable
        } else {
            Some(self.is_executable(file)?)
        };
        let origin = self.origin_of(path)?;
        self.plan.rewrite(
            &origin,
            bytes,
            with_executable(origin.metadata.mode, executable),
        )
    }

    /// Shows each staged file as it is on disk and as it is to be, in path order, until `show`
    /// breaks.
    pub fn preview(
        &mut self,
        mut show: impl FnMut(Option<FileVersion>, Option<FileVersion>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let staged: Vec<_> = self.staged.values().cloned().collect();
        let mut renames = renames(&staged);
        renames.retain(|_, (to, _)| !self.is_on_disk(to));
        for (path, new) in staged
            .iter()
            .filter(|(path, _)| !renames.contains_key(&path.path))
        {
            let source = new.as_ref().and_then(|new| new.source.as_ref());
            let renamed_from = source.filter(|from| {
                renames
                    .get(&from.path)
                    .is_some_and(|(to, _)| to.path == path.path)
            });
            let needs_bytes =
                renamed_from.is_none() || new.as_ref().is_some_and(|new| new.bytes.is_some());
            let old_path = renamed_from.unwrap_or(path);
            let old = StagedFile::on_disk(old_path)
                .map(|old| self.version(old_path, &old, needs_bytes))
                .transpose()?;
            let new = new
                .as_ref()
                .map(|new| self.version(path, new, needs_bytes))
                .transpose()?;
            if show(old, new).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn version(
        &mut self,
        path: &VisiblePath,
        file: &StagedFile,
        needs_bytes: bool,
    ) -> Result<FileVersion, Error> {
        let bytes = if needs_bytes {
            self.bytes_of(file)?
        } else {
            Default::default()
        };
        Ok(FileVersion {
            path: path.to_string(),
            bytes,
            executable: self.is_executable(file)?,
        })
    }

    /// Whether a file is there that no step has taken away yet.
    fn is_on_disk(&self, path: &VisiblePath) -> bool {
        path.kind == Some(Kind::File) && !self.plan.vacated.contains(&path.path)
    }

    fn is_executable(&self, file: &StagedFile) -> Result<bool, Error> {
        Ok(match (file.executable, &file.source) {
            (None, Some(source)) => self.workspace.metadata(source)?.mode & 0o100 != 0,
            (executable, _) => executable.unwrap_or(false),
        })
    }
}

/// For each path that ends up free, where its file went.
fn renames(staged: &[Staged]) -> HashMap<&RelPath, (&VisiblePath, &StagedFile)> {
    let freed: HashSet<_> = staged
        .iter()
        .filter(|(_, file)| file.is_none())
        .map(|(path, _)| &path.path)
        .collect();
    let moved = staged.iter().filter_map(|(to, file)| {
        let file = file.as_ref().filter(|file| !file.is_copy)?;
        let from = file
            .source
            .as_ref()
            .filter(|from| freed.contains(&from.path))?;
        Some((&from.path, (to, file)))
    });
    moved.collect()
}
