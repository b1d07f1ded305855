//! What a service can do, and the layer that notices when that changes.

use std::time::Duration;

use devkit_proto::service::v1::CapabilitiesRequest;
use devkit_proto::service::v1::info_service_client::InfoServiceClient;
use devkit_proto::{API_LEVEL, READ_ONLY_HEADER};
use devkit_service::Grpc;
use tokio::sync::watch;
use tonic::body::Body;
use tower::ServiceExt;

use super::{deadline, trace};

/// The longest that a service may hold up the tool list.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub(crate) api_level: u32,
    pub(crate) read_only: bool,
    pub(crate) commands_disabled: bool,
}

impl Default for Offer {
    /// A service that has not been heard from is taken to do everything.
    fn default() -> Self {
        Self { api_level: API_LEVEL, read_only: false, commands_disabled: false }
    }
}

/// Every response says whether the workspace is read-only, so no polling is needed.
pub(super) fn layer(inner: Grpc, offer: watch::Sender<Offer>) -> Grpc {
    Grpc::new(inner.map_response(move |response: http::Response<Body>| {
        if let Some(read_only) = response.headers().get(READ_ONLY_HEADER).map(|value| value == "true") {
            offer.send_if_modified(|known| std::mem::replace(&mut known.read_only, read_only) != read_only);
        }
        response
    }))
}

pub(super) async fn refresh(grpc: Grpc, offer: &watch::Sender<Offer>) {
    let mut client = InfoServiceClient::new(trace::layer(deadline::layer(grpc, PATIENCE)));
    if let Ok(said) = client.capabilities(CapabilitiesRequest {}).await.map(tonic::Response::into_inner) {
        let said =
            Offer { api_level: said.api_level, read_only: said.read_only, commands_disabled: said.commands_disabled };
        offer.send_if_modified(|known| std::mem::replace(known, said) != said);
    }
}
