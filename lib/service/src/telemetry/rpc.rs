//! The layers that give each RPC its span and its duration, on both sides.

use std::sync::{Arc, LazyLock};

use devkit_proto::Method;
use http::HeaderMap;
use opentelemetry::context::FutureExt;
use opentelemetry::metrics::Histogram;
use opentelemetry::trace::SpanKind;
use opentelemetry::{Context, KeyValue};
use tonic::{Code, Status};

use super::call_span::CallSpan;
use super::metrics::durations;
use super::propagation;
use crate::grpc::{Grpc, RawResponse};

static CLIENT: LazyLock<Histogram<f64>> =
    LazyLock::new(|| durations("rpc.client.call.duration", "Outgoing RPCs"));
static SERVER: LazyLock<Histogram<f64>> =
    LazyLock::new(|| durations("rpc.server.call.duration", "Incoming RPCs"));

/// Where a client's RPCs go.
#[derive(Clone, Debug)]
pub struct ServerAddress {
    /// The name or the address by which the service is known.
    pub host: Arc<str>,
    /// An embedded service has none.
    pub port: Option<u16>,
}

/// Gives each RPC to a `server` the client's span, and passes the trace on in its headers.
pub fn client_layer(inner: Grpc, server: ServerAddress) -> Grpc {
    layer(inner, move |method, headers| {
        Rpc::sent(method, server.clone(), headers)
    })
}

pub(crate) fn server_layer(inner: Grpc) -> Grpc {
    layer(inner, |method, headers| Rpc::served(method, headers))
}

/// Only Devkit's own methods are observed, so a caller cannot make up names for the metrics.
fn layer(
    inner: Grpc,
    start: impl Fn(Method, &mut HeaderMap) -> Rpc + Send + Sync + 'static,
) -> Grpc {
    Grpc::new(move |mut request| {
        let method = Method::at(request.uri().path());
        let rpc = method.map(|method| start(method, request.headers_mut()));
        let call = inner.send(request);
        async move {
            match rpc {
                Some(rpc) => rpc.run(call).await,
                None => call.await,
            }
        }
    })
}

/// One RPC, on either side. If it is dropped with no outcome, it was cancelled.
struct Rpc {
    span: CallSpan,
    method: Method,
    /// The service that is called. The serving side has none.
    server: Option<ServerAddress>,
    code: Code,
}

impl Rpc {
    fn sent(method: Method, server: ServerAddress, headers: &mut HeaderMap) -> Self {
        let parent = Context::current();
        let span = CallSpan::start(method.name(), SpanKind::Client, &parent, &CLIENT);
        propagation::inject(span.context(), headers);
        Self {
            span,
            method,
            server: Some(server),
            code: Code::Cancelled,
        }
    }

    fn served(method: Method, headers: &HeaderMap) -> Self {
        let parent = propagation::remote_context(|name| headers.get(name)?.to_str().ok());
        Self {
            span: CallSpan::start(method.name(), SpanKind::Server, &parent, &SERVER),
            method,
            server: None,
            code: Code::Cancelled,
        }
    }

    /// Runs the RPC in its span. Every RPC is unary, so an error status is in the headers.
    async fn run(
        mut self,
        call: impl Future<Output = Result<RawResponse, Status>>,
    ) -> Result<RawResponse, Status> {
        let outcome = call.with_context(self.span.context().clone()).await;
        self.code = match &outcome {
            Ok(response) => response
                .headers()
                .get("grpc-status")
                .map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes())),
            Err(status) => status.code(),
        };
        outcome
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        let code = CODE_NAMES
            .get(self.code as usize)
            .copied()
            .unwrap_or("UNKNOWN");
        let mut attributes = vec![
            KeyValue::new("rpc.system.name", "grpc"),
            KeyValue::new("rpc.method", self.method.name()),
            KeyValue::new("rpc.response.status_code", code),
        ];
        let has_failed = match self.server.take() {
            Some(ServerAddress { host, port }) => {
                attributes.push(KeyValue::new("server.address", host));
                attributes.extend(port.map(|port| KeyValue::new("server.port", i64::from(port))));
                self.code != Code::Ok
            }
            None => SERVER_FAULTS.contains(&self.code),
        };
        self.span.end(attributes, has_failed.then_some(code));
        let _in_trace = self.span.context().clone().attach();
        tracing::debug!(method = self.method.name(), code, "rpc ended");
    }
}

/// The statuses that OpenTelemetry's conventions count against a server. The others are its
/// caller's doing.
const SERVER_FAULTS: [Code; 6] = [
    Code::Unknown,
    Code::DeadlineExceeded,
    Code::Unimplemented,
    Code::Internal,
    Code::Unavailable,
    Code::DataLoss,
];

const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];
