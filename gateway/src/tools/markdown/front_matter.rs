//! Reading and changing front matter.

use devkit_proto::markdown::v1 as pb;
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tonic::Status;

use super::fields::{Target, continue_with, omitted};
use crate::tool::{Call, Effect, Envelope, Group, Tool, framing};

/// The field names of one listed file.
const FILE_BYTES: u32 = 24;

/// Read YAML or TOML front matter, or only some keys. file may be a directory or glob.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetFrontMatter {
    /// A document, a directory or a glob.
    file: String,
    /// Give only these top-level keys, and not the source.
    #[serde(default)]
    keys: Vec<String>,
    /// How many documents to pass over, to continue a cut list.
    #[serde(default)]
    offset: u32,
}

impl Tool for GetFrontMatter {
    const NAME: &str = "md_get_frontmatter";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    fn framing(&self) -> Framing {
        framing::envelope_of_many(FILE_BYTES, &[])
    }

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::GetFrontMatterRequest {
            file: self.file,
            keys: self.keys,
            offset: self.offset,
        };
        let found = call
            .markdown()
            .get_front_matter(request)
            .await?
            .into_inner();
        let left_out = found.keys_omitted;
        let left_out =
            (left_out > 0).then(|| format!("{left_out} keys are left out; ask for them with keys"));
        if found.coverage.is_some() {
            let render = |it: pb::FileFrontMatter| json!({"file": it.file, "parsed": Map::from(it.parsed.unwrap_or_default())});
            let files: Vec<_> = found.files.into_iter().map(render).collect();
            let envelope = Envelope::default()
                .with("files", &files)
                .coverage(found.coverage, files.is_empty());
            return Ok(envelope.cut(left_out).cut(continue_with(found.next_offset)));
        }
        let format = match found.format() {
            pb::FrontMatterFormat::Unspecified => "none",
            pb::FrontMatterFormat::Yaml => "yaml",
            pb::FrontMatterFormat::Toml => "toml",
        };
        let mut envelope = Envelope::default()
            .with("format", format)
            .with("parsed", Map::from(found.parsed.unwrap_or_default()))
            .revision(found.revision)
            .excerpt(found.source)
            .cut(left_out);
        envelope.lines = found.end_line.map(|end| (1, end));
        Ok(envelope)
    }
}

/// Set or remove top-level front matter keys. All other bytes stay. file may be a directory or
/// glob.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SetFrontMatter {
    #[serde(flatten)]
    target: Target,
    /// The keys to set, with their values.
    #[serde(default)]
    updates: Map<String, Value>,
    /// The keys to remove.
    #[serde(default)]
    remove_keys: Vec<String>,
}

impl Tool for SetFrontMatter {
    const NAME: &str = "md_set_frontmatter";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Changes;
    type Output = Envelope;

    fn framing(&self) -> Framing {
        framing::envelope_of_many(framing::DIFF_BYTES, &[])
    }

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let Self {
            target,
            updates,
            remove_keys,
        } = self;
        let request = pb::SetFrontMatterRequest {
            target: Some(target.into()),
            updates: Some(updates.into()),
            remove_keys,
        };
        let done = call
            .markdown()
            .set_front_matter(request)
            .await?
            .into_inner();
        if done.coverage.is_some() {
            return Ok(Envelope::default()
                .with("files", &done.files)
                .cut(omitted(done.files_omitted, "changed files"))
                .coverage(done.coverage, done.files.is_empty())
                .change(done.edit.and_then(|edit| edit.change)));
        }
        Ok(Envelope::default()
            .with("keys_updated", done.keys_updated)
            .with("keys_added", done.keys_added)
            .with("keys_removed", done.keys_removed)
            .edit(done.edit))
    }
}
