//! The RPCs, each as its steps.

use std::sync::Arc;
use std::time::Duration;

use devkit_proto::web::v1::web_service_server::WebService;
use devkit_proto::web::v1::{ReadPageRequest, ReadPageResponse, SearchRequest, SearchResponse};
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tonic::{Request, Response, Status};
use tracing::info_span;
use url::Url;

use crate::error::Error;
use crate::html::Scope;
use crate::net::{self, Fetcher};
use crate::page::Page;
use crate::search::Engine;
use crate::view;
use crate::workers::Workers;

const CACHE_AGE: Duration = Duration::from_secs(5 * 60);
const CACHE_BYTES: u64 = 64 << 20;
/// What an entry costs besides its texts, so that empty pages are bounded too.
const ENTRY_BYTES: usize = 1024;
const ACCEPT: &str =
    "text/html,application/xhtml+xml,text/markdown;q=0.9,text/plain;q=0.8,*/*;q=0.5";
const DEFAULT_RESULTS: u32 = 10;

pub(crate) struct Web {
    fetcher: Fetcher,
    engine: Engine,
    workers: Workers,
    recent: Cache<(Url, Scope), Arc<Page>>,
}

impl Web {
    pub(crate) fn new(fetcher: Fetcher, engine: Engine) -> Self {
        let recent = Cache::builder()
            .time_to_live(CACHE_AGE)
            .max_capacity(CACHE_BYTES)
            // The page that was just fetched is the one most likely to be asked for again.
            .eviction_policy(EvictionPolicy::lru())
            .weigher(|(url, _): &(Url, Scope), page: &Arc<Page>| {
                let urls = url.as_str().len()
                    + page
                        .redirected_to
                        .as_ref()
                        .map_or(0, |url| url.as_str().len());
                saturate(ENTRY_BYTES + urls + page.text.len() + page.targets.bytes())
            })
            .build();
        Self {
            fetcher,
            engine,
            workers: Workers::new(),
            recent,
        }
    }

    async fn load(&self, url: Url, scope: Scope) -> Result<Arc<Page>, Error> {
        let request = net::Request {
            url: &url,
            accept: ACCEPT,
            form: None,
            configured: false,
        };
        let fetched = self.fetcher.fetch(request).await?;
        let bytes = fetched.body.len();
        let page = self
            .workers
            .run(info_span!("extract"), bytes, move |cancellation| {
                Page::convert(&fetched, scope, cancellation)
            })
            .await?;
        let page = Arc::new(page);
        self.recent.insert((url, scope), Arc::clone(&page));
        Ok(page)
    }
}

#[tonic::async_trait]
impl WebService for Web {
    async fn read_page(
        &self,
        request: Request<ReadPageRequest>,
    ) -> Result<Response<ReadPageResponse>, Status> {
        let ReadPageRequest {
            url,
            raw,
            outline,
            section,
            offset,
        } = request.into_inner();
        let url = net::parse_url(&url)?;
        let offset = offset as usize;
        let scope = if raw { Scope::Body } else { Scope::MainContent };
        let section = section.filter(|address| !address.trim().is_empty());
        let needs_outline = outline || section.is_some();

        let copy = if needs_outline || offset > 0 {
            self.recent.get(&(url.clone(), scope))
        } else {
            None
        };
        let from_cache = copy.is_some();
        let page = match copy {
            Some(page) => page,
            None => self.load(url, scope).await?,
        };
        let part = if needs_outline {
            let bytes = page.text.len();
            let page = Arc::clone(&page);
            let select = move |_: &_| {
                view::part(
                    &view::select(&page.text, &page.targets, section.as_deref(), outline)?,
                    offset,
                )
            };
            self.workers
                .run(info_span!("outline"), bytes, select)
                .await?
        } else {
            view::part(&page.text, offset)?
        };
        Ok(Response::new(ReadPageResponse {
            content: part.content,
            next_offset: part.next_offset.map(saturate),
            total_bytes: saturate(part.total_bytes),
            from_cache,
            redirected_to: page.redirected_to.as_ref().map(Url::to_string),
            guessed_encoding: page.guessed_encoding.map(str::to_owned),
            losses: page.losses.iter().map(|&loss| loss.into()).collect(),
        }))
    }

    async fn search(
        &self,
        request: Request<SearchRequest>,
    ) -> Result<Response<SearchResponse>, Status> {
        let SearchRequest { query, max_results } = request.into_inner();
        let wanted = max_results.unwrap_or(DEFAULT_RESULTS) as usize;
        if wanted == 0 {
            return Err(Error::Argument("max_results must be at least 1").into());
        }
        let backend = self.engine.backend;
        let fetched = self.engine.ask(&self.fetcher, &query).await?;
        let bytes = fetched.body.len();
        let results = self
            .workers
            .run(info_span!("extract"), bytes, move |cancellation| {
                backend.read(&fetched, wanted, cancellation)
            })
            .await?;
        Ok(Response::new(SearchResponse { results }))
    }
}

fn saturate(bytes: usize) -> u32 {
    bytes.try_into().unwrap_or(u32::MAX)
}
