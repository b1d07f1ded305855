use devkit_proto::files::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::local_time;
use crate::services::Services;
use crate::tool::{Effect, Group, Reply, Tool};

/// Revert a write by any file or md_ tool: the change number from its reply, or else the latest, which may be another
/// client's. Refuses if its files have changed since. list=true only shows recent changes.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Undo {
    /// The change's number. By default the latest that is not undone yet.
    change: Option<u64>,
    /// List the latest 20 changes instead.
    #[serde(default)]
    list: bool,
    /// Give the diff, but change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Undo {
    const NAME: &str = "undo";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, services: &Services) -> Result<Reply, Status> {
        if self.list {
            let changes = services.files().list_changes(pb::ListChangesRequest {}).await?.into_inner().changes;
            return Ok(Reply::new(changes.into_iter().map(summary).collect::<Vec<_>>().join("\n")));
        }
        let request = pb::UndoRequest { change: self.change, dry_run: self.dry_run };
        let done = services.files().undo(request).await?.into_inner();
        let pb::PastChange { number, tool, changed, .. } = done.undone.unwrap_or_default();
        let changed = changed.unwrap_or_default();
        Ok(match done.preview {
            Some(diff) => Reply::diff(diff).note(format!("would undo {number} ({tool})")),
            None => Reply::new(changed.paths.join("\n"))
                .note(format!("undid {number} ({tool})"))
                .unlisted(changed.omitted, "paths"),
        })
    }
}

fn summary(change: pb::PastChange) -> String {
    let pb::Paths { mut paths, omitted } = change.changed.unwrap_or_default();
    paths.extend((omitted > 0).then(|| format!("and {omitted} more")));
    let time = local_time(change.time.unwrap_or_default().seconds);
    format!("change {} {time} {}: {}", change.number, change.tool, paths.join(", "))
}
