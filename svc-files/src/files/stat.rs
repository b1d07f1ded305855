use devkit_proto::files::v1::{Account, StatRequest, StatResponse};
use devkit_workspace_service::Call;
use nix::unistd::{Group, User};

use super::browse;
use crate::error::Error;

pub(super) fn stat(
    Call { workspace, .. }: Call<'_>,
    request: StatRequest,
) -> Result<StatResponse, Error> {
    let path = workspace.resolve(&request.path)?;
    let metadata = workspace.metadata(&path)?;
    let access = workspace.access(&path);
    let owner = User::from_uid(metadata.uid.into())
        .ok()
        .flatten()
        .map(|user| user.name);
    let group = Group::from_gid(metadata.gid.into())
        .ok()
        .flatten()
        .map(|group| group.name);
    Ok(StatResponse {
        kind: browse::kind(Some(metadata.kind)).into(),
        size: metadata.len,
        readable: access.read,
        writable: access.write,
        executable: access.execute,
        owner: Some(Account {
            id: metadata.uid,
            name: owner,
        }),
        group: Some(Account {
            id: metadata.gid,
            name: group,
        }),
        access_time: Some(metadata.accessed.into()),
        modify_time: Some(metadata.modified.into()),
        change_time: Some(metadata.changed.into()),
        birth_time: Some(workspace.birth(&path).unwrap_or(metadata.changed).into()),
    })
}
