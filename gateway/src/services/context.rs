//! The layer that sends a call's context with each of its RPCs.

use devkit_proto::service::v1::CallContext;
use devkit_service::Grpc;
use tonic::metadata::MetadataMap;

pub(super) fn layer(inner: Grpc, context: &CallContext) -> Grpc {
    let mut metadata = MetadataMap::new();
    context.attach(&mut metadata);
    let headers = metadata.into_headers();
    Grpc::new(move |mut request| {
        request.headers_mut().extend(headers.clone());
        inner.send(request)
    })
}
