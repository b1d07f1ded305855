use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use devkit_proto::Method;
use tracing::Instrument;

use crate::telemetry::Rpc;

pub(crate) async fn serve(request: Request, next: Next) -> Response {
    let Some(method) = Method::at(request.uri().path()) else {
        return next.run(request).await;
    };
    let rpc = Rpc::served(method, request.headers());
    let response = next.run(request).instrument(rpc.span()).await;
    rpc.answered(response.headers());
    response
}
