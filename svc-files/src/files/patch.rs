//! Applying unified diffs. `parse` reads one, `locate` finds each hunk's place, `apply` gives the new text, and
//! `tree` folds the files' fates into one plan. Only the last of them looks at the workspace.

mod apply;
mod hunk;
mod locate;
mod names;
mod parse;
mod tree;

use devkit_proto::files::v1::{PatchRequest, PatchResponse};
use devkit_workspace::{Mode, Workspace};

pub(crate) use self::locate::Misfit;
pub(super) use self::parse::CUT_MARKER;
pub(crate) use self::parse::SyntaxError;
use self::tree::Tree;
use crate::error::Error;

pub(super) fn patch(workspace: &Workspace, request: PatchRequest) -> Result<PatchResponse, Error> {
    let files = parse::parse(&request.patch)?;
    let (response, change) = workspace.transact("patch", Mode::of(request.dry_run), |plan| {
        let mut tree = Tree::new(workspace, request.force);
        for (index, file) in files.iter().enumerate() {
            tree.apply(file, &files[index + 1..])?;
        }
        let guessed_encodings = tree.guessed_encodings();
        let preview = request.dry_run.then(|| tree.preview()).transpose()?;
        tree.plan(plan)?;
        Ok::<_, Error>(PatchResponse { change: None, preview, guessed_encodings })
    })?;
    Ok(PatchResponse { change, ..response })
}
