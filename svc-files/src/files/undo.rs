//! The history: listing it, and reverting a change.

use std::ops::ControlFlow;

use devkit_proto::files::v1::{
    ListChangesRequest, ListChangesResponse, PastChange, UndoRequest, UndoResponse,
};
use devkit_service::Budget;
use devkit_workspace::{Entry, Reversal};
use devkit_workspace_service::Call;

use super::diff::{Differ, Version};
use crate::error::Error;
use crate::messages;

const LISTED_CHANGES: usize = 20;
/// The room for one listed change's paths.
const PATHS_BYTES: usize = 200;

pub(super) fn list_changes(
    Call {
        workspace, budget, ..
    }: Call<'_>,
    request: ListChangesRequest,
) -> Result<ListChangesResponse, Error> {
    let changes = workspace
        .history()?
        .skip_while(|entry| request.up_to.is_some_and(|last| entry.number > last))
        .take(LISTED_CHANGES)
        .map(|entry| describe(entry, Budget::plain(PATHS_BYTES)));
    let len = |change: &PastChange| {
        change
            .changed
            .iter()
            .flat_map(|group| &group.paths)
            .map(|path| budget.entry_cost(path))
            .sum()
    };
    Ok(ListChangesResponse {
        changes: budget.page(changes, 0, len).0,
    })
}

pub(super) fn undo(call: Call<'_>, request: UndoRequest) -> Result<UndoResponse, Error> {
    let Call {
        workspace, budget, ..
    } = call;
    let (entry, preview) = if request.dry_run {
        let mut differ = Differ::new(call);
        let mut outcome = Ok(());
        let entry = workspace.preview_undo(request.change, |reversal| {
            outcome = show(&mut differ, &reversal);
            if outcome.is_err() || differ.is_full() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        outcome?;
        (entry, Some(differ.finish()))
    } else {
        (workspace.undo(request.change)?, None)
    };
    Ok(UndoResponse {
        undone: Some(describe(entry, budget)),
        preview,
    })
}

fn show(differ: &mut Differ, reversal: &Reversal) -> Result<(), Error> {
    match reversal {
        Reversal::Content { path, now, then } => {
            let [now, then] = [now, then].map(|side| {
                side.as_ref().map(|file| Version {
                    path,
                    bytes: &file.bytes,
                    executable: file.mode & 0o100 != 0,
                })
            });
            differ.change(now, then)?;
        }
        Reversal::Move { from, to } => {
            differ.change(Some(Version::new(from, b"")), Some(Version::new(to, b"")))?
        }
        Reversal::Restore { path } => differ.line(&["Restores ", path]),
        Reversal::Remove { path } => differ.line(&["Removes ", path]),
    }
    Ok(())
}

fn describe(entry: Entry, budget: Budget) -> PastChange {
    let changed = Some(messages::paths(budget, entry.paths));
    PastChange {
        number: entry.number,
        id: entry.id,
        tool: entry.tool,
        time: Some(entry.time.into()),
        changed,
    }
}
