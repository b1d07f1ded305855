//! An OTLP receiver that counts spans.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

pub(crate) struct Collector {
    pub(crate) url: String,
    spans: Counter,
    _runtime: tokio::runtime::Runtime,
}

#[derive(Clone, Default)]
struct Counter(Arc<AtomicUsize>);

impl Collector {
    pub(crate) fn start() -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
        let spans = Counter::default();
        let url = format!("http://{}", listener.local_addr()?);
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        runtime.spawn(
            Server::builder()
                .add_service(TraceServiceServer::new(spans.clone()))
                .serve_with_incoming(incoming),
        );
        Ok(Self {
            url,
            spans,
            _runtime: runtime,
        })
    }

    pub(crate) fn spans(&self) -> usize {
        self.spans.0.load(Ordering::Relaxed)
    }
}

#[tonic::async_trait]
impl TraceService for Counter {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        let scopes = request
            .get_ref()
            .resource_spans
            .iter()
            .flat_map(|batch| &batch.scope_spans);
        self.0.fetch_add(
            scopes.map(|scope| scope.spans.len()).sum(),
            Ordering::Relaxed,
        );
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}
