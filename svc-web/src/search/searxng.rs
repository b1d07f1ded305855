//! SearXNG's JSON API.

use devkit_proto::web::v1::SearchResult;
use http::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::Error;

#[derive(Deserialize)]
struct Answer {
    results: Vec<Entry>,
    #[serde(default)]
    unresponsive_engines: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Entry {
    url: Option<Box<str>>,
    title: Option<Box<str>>,
    content: Option<Box<str>>,
}

pub(super) fn read(json: &str, wanted: usize) -> Result<Vec<SearchResult>, Error> {
    let answer: Answer = serde_json::from_str(json).map_err(|_| not_results())?;
    let results = answer.results.iter().filter_map(
        |Entry {
             url,
             title,
             content,
         }| {
            Some(super::result(
                title.as_deref().unwrap_or_default(),
                url.as_ref()?,
                content.as_deref().unwrap_or_default(),
            ))
        },
    );
    let results: Vec<_> = results.take(wanted).collect();
    match answer.unresponsive_engines.len() {
        failed @ 1.. if results.is_empty() => Err(Error::Searxng(format!(
            "has no results, but {failed} of its engines failed; try again later"
        ))),
        _ => Ok(results),
    }
}

pub(super) fn explain(error: Error) -> Error {
    match error {
        Error::Status {
            status: StatusCode::FORBIDDEN,
            ..
        } => Error::Searxng(
            "answered with status 403; add json to search.formats in its settings.yml".to_owned(),
        ),
        Error::Status {
            status: StatusCode::TOO_MANY_REQUESTS,
            ..
        } => Error::Searxng(
            "answered with status 429; try again later, or turn off its server.limiter".to_owned(),
        ),
        Error::Status { status, .. } => {
            Error::Searxng(format!("answered with status {status}; check --search-url"))
        }
        Error::MediaType(_) => not_results(),
        other => other,
    }
}

fn not_results() -> Error {
    Error::Searxng(
        "did not answer with results in JSON; check that --search-url ends in /search".to_owned(),
    )
}
