use std::num::NonZeroUsize;
use std::sync::Arc;

use devkit_proto::service::v1::info_service_server::{InfoService, InfoServiceServer};
use devkit_proto::service::v1::{CapabilitiesRequest, CapabilitiesResponse};
use tonic::{Request, Response, Status};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::access::Access;
use crate::grpc::Grpc;
use crate::layers::limit::CallLimit;
use crate::layers::{auth, limit, panic, protos};
use crate::lifecycle::Lifecycle;
use crate::routes::{GeneratedServer, Routes};
use crate::telemetry;

/// The gRPC services of one program.
pub struct Service {
    routes: Routes,
    limit: Option<(CallLimit, Lifecycle)>,
}

impl Service {
    /// One that only says what it can do. `capabilities` may block.
    pub fn new(capabilities: impl Fn() -> CapabilitiesResponse + Send + Sync + 'static) -> Self {
        Self {
            routes: Routes::default().with(InfoServiceServer::new(Info(Arc::new(capabilities)))),
            limit: None,
        }
    }

    /// Adds a gRPC service.
    pub fn with(self, server: impl GeneratedServer) -> Self {
        Self {
            routes: self.routes.with(server),
            ..self
        }
    }

    /// Runs `max_calls` at most, and keeps the program alive until their handlers have ended.
    pub fn within(self, lifecycle: &Lifecycle, max_calls: NonZeroUsize) -> Self {
        Self {
            limit: Some((CallLimit::new(max_calls), lifecycle.clone())),
            ..self
        }
    }

    /// The service for callers in this process.
    pub fn embed(self) -> Grpc {
        let mut grpc = self.routes.or_unimplemented();
        if let Some((limit, lifecycle)) = self.limit {
            grpc = limit::layer(grpc, limit, lifecycle);
        }
        // A panic is answered inside the span, so that the trace shows it.
        telemetry::server_layer(panic::layer(grpc))
    }

    /// The service for callers on the network, with health and reflection.
    pub(crate) async fn expose(self, access: Access) -> anyhow::Result<(HealthReporter, Grpc)> {
        let names = self.routes.names();
        let (reporter, health) = tonic_health::server::health_reporter();
        for name in &names {
            reporter
                .set_service_status(name, ServingStatus::Serving)
                .await;
        }
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(devkit_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name(tonic_health::pb::health_server::SERVICE_NAME);
            names
                .iter()
                .fold(builder, |builder, name| builder.with_service_name(*name))
        };

        // In this order a stranger cannot use up the limit, and health answers without a token even
        // when the service is full.
        let reflected = Routes::default()
            .with(reflection().build_v1()?)
            .with(reflection().build_v1alpha()?)
            .or(protos::layer(self.embed()));
        let guarded = auth::layer(reflected, access);
        Ok((reporter, Routes::default().with(health).or(guarded)))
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
        // Unlike a job of `blocking`, this is left behind if it is stuck when the program ends.
        let capabilities = tokio::task::spawn_blocking(move || report())
            .await
            .map_err(|_| panic::status())?;
        Ok(Response::new(capabilities))
    }
}
