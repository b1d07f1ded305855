//! The net effect of a patch, as a plan or as a diff.

use std::collections::{BTreeMap, HashSet};

use devkit_proto::files::v1::UnifiedDiff;
use devkit_workspace::{Plan, Template, VisiblePath};

use super::Tree;
use super::content::Content;
use crate::error::Error;
use crate::files::diff::{Differ, Version};

impl Tree<'_> {
    /// Everything goes before anything comes, since a file may take the place of a folder or the other way round.
    pub(in crate::files::patch) fn plan(mut self, plan: &mut Plan<'_>) -> Result<(), Error> {
        if let Some(path) = self.displaced.keys().next() {
            return Err(devkit_workspace::Error::Exists(path.to_string()).into());
        }
        let files = std::mem::take(&mut self.files);
        let mut renames = renames(&files);
        let touched: HashSet<_> = files.keys().map(VisiblePath::as_path).collect();
        renames.retain(|_, (to, content)| {
            let is_free = to.kind().is_none() && !to.as_path().ancestors().skip(1).any(|it| touched.contains(it));
            is_free && content.patched.is_none() && content.executable.is_none()
        });

        let gone = || files.iter().filter(|(path, now)| now.is_none() && is_file(path)).map(|(path, _)| path);
        for path in gone() {
            match renames.get(path) {
                Some((to, _)) => plan.rename(path, to)?,
                None => plan.delete(&self.disk.read(path)?.0)?,
            }
        }
        let present: Vec<_> = files.iter().filter_map(|(path, now)| now.as_ref().map(|_| path)).collect();
        gone().try_for_each(|path| plan.remove_emptied(path, &present))?;

        let renamed: HashSet<_> = renames.values().map(|(to, _)| *to).collect();
        for (path, content) in files.iter().filter(|(path, _)| !renamed.contains(path)) {
            let Some(content) = content else { continue };
            let bytes = content.bytes(&mut self.disk)?.to_vec();
            if is_file(path) {
                let executable = self.is_executable(content)?;
                let is_own = content.source.as_ref() == Some(path);
                plan.rewrite(
                    &self.disk.read(path)?.0,
                    bytes,
                    if is_own { content.executable } else { Some(executable) },
                )?;
            } else {
                let like = content.source.as_ref().map(|source| self.disk.read(source)).transpose()?.map(|it| it.0);
                plan.create(path, bytes, Template { like, executable: content.executable })?;
            }
        }
        Ok(())
    }

    pub(in crate::files::patch) fn preview(&mut self) -> Result<UnifiedDiff, Error> {
        let (mut differ, files) = (Differ::new(self.workspace), self.files.clone());
        let mut renames = renames(&files);
        renames.retain(|_, (to, _)| !is_file(to));
        let renamed: BTreeMap<_, _> = renames.iter().map(|(from, (to, _))| (*to, *from)).collect();
        for (path, new) in files.iter().filter(|(path, _)| !renames.contains_key(path)) {
            let old_path = renamed.get(path).copied().unwrap_or(path);
            let is_rewritten = old_path == path || new.as_ref().is_some_and(|new| new.patched.is_some());
            let mut load = |content: Option<&Content>| {
                let Some(content) = content else { return Ok::<_, Error>(None) };
                let bytes = if is_rewritten { content.bytes(&mut self.disk)? } else { Default::default() };
                Ok(Some((bytes, self.is_executable(content)?)))
            };
            let sides = [
                (old_path.to_string(), load(Content::on_disk(old_path).as_ref())?),
                (path.to_string(), load(new.as_ref())?),
            ];
            let [old, new] = sides.each_ref().map(|(path, side)| {
                side.as_ref().map(|(bytes, executable)| Version { path, bytes, executable: *executable })
            });
            differ.change(old, new);
        }
        Ok(differ.finish())
    }

    fn is_executable(&self, content: &Content) -> Result<bool, Error> {
        Ok(match (content.executable, &content.source) {
            (None, Some(source)) => self.workspace.metadata(source)?.mode & 0o100 != 0,
            (executable, _) => executable.unwrap_or(false),
        })
    }
}

/// For each path that ends up free, where its file went.
fn renames(files: &BTreeMap<VisiblePath, Option<Content>>) -> BTreeMap<&VisiblePath, (&VisiblePath, &Content)> {
    let moved = files.iter().filter_map(|(to, content)| {
        let content = content.as_ref().filter(|content| !content.is_copy)?;
        let from = content.source.as_ref().filter(|from| matches!(files.get(from), Some(None)))?;
        Some((from, (to, content)))
    });
    moved.collect()
}

fn is_file(path: &VisiblePath) -> bool {
    path.kind() == Some(devkit_workspace::Kind::File)
}
