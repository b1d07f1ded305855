//! The span and the duration of one MCP request, as OpenTelemetry's conventions name them.

use std::sync::LazyLock;
use std::time::Instant;

use devkit_service::telemetry;
use opentelemetry::KeyValue;
use opentelemetry::metrics::Histogram;
use opentelemetry::trace::Status;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tracing::Span;
use tracing::field::Empty;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::transport::Transport;

static DURATION: LazyLock<Histogram<f64>> =
    LazyLock::new(|| telemetry::durations("mcp.server.operation.duration", "MCP requests"));

/// If it is dropped with no outcome, the request was cancelled.
pub(super) struct Operation {
    span: Span,
    attributes: Vec<KeyValue>,
    started: Instant,
    error: Option<&'static str>,
}

impl Operation {
    pub(super) fn start(
        method: &'static str,
        tool: Option<&'static str>,
        transport: Transport,
        context: &RequestContext<RoleServer>,
    ) -> Self {
        let name = tool.map_or_else(|| method.to_owned(), |tool| format!("{method} {tool}"));
        let span = tracing::info_span!(parent: None, "mcp", otel.name = name, otel.kind = "server", trace_id = Empty);
        let headers = context
            .extensions
            .get::<http::request::Parts>()
            .map(|request| &request.headers);
        telemetry::adopt(&span, |field| {
            match (context.meta.get_traceparent(), field) {
                (Some(parent), "traceparent") => Some(parent),
                (Some(_), _) => context.meta.get_tracestate(),
                (None, _) => headers?.get(field)?.to_str().ok(),
            }
        });
        span.set_attribute(
            "jsonrpc.request.id",
            format!("{:.64}", context.id.to_string()),
        );

        let transport = if transport == Transport::Stdio {
            "pipe"
        } else {
            "tcp"
        };
        let mut attributes = vec![
            KeyValue::new("mcp.method.name", method),
            KeyValue::new("network.transport", transport),
        ];
        attributes.extend(tool.map(|tool| KeyValue::new("gen_ai.tool.name", tool)));
        attributes.extend(
            context
                .protocol_version()
                .map(|version| KeyValue::new("mcp.protocol.version", version.to_string())),
        );
        Self {
            span,
            attributes,
            started: Instant::now(),
            error: Some("cancelled"),
        }
    }

    pub(super) fn span(&self) -> Span {
        self.span.clone()
    }

    /// Ends the request, with the `error.type` of its failure if it had one.
    pub(super) fn end(mut self, error: Option<&'static str>) {
        self.error = error;
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        if let Some(error) = self.error {
            self.attributes.push(KeyValue::new("error.type", error));
            self.span.set_status(Status::error(""));
        }
        DURATION.record(self.started.elapsed().as_secs_f64(), &self.attributes);
        for attribute in self.attributes.drain(..) {
            self.span.set_attribute(attribute.key, attribute.value);
        }
        self.span
            .in_scope(|| tracing::debug!(error = self.error, "request ended"));
    }
}
