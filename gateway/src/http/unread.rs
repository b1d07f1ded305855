//! The layer that bounds the memory of replies which clients have not read yet.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::StatusCode;
use http::header::{CONTENT_LENGTH, RETRY_AFTER};
use http_body_util::BodyExt;

const MAX_BYTES: usize = 256 << 20;

/// How much of all replies has not reached its socket.
#[derive(Clone, Default)]
pub(super) struct Unread(Arc<AtomicUsize>);

/// Bytes that count until the connection lets go of them.
struct Counted(Bytes, Unread);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.1.0.fetch_sub(self.0.len(), Ordering::Relaxed);
    }
}

/// It is the next request that is refused, since a call that has run must get its reply.
pub(super) async fn limit(State(unread): State<Unread>, request: Request, next: Next) -> Response {
    if unread.0.load(Ordering::Relaxed) > MAX_BYTES {
        let advice = "too many replies are waiting to be read; retry shortly\n";
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            [(RETRY_AFTER, "1")],
            advice,
        )
            .into_response();
    }
    let count = move |bytes: Bytes| {
        unread.0.fetch_add(bytes.len(), Ordering::Relaxed);
        Bytes::from_owner(Counted(bytes, unread.clone()))
    };
    let response = next.run(request).await;
    let length = response.body().size_hint().exact();
    let mut response =
        response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&count))));
    // Mapping the frames hides their length.
    response
        .headers_mut()
        .extend(length.map(|length| (CONTENT_LENGTH, length.into())));
    response
}

#[cfg(test)]
mod tests {
    use axum::Router;
    use axum::middleware::from_fn_with_state;
    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn requests_are_refused_for_as_long_as_too_much_is_unread() {
        let routes = Router::new().fallback(async || vec![0; MAX_BYTES + 1]);
        let routes = routes.layer(from_fn_with_state(Unread::default(), limit));
        let ask = async || {
            routes
                .clone()
                .oneshot(Request::new(Body::empty()))
                .await
                .unwrap()
        };
        let unread = ask().await.into_body().frame().await;
        assert_eq!(ask().await.status(), StatusCode::SERVICE_UNAVAILABLE);
        drop(unread);
        assert_eq!(ask().await.status(), StatusCode::OK);
    }
}
