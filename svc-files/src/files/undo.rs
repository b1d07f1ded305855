//! The history: listing it, and reverting a change.

use std::ops::ControlFlow;

use devkit_proto::files::v1::{ListChangesRequest, ListChangesResponse, PastChange, UndoRequest, UndoResponse};
use devkit_workspace::{Entry, Reversal, Workspace};

use super::diff::{Differ, Version};
use crate::budget::Budget;
use crate::error::Error;

const LISTED_CHANGES: usize = 20;
/// The room for one listed change's paths, and for the rest of its line.
const LISTED_BYTES: (usize, usize) = (200, 80);

pub(super) fn list_changes(workspace: &Workspace, request: ListChangesRequest) -> Result<ListChangesResponse, Error> {
    let changes = workspace
        .history()?
        .skip_while(|entry| request.up_to.is_some_and(|last| entry.number > last))
        .take(LISTED_CHANGES)
        .map(|entry| describe(entry, Budget::new(LISTED_BYTES.0)));
    let len = |change: &PastChange| {
        change.changed.iter().flat_map(|it| &it.paths).map(|path| path.len() + 2).sum::<usize>() + LISTED_BYTES.1
    };
    Ok(ListChangesResponse { changes: Budget::of(workspace).page(changes, 0, len).0 })
}

pub(super) fn undo(workspace: &Workspace, request: UndoRequest) -> Result<UndoResponse, Error> {
    let (entry, preview) = if request.dry_run {
        let mut differ = Differ::new(workspace);
        let entry = workspace.preview_undo(request.change, |reversal| {
            show(&mut differ, &reversal);
            if differ.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        (entry, Some(differ.finish()))
    } else {
        (workspace.undo(request.change)?, None)
    };
    Ok(UndoResponse { undone: Some(describe(entry, Budget::of(workspace))), preview })
}

fn show(differ: &mut Differ, reversal: &Reversal) {
    match reversal {
        Reversal::Content { path, now, then } => {
            let [now, then] = [now, then].map(|side| {
                side.as_ref().map(|file| Version { path, bytes: &file.bytes, executable: file.mode & 0o100 != 0 })
            });
            differ.change(now, then);
        }
        Reversal::Move { from, to } => differ.change(Some(Version::new(from, b"")), Some(Version::new(to, b""))),
        Reversal::Restore { path } => differ.line(&["Restores ", path]),
        Reversal::Remove { path } => differ.line(&["Removes ", path]),
    }
}

fn describe(entry: Entry, budget: Budget) -> PastChange {
    let changed = Some(budget.paths(entry.paths));
    PastChange { number: entry.number, id: entry.id, tool: entry.tool, time: Some(entry.time.into()), changed }
}
