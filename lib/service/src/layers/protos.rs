use devkit_proto::service::v1::Reason;
use devkit_proto::{PROTOS_HASH, PROTOS_HEADER};
use http::HeaderMap;
use tonic::Status;

use crate::grpc::Grpc;

/// protobuf drops a field that it does not know, so without this another version's condition on a
/// write would be ignored, and the write made anyway. A caller that names no protos, such as
/// grpcurl, is served.
pub(crate) fn layer(inner: Grpc) -> Grpc {
    inner.behind(|request| check(request.headers()))
}

fn check(headers: &HeaderMap) -> Result<(), Status> {
    match headers.get(PROTOS_HEADER) {
        Some(theirs) if theirs != PROTOS_HASH => {
            let theirs = String::from_utf8_lossy(theirs.as_bytes());
            Err(Reason::Unavailable.status(format!(
                "the gateway and its service are different versions of Devkit (protos \
                 {theirs:.32} and {PROTOS_HASH}); nothing was done, so retry once both are \
                 upgraded"
            )))
        }
        _ => Ok(()),
    }
}
