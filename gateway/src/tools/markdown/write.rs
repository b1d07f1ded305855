//! Changing one document.

use devkit_proto::markdown::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use super::fields::{Target, omitted};
use crate::tool::{Call, Effect, Envelope, Group, Tool, yes};

/// Replace a section's body, subsections too unless include_children=false; or insert the section
/// if it is new. "Parent > New" adds a child. content omits the heading.
#[derive(Deserialize, JsonSchema)]
pub(super) struct UpsertSection {
    #[serde(flatten)]
    target: Target,
    /// The section's address, or the heading to insert.
    heading: String,
    /// The body.
    content: String,
    /// The level of an inserted heading, from 1 to 6.
    heading_level: Option<u32>,
    /// The section that an inserted one follows.
    insert_after: Option<String>,
    /// Where an inserted section goes otherwise: at the end by default, or before the first
    /// heading.
    insert_position: Option<Position>,
    /// If false, replace only the text before the first subheading.
    #[serde(default = "yes")]
    include_children: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Position {
    Start,
    End,
}

impl Tool for UpsertSection {
    const NAME: &str = "md_upsert_section";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Changes;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let position = match self.insert_position {
            None => pb::Position::Unspecified,
            Some(Position::Start) => pb::Position::Start,
            Some(Position::End) => pb::Position::End,
        };
        let request = pb::UpsertSectionRequest {
            target: Some(self.target.into()),
            heading: self.heading,
            content: self.content,
            heading_level: self.heading_level,
            insert_after: self.insert_after,
            insert_position: position.into(),
            without_children: !self.include_children,
        };
        let done = call.markdown().upsert_section(request).await?.into_inner();
        Ok(Envelope::default()
            .with(
                "action",
                if done.inserted {
                    "inserted"
                } else {
                    "replaced"
                },
            )
            .with("heading", done.heading)
            .with("heading_level", done.heading_level)
            .with("child_sections_removed", done.child_sections_removed)
            .note(omitted(done.children_omitted, "child sections"))
            .edit(done.edit))
    }
}

/// Add lines at the end of a section. A list item or table row joins the list or table there.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AppendToSection {
    #[serde(flatten)]
    target: Target,
    /// The section's address.
    heading: String,
    /// The lines to add.
    content: String,
    /// If false, add them before the first subheading.
    #[serde(default = "yes")]
    include_children: bool,
}

impl Tool for AppendToSection {
    const NAME: &str = "md_append_to_section";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Adds;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::AppendToSectionRequest {
            target: Some(self.target.into()),
            heading: self.heading,
            content: self.content,
            without_children: !self.include_children,
        };
        let done = call
            .markdown()
            .append_to_section(request)
            .await?
            .into_inner();
        Ok(Envelope::default()
            .with("heading", done.heading)
            .with("appended_lines", done.appended_lines)
            .edit(done.edit))
    }
}

/// Insert whole lines before line, counted from 1.
#[derive(Deserialize, JsonSchema)]
pub(super) struct InsertAtLine {
    #[serde(flatten)]
    target: Target,
    /// The line to insert before. One past the last line appends.
    line: i64,
    /// The lines to add. A final newline is optional.
    content: String,
}

impl Tool for InsertAtLine {
    const NAME: &str = "md_insert_at_line";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Adds;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let Self {
            target,
            line,
            content,
        } = self;
        let request = pb::InsertAtLineRequest {
            target: Some(target.into()),
            line,
            content,
        };
        Ok(Envelope::default().edit(
            call.markdown()
                .insert_at_line(request)
                .await?
                .into_inner()
                .edit,
        ))
    }
}

/// Replace text in a Markdown file: the cheapest small edit. With is_regex, $1 expands.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ReplaceText {
    #[serde(flatten)]
    target: Target,
    /// What to replace. A regex is matched line by line, unless it holds a line break, `\n` or
    /// `(?s)`.
    find: String,
    /// The new text. For a regex, `$1`, `${name}`, `$<name>`, `$&` and `$$` expand.
    replace: String,
    /// Take `find` as a regex. Lookaround and backreferences work.
    #[serde(default)]
    is_regex: bool,
    /// Whether to tell upper from lower case. Needed if that decides what matches.
    case_sensitive: Option<bool>,
    /// Replace only in this section.
    scope_section: Option<String>,
    /// If false, replace only the first match.
    #[serde(default = "yes")]
    replace_all: bool,
}

impl Tool for ReplaceText {
    const NAME: &str = "md_replace_text";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Changes;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::ReplaceTextRequest {
            target: Some(self.target.into()),
            pattern: Some(pb::Pattern {
                text: self.find,
                is_regex: self.is_regex,
                case_sensitive: self.case_sensitive,
            }),
            replacement: self.replace,
            section: self.scope_section,
            first_only: !self.replace_all,
        };
        let done = call.markdown().replace_text(request).await?.into_inner();
        Ok(Envelope::default()
            .with("replacements_made", done.replacements_made)
            .with("lines_affected", done.lines_affected)
            .note(omitted(done.lines_omitted, "lines"))
            .edit(done.edit))
    }
}

/// Delete a section.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DeleteSection {
    #[serde(flatten)]
    target: Target,
    /// The section's address.
    heading: String,
    /// If false, keep its subsections.
    #[serde(default = "yes")]
    include_children: bool,
}

impl Tool for DeleteSection {
    const NAME: &str = "md_delete_section";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Changes;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::DeleteSectionRequest {
            target: Some(self.target.into()),
            heading: self.heading,
            without_children: !self.include_children,
        };
        let done = call.markdown().delete_section(request).await?.into_inner();
        Ok(Envelope::default()
            .with("heading", done.heading)
            .with("lines_deleted", done.lines_deleted)
            .with("child_sections_deleted", done.child_sections_deleted)
            .note(omitted(done.children_omitted, "child sections"))
            .edit(done.edit))
    }
}
