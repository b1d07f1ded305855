//! The web tools.

use devkit_proto::web::v1 as pb;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::Status;

use crate::tool::{Call, Declared, Effect, Group, Reply, Tool};

const PARTIAL: &str = "# PAGE TOO LONG - PARTIAL OUTPUT\n";

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::of::<ReadPage>(), Declared::of::<Search>()]
}

/// Fetch a web page's main content as Markdown. For a long page, get outline=true and then one
/// section (heading text or "Parent > Child"). offset continues a cut result; raw=true converts the
/// whole body.
#[derive(Deserialize, JsonSchema)]
struct ReadPage {
    /// An http or https URL.
    url: String,
    /// Give a line per heading, such as `12-40 ## Text`, instead of the text.
    #[serde(default)]
    outline: bool,
    /// Keep to the section with this address, or with the element that a link's `#id` names.
    section: Option<String>,
    /// Where to continue, as the note of a cut result says.
    #[serde(default)]
    offset: u32,
    /// Convert the whole body, with its menus and footers.
    #[serde(default)]
    raw: bool,
}

impl Tool for ReadPage {
    const NAME: &str = "w3m-dump";
    const GROUP: Group = Group::Web;
    const EFFECT: Effect = Effect::Fetches;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let Self {
            url,
            outline,
            section,
            offset,
            raw,
        } = self;
        let request = pb::ReadPageRequest {
            url,
            raw,
            outline,
            section,
            offset,
        };
        let page = call.web().read_page(request).await?.into_inner();
        let marker = if page.next_offset.is_some() {
            PARTIAL
        } else {
            ""
        };
        let cut = page.next_offset.map(|next| {
            let shortcut = if outline {
                ""
            } else {
                ", or pick a section from outline=true"
            };
            format!(
                "{} more bytes; repeat the call with offset={next}{shortcut}",
                page.total_bytes.saturating_sub(next)
            )
        });
        let is_refetched = offset > 0 && !page.from_cache;
        let reply = Reply::new(format!("{marker}{}", page.content))
            .note(cut)
            .note(is_refetched.then(|| {
                "the page was fetched again, so it may not match the earlier part".to_owned()
            }))
            .note((outline && page.total_bytes == 0).then(|| "the page has no headings".to_owned()))
            .note(
                page.redirected_to
                    .as_ref()
                    .map(|url| format!("redirected to {url}")),
            )
            .note(
                page.guessed_encoding
                    .as_ref()
                    .map(|name| format!("no charset is declared; read as {name}")),
            );
        Ok(page
            .losses()
            .fold(reply, |reply, loss| reply.note(explain(loss).to_owned())))
    }
}

fn explain(loss: pb::Loss) -> &'static str {
    match loss {
        pb::Loss::BodyCut => "the body is over 5 MiB, and the rest was not read",
        pb::Loss::MarkupCut => {
            "the page has more markup than can be converted, so its end is missing"
        }
        pb::Loss::InvalidBytes => "bytes that do not fit the page's charset are shown as U+FFFD",
        pb::Loss::NoText => "the page has no text; it may need JavaScript, which is not run",
        pb::Loss::Unspecified => "part of the page is missing",
    }
}

/// Search the web. Gives each result's title, URL and description.
#[derive(Deserialize, JsonSchema)]
struct Search {
    /// What to search for.
    search_query: String,
    /// The most results to give, from the engine's first page. 10 by default.
    max_results: Option<u32>,
}

impl Tool for Search {
    const NAME: &str = "online_search";
    const GROUP: Group = Group::Web;
    const EFFECT: Effect = Effect::Fetches;
    type Output = Reply;

    async fn run(self, call: Call<'_>) -> Result<Reply, Status> {
        let request = pb::SearchRequest {
            query: self.search_query,
            max_results: self.max_results,
        };
        let results = call.web().search(request).await?.into_inner().results;
        let entry = |it: &pb::SearchResult| {
            format!(
                "Title: {}\nUrl: {}\nDescription: {}",
                it.title, it.url, it.description
            )
        };
        let entries: Vec<_> = results.iter().map(entry).collect();
        Ok(Reply::new(if entries.is_empty() {
            "No results found".to_owned()
        } else {
            entries.join("\n\n")
        }))
    }
}
