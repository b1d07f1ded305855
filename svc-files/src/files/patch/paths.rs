//! What git puts before the paths of a patch.

use std::path::{Path, PathBuf};

use devkit_workspace::{Kind, Workspace};

use crate::error::Error;
use crate::unified::FilePatch;

/// Git's paths start at the top of the repository. If the root is a folder of one, and the patch
/// has such paths, this makes them start at the root.
pub(super) fn from_root<'a>(
    workspace: &Workspace,
    mut parts: Vec<FilePatch<'a>>,
) -> Result<Vec<FilePatch<'a>>, Error> {
    let Some(prefix) = workspace.repository_prefix() else {
        return Ok(parts);
    };
    let plain = |part: &FilePatch<'_>, path: &Path| {
        if part.may_have_prefixes {
            without_prefix(path)
        } else {
            path.to_owned()
        }
    };
    let kind = |path: &Path| workspace.resolve_entry(path).ok()?.kind();
    // The root may have a folder of its own name, as Python's packages do.
    let has_namesake = kind(&prefix) == Some(Kind::Directory);
    let starts_at_top = |part: &FilePatch<'_>| {
        let path = plain(part, &part.old);
        let is_only_there = |rest| kind(&path).is_none() && kind(rest).is_some();
        path.strip_prefix(&prefix)
            .is_ok_and(|rest| !has_namesake || is_only_there(rest))
    };
    if !parts.iter().any(starts_at_top) {
        return Ok(parts);
    }
    for part in &mut parts {
        let [old, new] = [&part.old, &part.new].map(|path| {
            let path = plain(part, path);
            let outside = |_| devkit_workspace::Error::Refused(format!(
                "{} is in the repository, but outside the root, which is its folder {}; leave that part out of the patch",
                path.display(),
                prefix.display()
            ));
            path.strip_prefix(&prefix).map(Path::to_owned).map_err(outside)
        });
        part.old = old?;
        part.new = new?;
        part.may_have_prefixes = false;
    }
    Ok(parts)
}

pub(super) fn without_prefix(path: &Path) -> PathBuf {
    let rest = ["a", "b"]
        .iter()
        .find_map(|prefix| path.strip_prefix(prefix).ok());
    rest.filter(|rest| !rest.as_os_str().is_empty())
        .unwrap_or(path)
        .to_owned()
}
