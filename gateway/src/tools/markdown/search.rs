//! Finding lines.

use devkit_proto::markdown::v1 as pb;
use devkit_proto::service::v1::Framing;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Status;

use crate::tool::{Call, Effect, Envelope, Group, Tool, framing};

/// The field names and numbers of one result.
const RESULT_BYTES: u32 = 120;

/// Find the lines that hold a text or regex, each with its section. file may be a directory or
/// glob. context_lines=0 is cheapest.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    /// A document, a directory or a glob.
    file: String,
    /// What to look for.
    query: String,
    /// Take `query` as a regex. Lookaround and backreferences work.
    #[serde(default)]
    is_regex: bool,
    /// Tell upper from lower case.
    #[serde(default)]
    case_sensitive: bool,
    /// How many lines to give on each side of a match.
    #[serde(default = "default_context")]
    context_lines: u32,
    /// The most lines to list, 20 by default. `total_matches` counts them all.
    max_results: Option<u32>,
    /// Look only in this section; across documents, in each that has this address.
    section: Option<String>,
}

fn default_context() -> u32 {
    3
}

impl Tool for Search {
    const NAME: &str = "md_search";
    const GROUP: Group = Group::Markdown;
    const EFFECT: Effect = Effect::Reads;
    type Output = Envelope;

    fn framing(&self) -> Framing {
        framing::envelope_of_many(RESULT_BYTES, &[&self.query])
    }

    async fn run(self, call: Call<'_>) -> Result<Envelope, Status> {
        let Self {
            file,
            query,
            is_regex,
            case_sensitive,
            context_lines,
            max_results,
            section,
        } = self;
        let pattern = Some(pb::Pattern {
            text: query.clone(),
            is_regex,
            case_sensitive: Some(case_sensitive),
        });
        let request = pb::SearchRequest {
            file,
            pattern,
            context_lines,
            max_results,
            section,
        };
        let found = call.markdown().search(request).await?.into_inner();
        Ok(Envelope::default()
            .with("query", query)
            .with("total_matches", found.total_matches)
            .with(
                "results",
                found.results.into_iter().map(render).collect::<Vec<_>>(),
            )
            .revision(found.revision)
            .coverage(found.coverage, found.total_matches == 0)
            .cut(found.truncated.then(|| {
                "lower context_lines, or narrow the search by file, query or section".to_owned()
            })))
    }
}

fn render(result: pb::SearchResult) -> Value {
    let mut rendered = json!({
        "file": result.file,
        "line": result.line,
        "content": result.content,
        "context_before": result.context_before,
        "context_after": result.context_after,
        "section_heading": result.section.as_ref().map_or("(no section)", |section| &section.text),
        "anchor": result.section.as_ref().map(|section| &section.anchor),
    });
    if let Some(fields) = rendered.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    rendered
}
