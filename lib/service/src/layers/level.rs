use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use devkit_proto::service::v1::Reason;
use devkit_proto::{API_LEVEL, API_LEVEL_HEADER};

/// protobuf drops a field that it does not know, so without this a newer caller's condition on a write would be
/// ignored, and the write made anyway.
pub(crate) async fn refuse_newer(request: Request, next: Next) -> Response {
    let needed = request.headers().get(API_LEVEL_HEADER).and_then(|level| level.to_str().ok()?.parse::<u32>().ok());
    match needed {
        Some(needed) if needed > API_LEVEL => {
            let message = format!("the call needs API level {needed}, and this service has {API_LEVEL}; upgrade it");
            Reason::Unavailable.status(message).into_http()
        }
        _ => next.run(request).await,
    }
}
