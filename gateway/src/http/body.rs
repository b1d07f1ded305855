//! The layer that reads a request's body, within bounds on its size, its time and the memory of all
//! bodies.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::StreamExt;
use http::StatusCode;
use http::header::RETRY_AFTER;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use crate::mcp::message::{self, Rejection};

const PAUSE: Duration = Duration::from_secs(10);
const WHOLE: Duration = Duration::from_secs(60);
const ALL_BODIES_BYTES: usize = 256 << 20;
/// A body this small is not counted, so that large uploads cannot starve ordinary calls.
const FREE_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub(super) struct BodyBuffers(Arc<Semaphore>);

/// The whole body, in the request's extensions.
#[derive(Clone)]
pub(super) struct Buffered(pub(super) Bytes);

impl Default for BodyBuffers {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(ALL_BODIES_BYTES)))
    }
}

pub(super) async fn buffer(
    State(budget): State<BodyBuffers>,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = request.into_parts();
    match read(body, &budget.0).await {
        Ok((bytes, _held)) => {
            head.extensions.insert(Buffered(bytes));
            next.run(Request::from_parts(head, Body::empty())).await
        }
        Err(refusal) => refusal,
    }
}

async fn read(
    body: Body,
    budget: &Semaphore,
) -> Result<(Bytes, Vec<SemaphorePermit<'_>>), Response> {
    let mut chunks = body.into_data_stream();
    let deadline = Instant::now() + WHOLE;
    let mut bytes = Vec::new();
    let mut held = Vec::new();
    let stalled = |_| {
        (
            StatusCode::REQUEST_TIMEOUT,
            "the request's body did not arrive in time\n",
        )
            .into_response()
    };
    while let Some(chunk) = timeout_at(deadline.min(Instant::now() + PAUSE), chunks.next())
        .await
        .map_err(stalled)?
    {
        let chunk = chunk.map_err(|_| {
            (StatusCode::BAD_REQUEST, "the request's body broke off\n").into_response()
        })?;
        if bytes.len() + chunk.len() > message::MAX_BYTES {
            // A client that is cut off while it sends never sees the answer, so the rest is read
            // and dropped.
            let _ = timeout_at(
                Instant::now() + PAUSE,
                chunks
                    .take_while(|chunk| std::future::ready(chunk.is_ok()))
                    .count(),
            )
            .await;
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                Json(Rejection::too_large(&bytes)),
            )
                .into_response());
        }
        while bytes.len() + chunk.len() > (held.len() + 1) * FREE_BYTES {
            held.push(budget.try_acquire_many(FREE_BYTES as u32).map_err(|_| {
                let advice = "too many large requests are in flight; retry shortly\n";
                (
                    StatusCode::SERVICE_UNAVAILABLE,
                    [(RETRY_AFTER, "1")],
                    advice,
                )
                    .into_response()
            })?);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok((bytes.into(), held))
}
