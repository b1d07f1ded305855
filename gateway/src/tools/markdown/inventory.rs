//! Which documents there are, and how large.

use devkit_proto::markdown::v1 as pb;
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Status;

use super::fields::continue_with;
use crate::tool::{Call, Effect, Envelope, Group, Tool, framing, yes};

/// The field names and numbers of a listed file, and of its measures.
const FILE_BYTES: u32 = 34;
const INFO_BYTES: u32 = 270;

/// Count a Markdown file's lines, words and sections.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FileInfo {
    /// The document.
    file: String,
}

impl Tool for FileInfo {
    const NAME: &str = "md_file_info";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let found = call
            .markdown()
            .get_file_info(pb::GetFileInfoRequest { file: self.file })
            .await?
            .into_inner();
        let info = found.info.unwrap_or_default();
        let way_on = info
            .truncated
            .then(|| "the lists are shortened; use md_get_outline".to_owned());
        let envelope = fields(info)
            .into_iter()
            .fold(Envelope::default(), |envelope, (name, value)| {
                envelope.with(name, value)
            });
        Ok(envelope.revision(found.revision).cut(way_on))
    }
}

/// List the Markdown files in a directory. include_info=false gives only paths.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListFiles {
    /// Where to look.
    directory: String,
    /// Look in subdirectories too.
    #[serde(default)]
    recursive: bool,
    /// A glob, relative to `directory`. Without a `/` it matches file names.
    pattern: Option<String>,
    /// Add what `md_file_info` gives for each file.
    #[serde(default = "yes")]
    include_info: bool,
    /// How many files to pass over, to continue a cut list.
    #[serde(default)]
    offset: u32,
}

impl Tool for ListFiles {
    const NAME: &str = "md_list_files";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    fn framing(&self) -> Framing {
        framing::envelope_of_many(
            FILE_BYTES + if self.include_info { INFO_BYTES } else { 0 },
            &[&self.directory],
        )
    }

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let Self {
            directory,
            recursive,
            pattern,
            include_info,
            offset,
        } = self;
        let request = pb::ListFilesRequest {
            directory: directory.clone(),
            recursive,
            pattern,
            include_info,
            offset,
        };
        let list = call.markdown().list_files(request).await?.into_inner();
        let is_puzzling = list.total_files == 0 && list.skipped_ignored;
        Ok(Envelope::default()
            .with("directory", directory)
            .with("total_files", list.total_files)
            .with(
                "files",
                list.files.into_iter().map(render).collect::<Vec<_>>(),
            )
            .cut(continue_with(list.next_offset))
            .note(is_puzzling.then(|| {
                "paths ignored by .gitignore were skipped; name their directory".to_owned()
            })))
    }
}

fn render(file: pb::ListedFile) -> Value {
    let mut rendered = json!({"path": format!("/{}", file.path), "relative_path": file.path});
    if let Some(info) = file.info {
        let truncated = info.truncated.then_some(("truncated", true.into()));
        rendered["info"] = fields(info).into_iter().chain(truncated).collect();
    }
    if let Some(error) = file.error {
        rendered["error"] = error.into();
    }
    rendered
}

fn fields(info: pb::FileInfo) -> [(&'static str, Value); 10] {
    let modified = info
        .last_modified
        .and_then(|time| jiff::Timestamp::new(time.seconds, time.nanos).ok());
    [
        ("total_lines", info.total_lines.into()),
        ("word_count", info.word_count.into()),
        ("char_count", info.char_count.into()),
        ("section_count", info.section_count.into()),
        ("max_heading_depth", info.max_heading_depth.into()),
        ("has_frontmatter", info.has_front_matter.into()),
        ("frontmatter_keys", info.front_matter_keys.into()),
        (
            "last_modified",
            modified.map(|time| format!("{time:.3}")).into(),
        ),
        ("size_bytes", info.size_bytes.into()),
        ("top_level_sections", info.top_level_sections.into()),
    ]
}
