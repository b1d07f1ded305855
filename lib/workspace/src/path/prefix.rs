//! Paths that start outside the root: with its own host path, or with somebody's idea of another
//! folder.

use std::path::{Component, Path};

use crate::error::Error;
use crate::relative::RelPath;
use crate::workspace::Workspace;

impl Workspace {
    /// The root-relative form of a caller's path. The root's host path is dropped from its start,
    /// unless that path also exists inside the root.
    pub(crate) fn strip_root<'a>(&self, path: &'a Path) -> Result<&'a Path, Error> {
        let has = |name: Component<'_>| self.disk.has_entry(&RelPath::root().join(name));
        let exists_inside = |host: &Path| {
            let inside = host.strip_prefix("/").unwrap_or(host);
            inside
                .components()
                .next()
                .is_none_or(|top| top != Component::ParentDir && has(top))
                && self.disk.has_entry(&RelPath::root().join(inside))
        };
        if let Some((host, rest)) = self.split_host(path)
            && !exists_inside(host)
        {
            return Ok(rest);
        }
        let is_foreign = match path.components().take(3).collect::<Vec<_>>()[..] {
            [home @ Component::Normal(name), ..] => name == "~" && !has(home),
            [Component::RootDir, top @ Component::Normal(_), second] => {
                !has(top) && Path::new("/").join(top).join(second).is_dir()
            }
            _ => false,
        };
        if is_foreign {
            return Err(Error::HostPath(RelPath::root().join(path).to_string()));
        }
        Ok(path.strip_prefix("/").unwrap_or(path))
    }

    /// The name of the root that a path starts with, and the rest.
    pub(super) fn split_host<'a>(&self, path: &'a Path) -> Option<(&Path, &'a Path)> {
        self.root
            .names
            .iter()
            .find_map(|host| Some((&**host, path.strip_prefix(host).ok()?)))
    }
}
