use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tonic::Status;

use crate::grpc::Grpc;

/// Without this a panic would reset the stream or, embedded, unwind into the gateway.
pub(crate) fn layer(inner: Grpc) -> Grpc {
    Grpc::new(move |request| {
        let inner = inner.clone();
        AssertUnwindSafe(async move { inner.send(request).await })
            .catch_unwind()
            .map(|outcome| outcome.unwrap_or_else(|_| Ok(status().into_http())))
    })
}

pub(crate) fn status() -> Status {
    Status::internal("the handler panicked")
}
