//! The history: listing it, and reverting a change.

use devkit_proto::files::v1::{
    ListChangesRequest, ListChangesResponse, PastChange, UndoRequest, UndoResponse,
};
use devkit_service::Budget;
use devkit_workspace::{Entry, Reversal};
use devkit_workspace_service::Call;

use super::diff::Differ;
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
        let entry = workspace.preview_undo(request.change, |reversal| {
            show(&mut differ, &reversal);
            differ.flow()
        })?;
        (entry, Some(differ.finish()))
    } else {
        (workspace.undo(request.change)?, None)
    };
    Ok(UndoResponse {
        undone: Some(describe(entry, budget)),
        preview,
    })
}

fn show(differ: &mut Differ, reversal: &Reversal) {
    let version = |path: &str, bytes: &[u8], mode: u32| devkit_workspace::FileVersion {
        path: path.to_owned(),
        bytes: bytes.to_vec().into(),
        executable: mode & 0o100 != 0,
    };
    match reversal {
        Reversal::Content { path, now, then } => {
            let [now, then] = [now, then].map(|side| {
                side.as_ref()
                    .map(|file| version(path, &file.bytes, file.mode))
            });
            differ.change(now.as_ref(), then.as_ref());
        }
        Reversal::Move { from, to } => {
            differ.change(Some(&version(from, b"", 0)), Some(&version(to, b"", 0)))
        }
        Reversal::Restore { path } => differ.line(&["Restores ", path]),
        Reversal::Remove { path } => differ.line(&["Removes ", path]),
    }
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
