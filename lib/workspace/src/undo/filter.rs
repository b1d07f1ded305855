use crate::disk::Kind;
use crate::error::Error;
use crate::relative::RelPath;
use crate::walk::Scope;
use crate::workspace::Workspace;

/// The paths that an undo or a diff is narrowed to. They need not exist any more.
pub(super) struct Filter {
    /// A file, or a folder with all that is in it.
    pub(super) literal: RelPath,
    glob: Option<Scope>,
}

impl Filter {
    pub(super) fn new(workspace: &Workspace, pathspec: &str) -> Result<Self, Error> {
        let path = workspace.resolve_entry(pathspec)?;
        let is_glob = path.kind.is_none() && pathspec.contains(['*', '?', '[', '{']);
        let glob = is_glob
            .then(|| Scope::matching(workspace.resolve("/")?, &path.to_string()))
            .transpose()?;
        // A change that went through a link has recorded the file that it leads to.
        let target = workspace
            .resolve(pathspec)
            .ok()
            .filter(|target| target.kind.is_some());
        Ok(Self {
            literal: target.unwrap_or(path).path,
            glob,
        })
    }

    pub(super) fn selects(&self, path: &RelPath) -> bool {
        let matches = |glob: &Scope| {
            path.lineage()
                .any(|place| glob.selects(&place, Kind::Directory))
        };
        path.below(&self.literal).is_some() || self.glob.as_ref().is_some_and(matches)
    }
}
