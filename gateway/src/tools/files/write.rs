//! Changing the text of files.

use devkit_proto::files::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::range;
use crate::tool::{Call, Effect, Group, Reply, Tool};

/// Replace part of a file with content. Prefer old_text: exact text that occurs once. Or give
/// line_range "from:to" to replace whole lines; it counts from 0 and excludes to, so grep's line N
/// is "N-1:N", "N:N" inserts after line N and ":" is the whole file. With both, old_text is sought
/// in the range.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Edit {
    /// The file.
    path: String,
    /// The new text; empty to delete. Whole lines need no final newline.
    content: String,
    /// The text to replace, which must occur exactly once.
    old_text: Option<String>,
    /// `from:to`, counting from 0 and without `to`. An empty or open range past the end appends.
    line_range: Option<String>,
    /// Give the diff, but change nothing.
    #[serde(default)]
    dry_run: bool,
    /// Write even what looks like a slip.
    #[serde(default)]
    force: bool,
}

impl Tool for Edit {
    const NAME: &str = "edit";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let Self {
            path,
            content,
            old_text,
            line_range,
            dry_run,
            force,
        } = self;
        let lines = line_range.as_deref().map(range::strict).transpose()?;
        let edit = call
            .files()
            .edit(pb::EditRequest {
                path,
                content,
                lines,
                old_text,
                dry_run,
                force,
            })
            .await?
            .into_inner();
        Ok(Reply::written("ok", edit.change, edit.preview).guessed(edit.guessed_encoding))
    }
}

/// Replace every match of a regex in a file, directory or glob, all or nothing; gives the changed
/// paths. $1 in replacement needs groups=true. Matches within lines, unless pattern holds \n or
/// (?s).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Sed {
    /// A regex, as in Go. `^` and `$` match at each line.
    pattern: String,
    /// The new text.
    replacement: String,
    /// A file, a directory or a glob.
    pathspec: String,
    /// Whether `$1`, `${name}` and `\1` expand. Needed if `replacement` names a group that the
    /// pattern has.
    groups: Option<bool>,
    /// Give the diff, but change nothing.
    #[serde(default)]
    dry_run: bool,
    /// Also change what git ignores.
    #[serde(default)]
    include_ignored: bool,
    /// Write even what looks like a slip.
    #[serde(default)]
    force: bool,
}

impl Tool for Sed {
    const NAME: &str = "sed";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let Self {
            pattern,
            replacement,
            pathspec,
            groups,
            dry_run,
            include_ignored,
            force,
        } = self;
        let request = pb::SubstituteRequest {
            pattern,
            replacement,
            pathspec: pathspec.clone(),
            include_ignored,
            dry_run,
            force,
            groups,
        };
        let done = call.files().substitute(request).await?.into_inner();
        let changed = done.changed.unwrap_or_default();
        let count = match done.replacements {
            0 => "no match".to_owned(),
            1 => "1 replacement".to_owned(),
            many => format!("{many} replacements"),
        };
        let is_idle = done.replacements > 0 && changed.paths.is_empty();
        Ok(
            Reply::written(&changed.paths.join("\n"), done.change, done.preview)
                .note(count)
                .note(is_idle.then(|| "nothing had to change".to_owned()))
                .unlisted(if dry_run { 0 } else { changed.omitted }, "changed files")
                .omissions(done.omissions, &pathspec)
                .guessed(done.guessed_encodings),
        )
    }
}

/// Apply a unified or git diff, all or nothing: the cheapest way to make several edits, also across
/// files. Each file needs "--- path" and "+++ path" (/dev/null to create or delete). A bare "@@"
/// will do if the old lines are unique.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Patch {
    /// The diff. It may create, delete, rename and copy files, and change their modes.
    patch: String,
    /// Give the diff as it would be applied, but change nothing.
    #[serde(default)]
    dry_run: bool,
    /// Write even what looks like a slip.
    #[serde(default)]
    force: bool,
}

impl Tool for Patch {
    const NAME: &str = "patch";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Changes;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let request = pb::PatchRequest {
            patch: self.patch,
            dry_run: self.dry_run,
            force: self.force,
        };
        let done = call.files().patch(request).await?.into_inner();
        Ok(Reply::written("ok", done.change, done.preview).guessed(done.guessed_encodings))
    }
}
