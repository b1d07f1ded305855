//! What a service can do, and the layer that notices when that changes.

use std::time::Duration;

use devkit_proto::READ_ONLY_HEADER;
use devkit_proto::service::v1::info_service_client::InfoServiceClient;
use devkit_proto::service::v1::{CapabilitiesRequest, CapabilitiesResponse};
use devkit_service::Grpc;
use devkit_service::telemetry::{self, ServerAddress};
use futures::TryFutureExt;
use tokio::sync::watch;

use super::deadline;

/// The longest that a service may hold up the tool list.
const DEADLINE: Duration = Duration::from_secs(2);

/// What a service last said that it can do. One that has not been heard from is taken to do
/// everything.
pub(crate) type Capabilities = CapabilitiesResponse;

/// Every response says whether the workspace is read-only, so no polling is needed.
pub(super) fn layer(inner: Grpc, known: watch::Sender<Capabilities>) -> Grpc {
    Grpc::new(move |request| {
        let known = known.clone();
        inner.send(request).inspect_ok(move |response| {
            if let Some(value) = response.headers().get(READ_ONLY_HEADER) {
                let read_only = value == "true";
                known.send_if_modified(|known| {
                    std::mem::replace(&mut known.read_only, read_only) != read_only
                });
            }
        })
    })
}

pub(super) async fn refresh(
    grpc: Grpc,
    server: ServerAddress,
    known: &watch::Sender<Capabilities>,
) {
    let grpc = telemetry::client_layer(deadline::layer(grpc, DEADLINE), server);
    let mut client = InfoServiceClient::new(grpc);
    if let Ok(said) = client
        .capabilities(CapabilitiesRequest {})
        .await
        .map(tonic::Response::into_inner)
    {
        known.send_if_modified(|known| std::mem::replace(known, said) != said);
    }
}
