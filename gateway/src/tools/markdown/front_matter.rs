//! Reading and changing front matter.

use devkit_proto::markdown::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tonic::Status;

use super::Target;
use crate::services::Services;
use crate::tool::{Effect, Envelope, Group, Tool};

/// Read YAML or TOML front matter, or only some keys.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetFrontMatter {
    /// The document.
    file: String,
    /// Give only these top-level keys, and not the source.
    #[serde(default)]
    keys: Vec<String>,
}

impl Tool for GetFrontMatter {
    const NAME: &str = "md_get_frontmatter";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    async fn run(self, services: &Services) -> Result<Envelope, Status> {
        let request = pb::GetFrontMatterRequest { file: self.file, keys: self.keys };
        let found = services.markdown().get_front_matter(request).await?.into_inner();
        let format = match found.format() {
            pb::FrontMatterFormat::Unspecified => "none",
            pb::FrontMatterFormat::Yaml => "yaml",
            pb::FrontMatterFormat::Toml => "toml",
        };
        let omitted = found.keys_omitted;
        Ok(Envelope::default()
            .with("format", format)
            .with("parsed", Map::from(found.parsed.unwrap_or_default()))
            .revision(found.revision)
            .excerpt(found.source)
            .cut((omitted > 0).then(|| format!("{omitted} keys are left out; ask for them with keys"))))
    }
}

/// Set or remove top-level front matter keys. All other bytes stay.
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

    async fn run(self, services: &Services) -> Result<Envelope, Status> {
        let Self { target, updates, remove_keys } = self;
        let request =
            pb::SetFrontMatterRequest { target: Some(target.into()), updates: Some(updates.into()), remove_keys };
        let done = services.markdown().set_front_matter(request).await?.into_inner();
        Ok(Envelope::default()
            .with("keys_updated", done.keys_updated)
            .with("keys_added", done.keys_added)
            .with("keys_removed", done.keys_removed)
            .edit(done.edit))
    }
}
