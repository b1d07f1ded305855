//! The layer that takes no new calls during shutdown, or steady traffic would never let the gateway
//! drain.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::RETRY_AFTER;
use tokio_util::sync::CancellationToken;

pub(super) async fn refuse(
    State(closing): State<CancellationToken>,
    request: Request,
    next: Next,
) -> Response {
    if closing.is_cancelled() {
        let advice = "the gateway is shutting down; nothing was done, so retry\n";
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            [(RETRY_AFTER, "1")],
            advice,
        )
            .into_response();
    }
    next.run(request).await
}
