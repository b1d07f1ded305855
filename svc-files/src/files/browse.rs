//! Listing entries: one folder's, or those that match a glob.

use devkit_proto::files::v1::{
    self as pb, Entry, FindRequest, FindResponse, ListRequest, ListResponse,
};
use devkit_service::Budget;
use devkit_workspace::{Kind, VisiblePath};
use devkit_workspace_service::Call;

use super::omissions::Omissions;
use crate::error::Error;

pub(super) fn list(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: ListRequest,
) -> Result<ListResponse, Error> {
    let entries = workspace.list(&workspace.resolve(&request.path)?)?;
    let (entries, next_offset) = page(budget, entries, request.offset);
    Ok(ListResponse {
        entries,
        next_offset,
    })
}

pub(super) fn find(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: FindRequest,
) -> Result<FindResponse, Error> {
    let scope = workspace.glob(&request.pattern)?;
    let has_start = scope.has_start();
    let mut walk = workspace.walk(scope, request.include_ignored);
    let (entries, next_offset) = page(budget, &mut walk, request.offset);
    workspace.check_cancelled()?;
    Ok(FindResponse {
        entries,
        next_offset,
        omissions: Some(Omissions::default().report(&walk, has_start)),
    })
}

pub(super) fn page(
    budget: Budget,
    paths: impl IntoIterator<Item = VisiblePath>,
    offset: u64,
) -> (Vec<Entry>, Option<u64>) {
    let entries = paths.into_iter().map(|path| Entry {
        path: path.to_string(),
        kind: kind(path.kind()).into(),
    });
    budget.page(entries, offset, |entry| {
        entry.path.len() + usize::from(entry.kind() == pb::Kind::Directory)
    })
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
