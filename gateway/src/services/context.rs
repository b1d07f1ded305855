//! The layer that sends a call's context with each of its RPCs.

use devkit_proto::service::v1::CallContext;
use devkit_service::Grpc;
use tonic::body::Body;
use tonic::metadata::MetadataMap;
use tower::ServiceExt;

pub(super) fn layer(inner: Grpc, context: &CallContext) -> Grpc {
    let mut metadata = MetadataMap::new();
    context.attach(&mut metadata);
    let headers = metadata.into_headers();
    Grpc::new(inner.map_request(move |mut request: http::Request<Body>| {
        request.headers_mut().extend(headers.clone());
        request
    }))
}
