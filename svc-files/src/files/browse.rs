//! Listing entries: one folder's, or those that match a glob.

use devkit_proto::files::v1::{self as pb, Entry, FindRequest, FindResponse, ListRequest, ListResponse, Omissions};
use devkit_workspace::{Kind, VisiblePath, Walk, Workspace};

use crate::budget::Budget;
use crate::error::Error;

const MAX_UNREADABLE: usize = 10;

pub(super) fn list(workspace: &Workspace, request: ListRequest) -> Result<ListResponse, Error> {
    let entries = workspace.list(&workspace.resolve(&request.path)?)?;
    let (entries, next_offset) = page(workspace, entries, request.offset);
    Ok(ListResponse { entries, next_offset })
}

pub(super) fn find(workspace: &Workspace, request: FindRequest) -> Result<FindResponse, Error> {
    let scope = workspace.glob(&request.pattern)?;
    let has_start = scope.has_start();
    let mut walk = workspace.walk(scope, request.include_ignored);
    let (entries, next_offset) = page(workspace, &mut walk, request.offset);
    workspace.check_cancelled()?;
    Ok(FindResponse { entries, next_offset, omissions: Some(omissions(&walk, has_start, Vec::new())) })
}

pub(super) fn page(
    workspace: &Workspace,
    paths: impl IntoIterator<Item = VisiblePath>,
    offset: u64,
) -> (Vec<Entry>, Option<u64>) {
    let entries = paths.into_iter().map(|path| Entry { path: path.to_string(), kind: kind(path.kind()).into() });
    Budget::of(workspace).page(entries, offset, |it| it.path.len() + usize::from(it.kind() == pb::Kind::Directory))
}

pub(super) fn kind(kind: Option<Kind>) -> pb::Kind {
    match kind {
        Some(Kind::File) => pb::Kind::File,
        Some(Kind::Directory) => pb::Kind::Directory,
        Some(Kind::Symlink) => pb::Kind::Symlink,
        Some(Kind::Special) => pb::Kind::Special,
        None => pb::Kind::Unspecified,
    }
}

/// What a walk left out, with the files that its caller could not read.
pub(super) fn omissions(walk: &Walk<'_>, has_start: bool, files: Vec<String>) -> Omissions {
    let unreadable = walk.unreadable().iter().cloned().chain(files).take(MAX_UNREADABLE).collect();
    Omissions { ignored: walk.skipped_ignored(), missing_start: !has_start, unreadable }
}

/// Decides about a file that a walk could not use. A walk passes over what is binary or has vanished, and goes on
/// after what is unreadable, which it notes.
pub(super) fn pass_over(error: Error, unreadable: &mut Vec<String>) -> Result<(), Error> {
    use devkit_workspace::Error::{Binary, NotFound, TooLarge, Unreadable};
    match error {
        Error::Workspace(Binary(_) | NotFound(_)) => {}
        Error::Workspace(Unreadable { path, .. } | TooLarge { path, .. }) => {
            unreadable.extend((unreadable.len() < MAX_UNREADABLE).then_some(path));
        }
        error => return Err(error),
    }
    Ok(())
}
