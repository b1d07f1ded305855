use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use devkit_proto::service::v1::Reason;
use devkit_proto::{PROTOS_HASH, PROTOS_HEADER};

/// protobuf drops a field that it does not know, so without this another version's condition on a
/// write would be ignored, and the write made anyway. A caller that names no protos, such as
/// grpcurl, is served.
pub(crate) async fn refuse_others(request: Request, next: Next) -> Response {
    match request.headers().get(PROTOS_HEADER) {
        Some(theirs) if theirs != PROTOS_HASH => {
            let theirs = String::from_utf8_lossy(theirs.as_bytes());
            let message = format!(
                "the gateway and its service are different versions of Devkit (protos \
                 {theirs:.32} and {PROTOS_HASH}); nothing was done, so retry once both are \
                 upgraded"
            );
            Reason::Unavailable.status(message).into_http()
        }
        _ => next.run(request).await,
    }
}
