use std::panic::AssertUnwindSafe;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use futures::FutureExt;
use tonic::Status;

/// Without this a panic would reset the stream or, embedded, unwind into the gateway.
pub(crate) async fn answer(request: Request, next: Next) -> Response {
    AssertUnwindSafe(next.run(request))
        .catch_unwind()
        .await
        .unwrap_or_else(|_| status().into_http())
}

pub(crate) fn status() -> Status {
    Status::internal("the handler panicked")
}
