//! The span and the duration of one MCP request, as OpenTelemetry's conventions name them.

use std::sync::LazyLock;

use devkit_service::telemetry::{self, CallSpan};
use opentelemetry::metrics::Histogram;
use opentelemetry::trace::{SpanKind, TraceContextExt};
use opentelemetry::{Context, KeyValue};
use rmcp::RoleServer;
use rmcp::service::RequestContext;

use super::transport::Transport;

/// How much of a request's ID is kept.
const MAX_ID_BYTES: usize = 64;

static DURATION: LazyLock<Histogram<f64>> =
    LazyLock::new(|| telemetry::durations("mcp.server.operation.duration", "MCP requests"));

/// If it is dropped with no outcome, the request was cancelled.
pub(super) struct Operation {
    span: CallSpan,
    tool: Option<&'static str>,
    attributes: Vec<KeyValue>,
    error: Option<&'static str>,
}

impl Operation {
    pub(super) fn start(
        method: &'static str,
        tool: Option<&'static str>,
        transport: Transport,
        context: &RequestContext<RoleServer>,
    ) -> Self {
        let headers = context
            .extensions
            .get::<http::request::Parts>()
            .map(|request| &request.headers);
        let caller =
            telemetry::remote_context(|field| match (context.meta.get_traceparent(), field) {
                (Some(parent), "traceparent") => Some(parent),
                (Some(_), _) => context.meta.get_tracestate(),
                (None, _) => headers?.get(field)?.to_str().ok(),
            });
        let name = tool.map_or_else(|| method.to_owned(), |tool| [method, tool].join(" "));
        let span = CallSpan::start(name, SpanKind::Server, &caller, &DURATION);
        let mut id = context.id.to_string();
        id.truncate(id.floor_char_boundary(MAX_ID_BYTES));
        span.context()
            .span()
            .set_attribute(KeyValue::new("jsonrpc.request.id", id));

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
            tool,
            attributes,
            error: Some("cancelled"),
        }
    }

    /// The context to do its work in.
    pub(super) fn context(&self) -> Context {
        self.span.context().clone()
    }

    /// Ends the request, with the `error.type` of its failure if it had one.
    pub(super) fn end(mut self, error: Option<&'static str>) {
        self.error = error;
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        self.span
            .end(std::mem::take(&mut self.attributes), self.error);
        let _in_trace = self.context().attach();
        tracing::debug!(tool = self.tool, error = self.error, "request ended");
    }
}
