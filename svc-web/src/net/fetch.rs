//! One request, through its redirects, to the end of its body.

use std::cell::Cell;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use futures::TryStreamExt;
use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, LOCATION};
use http::{HeaderName, HeaderValue, StatusCode};
use reqwest::Response;
use tokio::io::AsyncRead;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use tokio_util::io::{ReaderStream, StreamReader};
use tracing::field::Empty;
use tracing::{Instrument, Span};
use url::Url;

use super::clients::{CONNECT, CONNECTED, Clients, explain};
use super::guard::Allowed;
use super::url::parse_url;
use crate::error::Error;
use crate::media::ContentType;

const RESPONSE: Duration = Duration::from_secs(20);
/// Some servers send deflate without its zlib header, which is an error here, so it is not asked
/// for.
const CODINGS: &str = "gzip, br, zstd";
const MAX_REDIRECTS: usize = 10;
const CHUNK_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 5 << 20;
/// For all bodies that are being read or converted. Counting bytes, not calls, lets slow servers
/// hold up nobody.
const MAX_BUFFERED_BYTES: usize = 256 << 20;

pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) accept: &'static str,
    /// Makes the request a POST.
    pub(crate) form: Option<&'a [(&'a str, &'a str)]>,
    /// The operator chose this URL, so its origin need not be public.
    pub(crate) configured: bool,
}

/// An answer with a 2xx status, of a type that can be read.
pub(crate) struct Fetched {
    /// After redirects, and without credentials.
    pub(crate) url: Url,
    pub(crate) redirected: bool,
    pub(crate) content_type: ContentType,
    /// Decompressed.
    pub(crate) body: Vec<u8>,
    pub(crate) is_cut: bool,
    _buffered: OwnedSemaphorePermit,
}

pub(crate) struct Fetcher {
    clients: Clients,
    buffers: Arc<Semaphore>,
}

impl Fetcher {
    pub(crate) fn new(allowed: Allowed, user_agent: HeaderValue) -> Self {
        Self {
            clients: Clients::new(allowed, user_agent),
            buffers: Arc::new(Semaphore::new(MAX_BUFFERED_BYTES)),
        }
    }

    pub(crate) async fn fetch(&self, request: Request<'_>) -> Result<Fetched, Error> {
        let span = tracing::info_span!(
            "fetch",
            server.address = host(request.url),
            http.response.status_code = Empty,
            http.response.body.size = Empty,
        );
        let timed = async {
            tokio::select! {
                biased;
                fetched = async { self.read(self.follow(&request).await?).await } => fetched,
                () = response_overdue() => Err(Error::ResponseTimeout(host(request.url).to_owned())),
            }
        };
        CONNECTED
            .scope(Cell::new(None), timed)
            .instrument(span)
            .await
    }

    /// The first answer that is no redirect, and whether one came before it.
    async fn follow(&self, request: &Request<'_>) -> Result<(Response, bool), Error> {
        let mut url = request.url.clone();
        let mut form = request.form;
        for redirects in 0..=MAX_REDIRECTS {
            let client = self
                .clients
                .admit(
                    &url,
                    request.configured && url.origin() == request.url.origin(),
                )
                .await?;
            let builder = match form {
                Some(form) => client.post(url.clone()).form(form),
                None => client.get(url.clone()),
            };
            let response = builder
                .header(ACCEPT, request.accept)
                .header(ACCEPT_ENCODING, CODINGS)
                .send()
                .await;
            let response = response.map_err(|error| self.clients.explain(error, &url))?;
            let status = response.status();
            Span::current().record("http.response.status_code", i64::from(status.as_u16()));
            match (status.as_u16(), header(&response, LOCATION)) {
                (200..=299, _) => return Ok((response, redirects > 0)),
                (301..=303 | 307 | 308, Some(location)) => {
                    let next = url
                        .join(&location)
                        .ok()
                        .and_then(|next| parse_url(next.as_str()).ok());
                    url = next.ok_or_else(|| Error::BadRedirect(host(&url).to_owned()))?;
                    form = form.filter(|_| status >= StatusCode::TEMPORARY_REDIRECT);
                }
                _ => {
                    return Err(Error::Status {
                        host: host(&url).to_owned(),
                        status,
                    });
                }
            }
        }
        Err(Error::Redirects(host(&url).to_owned()))
    }

    async fn read(&self, (response, redirected): (Response, bool)) -> Result<Fetched, Error> {
        let content_type = ContentType::parse(header(&response, CONTENT_TYPE).as_deref())?;
        let url = response.url().clone();
        let mut chunks = ReaderStream::with_capacity(decompressed(response)?, CHUNK_BYTES);
        let reserve = |bytes: usize| {
            Arc::clone(&self.buffers)
                .try_acquire_many_owned(bytes as u32)
                .or(Err(Error::Busy))
        };
        let mut body = Vec::new();
        let mut buffered = reserve(0)?;
        let mut is_cut = false;
        while !is_cut
            && let Some(chunk) = chunks
                .try_next()
                .await
                .map_err(|error| explain_read(error, host(&url)))?
        {
            let kept = chunk.len().min(MAX_BODY_BYTES - body.len());
            buffered.merge(reserve(kept)?);
            body.extend_from_slice(&chunk[..kept]);
            is_cut = kept < chunk.len();
            // A small download can expand to many chunks, none of which has to be waited for.
            tokio::task::consume_budget().await;
        }
        Span::current().record("http.response.body.size", body.len() as i64);
        Ok(Fetched {
            url,
            redirected,
            content_type,
            body,
            is_cut,
            _buffered: buffered,
        })
    }
}

/// The client has decoded brotli and zstd, and has then removed the header.
fn decompressed(response: Response) -> Result<Pin<Box<dyn AsyncRead + Send>>, Error> {
    let is_empty = response.content_length() == Some(0);
    let coding =
        header(&response, CONTENT_ENCODING).filter(|name| is_compression(name) && !is_empty);
    let body = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
    let Some(name) = coding else {
        return Ok(Box::pin(body));
    };
    match &*name.to_ascii_lowercase() {
        "gzip" | "x-gzip" => {
            let mut decoder = GzipDecoder::new(body);
            decoder.multiple_members(true);
            Ok(Box::pin(decoder))
        }
        "deflate" => Ok(Box::pin(ZlibDecoder::new(body))),
        _ => Err(Error::Compression(name)),
    }
}

fn explain_read(error: io::Error, host: &str) -> Error {
    match error.downcast::<reqwest::Error>() {
        Ok(error) => explain(error, host),
        Err(error) => Error::Corrupt {
            host: host.to_owned(),
            cause: error.to_string(),
        },
    }
}

/// The time for the response runs from the first connection, or from now if an open one is used.
async fn response_overdue() {
    let start = Instant::now();
    tokio::time::sleep_until(start + RESPONSE).await;
    let connected = CONNECTED.with(Cell::get).unwrap_or(start);
    tokio::time::sleep_until(connected.min(start + CONNECT) + RESPONSE).await;
}

/// Some servers put a charset or "none" in Content-Encoding, which browsers ignore.
fn is_compression(coding: &str) -> bool {
    !matches!(&*coding.to_ascii_lowercase(), "" | "identity" | "none")
        && encoding_rs::Encoding::for_label(coding.as_bytes()).is_none()
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    response
        .headers()
        .get(name)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default()
}
