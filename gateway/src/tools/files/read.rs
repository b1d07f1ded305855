//! Reading, searching and comparing text.

use std::fmt::Write;

use devkit_proto::files::v1 as pb;
use devkit_proto::service::v1::{Framing, Reason};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::range;
use crate::tool::{Call, Effect, Group, Reply, Tool, framing};
use crate::tools::lossy::LOSSY;

/// The two marks around the number of a line that `grep` gives.
const SEPARATOR_BYTES: u32 = 2;

/// Read a text file; of a long one, grep first and read only a line_range. line_range "from:to"
/// counts from 0 and excludes to: grep's line N is "N-1:N", lines 1-50 are "0:50". numbered adds
/// grep's line numbers.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Read {
    /// The file.
    path: String,
    /// `from:to`, counting from 0 and without `to`. An end that is missing or not a number is open.
    #[serde(default)]
    line_range: String,
    /// Start each line with its number, counting from 1, and a colon.
    #[serde(default)]
    numbered: bool,
}

impl Tool for Read {
    const NAME: &str = "read";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let lines = range::lenient(&self.line_range)?;
        let request = pb::ReadRequest {
            path: self.path,
            lines: Some(lines),
            numbered: self.numbered,
        };
        let read = call.files().read(request).await?.into_inner();
        let end = lines.end.map(|end| end.to_string()).unwrap_or_default();
        let is_reversed =
            lines.end.is_some_and(|end| end <= lines.start) && read.total_lines.is_none();
        let malformed = (!self.line_range.trim().is_empty())
            .then(|| range::strict(&self.line_range).err())
            .flatten();
        Ok(Reply::new(read.text)
            .note(malformed.map(|status| status.message().to_owned()))
            .note(
                read.line_cut
                    .then(|| "the line is longer than a reply, so its end is skipped".to_owned()),
            )
            .note(
                read.next_start
                    .map(|start| format!("more follow; continue with line_range={start}:{end}")),
            )
            .note(
                read.total_lines.map(|total| {
                    format!("the range starts past the end; the last is line {total}")
                }),
            )
            .note(is_reversed.then(|| {
                "the range holds no line, as it excludes its end; line 5 is 4:5".to_owned()
            }))
            .guessed(read.guessed_encoding)
            .note(read.lossy.then(|| LOSSY.to_owned())))
    }
}

/// Search files line by line for a regex; gives path:line:text, lines from 1. pathspec is a file,
/// directory or glob (default: all but what git ignores). files_only is cheapest; context adds
/// nearby lines and often saves a read.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Grep {
    /// A regex, as in Go. With `\n` or `(?s)` in it, a match may span lines.
    pattern: String,
    /// A file, a directory or a glob. All files by default.
    #[serde(default)]
    pathspec: String,
    /// Ignore letter case.
    #[serde(default)]
    ignore_case: bool,
    /// Take the pattern as plain text.
    #[serde(default)]
    literal: bool,
    /// How many lines to add on each side of a match, as `path-line-text`.
    #[serde(default)]
    context: u32,
    /// Give only the paths of the files that match.
    #[serde(default)]
    files_only: bool,
    /// Also search `.git` and what git ignores.
    #[serde(default)]
    include_ignored: bool,
    /// How many lines of the result to pass over, as the note of a cut result gives it.
    #[serde(default)]
    offset: u64,
}

impl Tool for Grep {
    const NAME: &str = "grep";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;
    type Output = Reply;

    fn framing(&self) -> Framing {
        framing::lines(if self.files_only { 0 } else { SEPARATOR_BYTES })
    }

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let Self {
            pattern,
            pathspec,
            ignore_case,
            literal,
            context,
            files_only,
            include_ignored,
            offset,
        } = self;
        let glob = pathspec.clone();
        let request = pb::GrepRequest {
            pattern,
            pathspec,
            ignore_case,
            literal,
            context,
            files_only,
            include_ignored,
            offset,
        };
        let found = call.files().grep(request).await?.into_inner();
        let mut text = String::new();
        for pb::FileMatches { path, lines, .. } in &found.files {
            if files_only {
                text.extend([path, "\n"]);
            }
            for line in lines {
                let mark = if line.is_context { '-' } else { ':' };
                let [before, after] =
                    [line.cut_before, line.cut_after].map(|is_cut| if is_cut { "…" } else { "" });
                let _ = writeln!(
                    text,
                    "{path}{mark}{}{mark}{before}{}{after}",
                    line.number, line.text
                );
            }
        }
        text.pop();
        let encodings = found
            .files
            .into_iter()
            .filter_map(|file| file.guessed_encoding);
        Ok(Reply::new(text)
            .next_offset(found.next_offset)
            .omissions(found.omissions, &glob)
            .guessed(encodings))
    }
}

/// Give the unified diff from path1 to path2; empty if they are equal. Or, with since=N, all that
/// changed from change N on, within path1 if given.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Diff {
    /// The old file. With `since`, a file, folder or glob.
    path1: Option<String>,
    /// The new file.
    path2: Option<String>,
    /// The number of the first change to show.
    since: Option<u64>,
}

impl Tool for Diff {
    const NAME: &str = "diff";
    const GROUP: Group = Group::Files;
    const EFFECT: Effect = Effect::Reads;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let is_complete = match self.since {
            Some(_) => self.path2.is_none(),
            None => self.path1.is_some() && self.path2.is_some(),
        };
        if !is_complete {
            return Err(Reason::InvalidInput
                .status("give path1 and path2, or else since, which only path1 narrows"));
        }
        let request = pb::DiffRequest {
            old_path: self.path1.unwrap_or_default(),
            new_path: self.path2.unwrap_or_default(),
            since: self.since,
        };
        Ok(Reply::diff(
            call.files()
                .diff(request)
                .await?
                .into_inner()
                .diff
                .unwrap_or_default(),
        ))
    }
}
