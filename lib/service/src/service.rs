use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::middleware::{from_fn, from_fn_with_state};
use devkit_proto::service::v1::info_service_server::{InfoService, InfoServiceServer};
use devkit_proto::service::v1::{CapabilitiesRequest, CapabilitiesResponse};
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use crate::access::Access;
use crate::layers::limit::CallLimit;
use crate::layers::{auth, limit, panic, protos, trace};
use crate::lifecycle::Lifecycle;

/// The way to a service, in this process or another. Generated clients are made from it.
pub type Grpc = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// The gRPC services of one program.
pub struct Service {
    routes: Routes,
    names: &'static [&'static str],
}

impl Service {
    /// Wraps the `routes` of the gRPC services with these full `names`. `capabilities` may block.
    pub fn new(
        routes: Routes,
        names: &'static [&'static str],
        capabilities: impl Fn() -> CapabilitiesResponse + Send + Sync + 'static,
    ) -> Self {
        Self {
            routes: routes.add_service(InfoServiceServer::new(Info(Arc::new(capabilities)))),
            names,
        }
    }

    /// Runs `max_calls` at most, and keeps the program alive until their handlers have ended.
    pub fn within(self, lifecycle: &Lifecycle, max_calls: NonZeroUsize) -> Self {
        let layer = from_fn_with_state((CallLimit::new(max_calls), lifecycle.clone()), limit::shed);
        Self {
            routes: self.routes.into_axum_router().layer(layer).into(),
            ..self
        }
    }

    /// The service for callers in this process.
    pub fn embed(self) -> Grpc {
        let routes = Routes::from(self.observed()).prepare();
        BoxCloneSyncService::new(ServiceExt::<http::Request<Body>>::map_err(
            routes,
            |never| match never {},
        ))
    }

    /// The service for callers on the network, with health and reflection.
    pub(crate) async fn expose(self, access: Access) -> anyhow::Result<(HealthReporter, Routes)> {
        let (reporter, health) = tonic_health::server::health_reporter();
        for name in self.names {
            reporter
                .set_service_status(name, ServingStatus::Serving)
                .await;
        }
        let listed = [
            self.names,
            &[devkit_proto::service::v1::info_service_server::SERVICE_NAME],
        ]
        .concat();
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(devkit_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name(tonic_health::pb::health_server::SERVICE_NAME);
            listed
                .iter()
                .fold(builder, |builder, name| builder.with_service_name(*name))
        };

        // A layer covers only the routes added before it, and runs before the layers added before
        // it. So a stranger cannot use up the limit, and health answers without a token even when
        // the service is full.
        let own = self.observed().layer(from_fn(protos::refuse_others));
        let reflected = Routes::from(own)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        let guarded = reflected
            .into_axum_router()
            .layer(from_fn_with_state(access, auth::check));
        Ok((
            reporter,
            Routes::from(guarded).add_service(health).prepare(),
        ))
    }

    /// A panic is answered inside the span, so that the trace shows it.
    fn observed(self) -> axum::Router {
        self.routes
            .into_axum_router()
            .layer(from_fn(panic::answer))
            .layer(from_fn(trace::serve))
    }
}

struct Info(Arc<dyn Fn() -> CapabilitiesResponse + Send + Sync>);

#[tonic::async_trait]
impl InfoService for Info {
    async fn capabilities(
        &self,
        _: Request<CapabilitiesRequest>,
    ) -> Result<Response<CapabilitiesResponse>, Status> {
        let report = Arc::clone(&self.0);
        let capabilities = tokio::task::spawn_blocking(move || report())
            .await
            .map_err(|_| panic::status())?;
        Ok(Response::new(capabilities))
    }
}
