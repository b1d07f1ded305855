//! The spans that every call has: that of its MCP request, and those of its RPC.
//!
//! They are made with OpenTelemetry's own API. Through `tracing` they took a tenth of a small
//! call's time. The spans below them are `tracing`'s, and find their parent in the current context.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Instant;

use opentelemetry::global::{self, BoxedTracer};
use opentelemetry::metrics::Histogram;
use opentelemetry::trace::{SpanBuilder, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue, TraceId};

static TRACER: LazyLock<BoxedTracer> = LazyLock::new(|| global::tracer("devkit"));

/// A span whose duration also goes into a histogram.
pub struct CallSpan {
    context: Context,
    histogram: &'static Histogram<f64>,
    started: Instant,
}

impl CallSpan {
    /// Starts one below a `parent`, or in a new trace if that is empty.
    pub fn start(
        name: impl Into<Cow<'static, str>>,
        kind: SpanKind,
        parent: &Context,
        histogram: &'static Histogram<f64>,
    ) -> Self {
        let span = TRACER.build_with_context(SpanBuilder::from_name(name).with_kind(kind), parent);
        Self {
            context: parent.with_span(span),
            histogram,
            started: Instant::now(),
        }
    }

    /// The context to do its work in.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Ends it with the `attributes` that it shares with the histogram, and with the `error.type`
    /// of its failure if it had one. No message goes with that, since it might quote a file.
    pub fn end(&self, mut attributes: Vec<KeyValue>, error: Option<&'static str>) {
        let span = self.context.span();
        if let Some(error) = error {
            attributes.push(KeyValue::new("error.type", error));
            span.set_status(Status::error(""));
        }
        self.histogram
            .record(self.started.elapsed().as_secs_f64(), &attributes);
        span.set_attributes(attributes);
        span.end();
    }
}

/// Makes some `work` part of the present trace, on whichever thread it is done later.
pub fn in_current_trace<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let trace = Context::current();
    move || {
        let _in_trace = trace.attach();
        work()
    }
}

/// The ID of the trace that this thread is working for, if there is one.
pub fn trace_id() -> Option<String> {
    let id = Context::map_current(|context| context.span().span_context().trace_id());
    (id != TraceId::INVALID).then(|| id.to_string())
}
