//! The `md_*` tools, and the parts of their envelopes that several share.

mod front_matter;
mod inventory;
mod read;
mod search;
mod write;

use devkit_proto::markdown::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool::{Declared, Envelope};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::of::<read::GetOutline>(),
        Declared::of::<read::GetSection>(),
        Declared::of::<read::GetLines>(),
        Declared::of::<search::Search>(),
        Declared::of::<front_matter::GetFrontMatter>(),
        Declared::of::<inventory::FileInfo>(),
        Declared::of::<inventory::ListFiles>(),
        Declared::of::<write::UpsertSection>(),
        Declared::of::<write::AppendToSection>(),
        Declared::of::<write::InsertAtLine>(),
        Declared::of::<write::ReplaceText>(),
        Declared::of::<write::DeleteSection>(),
        Declared::of::<front_matter::SetFrontMatter>(),
    ]
}

// The arguments of every write. A doc comment here would replace the tools' descriptions.
#[derive(Deserialize, JsonSchema)]
struct Target {
    /// The document.
    file: String,
    /// Give the same reply, but change nothing.
    #[serde(default)]
    dry_run: bool,
    /// Refuse unless the file still has this `metadata.version`.
    if_match: Option<String>,
}

impl From<Target> for pb::Target {
    fn from(Target { file, dry_run, if_match }: Target) -> Self {
        Self { file, dry_run, if_match: given(if_match) }
    }
}

/// Some models must fill in every argument, and send an empty string for one that they do not want.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.is_empty())
}

/// Says that a list lacks its end, if it does.
fn omitted(count: u32, what: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} more {what} are not listed"))
}

impl Envelope {
    fn revision(self, revision: Option<pb::Revision>) -> Self {
        let (version, encoding) = revision.map(|it| (it.version, it.guessed_encoding)).unzip();
        self.with("version", version).with("encoding", given(encoding))
    }

    fn excerpt(mut self, excerpt: Option<pb::Excerpt>) -> Self {
        let Some(pb::Excerpt { start_line, end_line, content, wanted_end_line, line_cut }) = excerpt else {
            return self;
        };
        (self.lines, self.content) = (Some((start_line, end_line)), Some(content));
        let way_on = || format!("continue with md_get_lines start_line={} end_line={wanted_end_line}", end_line + 1);
        self.cut(line_cut.then(|| format!("line {end_line} is longer than a reply, and its end is skipped")))
            .cut((end_line < wanted_end_line).then(way_on))
    }

    fn edit(mut self, edit: Option<pb::Edit>) -> Self {
        let edit = edit.unwrap_or_default();
        let mut diffs = edit.diffs.into_iter().map(
            |it| json!({"start_line": it.start_line, "end_line": it.end_line, "before": it.before, "after": it.after}),
        );
        self.diff = diffs.next();
        let more: Vec<Value> = diffs.collect();
        self.with("more_diffs", (!more.is_empty()).then_some(more))
            .with("diff_truncated", edit.diff_truncated.then_some(true))
            .note(omitted(edit.diffs_omitted, "changes"))
            .revision(edit.revision)
            .change(edit.change)
    }

    fn change(self, change: Option<devkit_proto::service::v1::Change>) -> Self {
        let change = change.unwrap_or_default();
        self.with("change", (change.number > 0).then_some(change.number))
            .note(change.too_large.then(|| "too large to keep, so it cannot be undone".to_owned()))
    }
}
