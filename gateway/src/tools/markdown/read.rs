//! Reading a document by its outline, its sections and its lines.

use devkit_proto::markdown::v1 as pb;
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tonic::Status;

use super::fields::omitted;
use crate::tool::{Call, Effect, Envelope, Group, Tool, framing, yes};

/// The field names and numbers of one heading in a full outline.
const HEADING_BYTES: u32 = 66;
const ESCAPED_NEWLINE_BYTES: u32 = 2;

/// List a Markdown file's headings with their line ranges. Start here, with compact=true; narrow a
/// long one by max_depth or section.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetOutline {
    /// The document.
    file: String,
    /// The deepest heading level to list, from 1 to 6. All by default.
    max_depth: Option<u32>,
    /// List only this heading and those below it.
    section: Option<String>,
    /// Give a line per heading, such as `12-40 ## Text`, in `content`.
    #[serde(default)]
    compact: bool,
}

#[derive(Serialize)]
struct Heading {
    level: u32,
    text: String,
    anchor: String,
    line: u32,
    end_line: u32,
}

impl Tool for GetOutline {
    const NAME: &str = "md_get_outline";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    fn framing(&self) -> Framing {
        framing::envelope(if self.compact {
            ESCAPED_NEWLINE_BYTES
        } else {
            HEADING_BYTES
        })
    }

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let Self {
            file,
            max_depth,
            section,
            compact,
        } = self;
        let request = pb::GetOutlineRequest {
            file,
            max_depth,
            section,
            compact,
        };
        let outline = call.markdown().get_outline(request).await?.into_inner();
        let headings = outline.headings.into_iter().map(
            |pb::Heading {
                 level,
                 text,
                 anchor,
                 line,
                 end_line,
             }| Heading {
                level,
                text,
                anchor,
                line,
                end_line,
            },
        );
        let narrower = if compact {
            "section"
        } else {
            "compact=true or section"
        };
        let mut envelope =
            Envelope::default()
                .with("total_lines", outline.total_lines)
                .with("heading_count", outline.heading_count)
                .with("headings", (!compact).then(|| headings.collect::<Vec<_>>()))
                .revision(outline.revision)
                .cut(
                    outline
                        .cut_to_depth
                        .map(|depth| format!("levels below {depth} are left out; use {narrower}")),
                )
                .cut(outline.cut_at_line.map(|line| {
                    format!("headings from line {line} on are left out; use md_search")
                }));
        envelope.content = outline.compact;
        Ok(envelope)
    }
}

/// Read one section. heading is its text, "#anchor" or "Parent > Child"; a miss lists the nearest
/// ones.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetSection {
    /// The document.
    file: String,
    /// The section's address.
    heading: String,
    /// If false, stop before the first subheading.
    #[serde(default = "yes")]
    include_children: bool,
    /// If false, start below the heading.
    #[serde(default = "yes")]
    include_heading: bool,
}

impl Tool for GetSection {
    const NAME: &str = "md_get_section";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::GetSectionRequest {
            file: self.file,
            heading: self.heading,
            without_children: !self.include_children,
            without_heading: !self.include_heading,
        };
        let section = call.markdown().get_section(request).await?.into_inner();
        let heading = section.heading.unwrap_or_default();
        Ok(Envelope::default()
            .with("heading_level", heading.level)
            .with("heading_text", heading.text)
            .with("child_sections", section.child_sections)
            .revision(section.revision)
            .excerpt(section.excerpt)
            .note(omitted(section.children_omitted, "child sections")))
    }
}

/// Read lines of a Markdown file, counted from 1, both ends included.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GetLines {
    /// The document.
    file: String,
    /// The first line.
    start_line: i64,
    /// The last line.
    end_line: i64,
}

impl Tool for GetLines {
    const NAME: &str = "md_get_lines";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let request = pb::GetLinesRequest {
            file: self.file,
            start_line: self.start_line,
            end_line: self.end_line,
        };
        let lines = call.markdown().get_lines(request).await?.into_inner();
        Ok(Envelope::default()
            .with("total_lines", lines.total_lines)
            .with(
                "lines_returned",
                lines
                    .excerpt
                    .as_ref()
                    .map(|excerpt| excerpt.end_line + 1 - excerpt.start_line),
            )
            .revision(lines.revision)
            .excerpt(lines.excerpt))
    }
}
