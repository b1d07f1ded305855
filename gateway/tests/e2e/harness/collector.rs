use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::collector::metrics::v1::metrics_service_server::{
    MetricsService, MetricsServiceServer,
};
use opentelemetry_proto::tonic::collector::metrics::v1::{
    ExportMetricsServiceRequest, ExportMetricsServiceResponse,
};
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

/// An OTLP receiver on loopback.
pub(crate) struct Collector {
    pub(crate) url: String,
    inbox: Inbox,
    _runtime: tokio::runtime::Runtime,
}

/// All that has arrived, each item with the `service.name` of its sender.
#[derive(Clone, Debug, Default)]
pub(crate) struct Received {
    pub(crate) spans: Vec<(String, Span)>,
    pub(crate) metrics: Vec<(String, opentelemetry_proto::tonic::metrics::v1::Metric)>,
}

#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Received>>);

impl Collector {
    pub(crate) fn start() -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let inbox = Inbox::default();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Server::builder().add_service(TraceServiceServer::new(inbox.clone()));
        let server = server.add_service(MetricsServiceServer::new(inbox.clone()));
        runtime.spawn(server.serve_with_incoming(TcpIncoming::from(listener)));
        Self {
            url,
            inbox,
            _runtime: runtime,
        }
    }

    pub(crate) fn received(&self) -> Received {
        self.inbox.0.lock().unwrap().clone()
    }
}

/// A string attribute, or nothing.
pub(crate) fn attribute(attributes: &[KeyValue], key: &str) -> String {
    match attributes
        .iter()
        .find(|attribute| attribute.key == key)
        .and_then(|attribute| attribute.value.clone()?.value)
    {
        Some(Value::StringValue(text)) => text,
        _ => String::new(),
    }
}

fn sender(resource: Option<Resource>) -> String {
    attribute(&resource.unwrap().attributes, "service.name")
}

#[tonic::async_trait]
impl TraceService for Inbox {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        for batch in request.into_inner().resource_spans {
            let sender = sender(batch.resource);
            let spans = batch.scope_spans.into_iter().flat_map(|scope| scope.spans);
            self.0
                .lock()
                .unwrap()
                .spans
                .extend(spans.map(|span| (sender.clone(), span)));
        }
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl MetricsService for Inbox {
    async fn export(
        &self,
        request: Request<ExportMetricsServiceRequest>,
    ) -> Result<Response<ExportMetricsServiceResponse>, Status> {
        for batch in request.into_inner().resource_metrics {
            let sender = sender(batch.resource);
            let metrics = batch
                .scope_metrics
                .into_iter()
                .flat_map(|scope| scope.metrics);
            self.0
                .lock()
                .unwrap()
                .metrics
                .extend(metrics.map(|metric| (sender.clone(), metric)));
        }
        Ok(Response::new(Default::default()))
    }
}
