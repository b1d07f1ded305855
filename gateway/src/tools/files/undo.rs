use devkit_proto::files::v1 as pb;
use devkit_proto::service::v1::Reason;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::local_time;
use super::notes::in_one_line;
use crate::own_writes::{BareUndo, Outcome};
use crate::tool::{Call, Effect, Group, Reply, Tool};

/// Revert a write by any file or md_ tool: the change number from its reply, or else your own latest, and further
/// back when repeated. Refuses if its files have changed since. list=true only shows recent changes.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Undo {
    /// The change's number. By default this connection's latest that is not undone yet.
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
    const EFFECT: Effect = Effect::Reverts;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        if self.list {
            return Ok(Reply::new(history(call).await?.into_iter().map(summary).collect::<Vec<_>>().join("\n")));
        }
        let change = if self.change.is_some() { self.change } else { meant(call).await? };
        let request = pb::UndoRequest { change, dry_run: self.dry_run };
        let done = call.services.files().undo(request).await?.into_inner();
        let pb::PastChange { number, tool, changed, .. } = done.undone.unwrap_or_default();
        if !self.dry_run {
            call.own_writes.forget(number);
        }
        let changed = changed.unwrap_or_default();
        Ok(match done.preview {
            Some(diff) => Reply::diff(diff).note(format!("would undo {number} ({tool})")),
            None => Reply::new(changed.paths.join("\n"))
                .note(format!("undid {number} ({tool})"))
                .unlisted(changed.omitted, "paths"),
        })
    }
}

/// The change that a bare `undo` stands for. Nothing is the latest of all.
async fn meant(call: Call<'_>) -> Result<Option<u64>, Status> {
    let (doubt, own) = match call.own_writes.bare_undo() {
        BareUndo::LatestOfAll => return Ok(None),
        BareUndo::Own(number) => return Ok(Some(number)),
        BareUndo::Shared(number) if history(call).await?.first().is_some_and(|latest| latest.number == number) => {
            return Ok(Some(number));
        }
        BareUndo::Shared(number) => ("the latest change was not made through this endpoint", Some(number)),
        BareUndo::NoneLeft => ("this connection has no change left", None),
        BareUndo::Unclear { latest_call, earlier } => match latest_call {
            Outcome::Failed => ("your latest writing call failed", earlier),
            Outcome::NotKept => ("your latest write was not kept in the history", earlier),
            Outcome::ChangedNothing | Outcome::Kept => ("your latest writing call changed nothing", earlier),
        },
    };
    let history = history(call).await?;
    let advice = match (own, history.first()) {
        (Some(number), _) => {
            let known = history.iter().find(|change| change.number == number);
            format!("to take back your earlier write, pass change={number}{}", known.map(in_brief).unwrap_or_default())
        }
        (None, Some(latest)) => {
            format!(
                "the latest of all is not yours; to take it back, pass change={}{}",
                latest.number,
                in_brief(latest)
            )
        }
        (None, None) => "the history is empty".to_owned(),
    };
    Err(Reason::InvalidInput.status(format!("nothing was undone, since {doubt}; {advice}")))
}

async fn history(call: Call<'_>) -> Result<Vec<pb::PastChange>, Status> {
    Ok(call.services.files().list_changes(pb::ListChangesRequest {}).await?.into_inner().changes)
}

fn in_brief(change: &pb::PastChange) -> String {
    format!(" ({}: {})", change.tool, in_one_line(change.changed.clone().unwrap_or_default()))
}

fn summary(change: pb::PastChange) -> String {
    let time = local_time(change.time.unwrap_or_default().seconds);
    format!("change {} {time} {}: {}", change.number, change.tool, in_one_line(change.changed.unwrap_or_default()))
}
