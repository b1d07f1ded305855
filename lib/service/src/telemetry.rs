//! Logs, traces and metrics.
//!
//! Only spans whose target starts with `devkit` are traced. File content, command arguments, query
//! strings and tokens must never be put in a span or a log.

mod call_span;
mod collector;
mod export;
mod http_export;
mod logs;
mod metrics;
mod propagation;
mod rpc;
mod stderr;

use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use tracing::Metadata;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub use self::call_span::{CallSpan, in_current_trace, trace_id};
use self::export::Providers;
pub use self::metrics::durations;
pub use self::propagation::remote_context;
pub(crate) use self::rpc::server_layer;
pub use self::rpc::{ServerAddress, client_layer};
use crate::args::LogFormat;

/// The longest that a dead collector may delay the exit.
const FLUSH: Duration = Duration::from_secs(2);

pub(crate) struct Telemetry(Providers);

impl Telemetry {
    pub(crate) fn start(name: &'static str, format: LogFormat) -> anyhow::Result<Self> {
        let (providers, warnings) = Providers::from_environment(name)?;
        // Spans are made even if none is exported, since logs and the services further on need
        // their trace ID.
        opentelemetry::global::set_tracer_provider(providers.traces.clone());
        let traces = tracing_opentelemetry::layer()
            .with_tracer(providers.traces.tracer("devkit"))
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false)
            .with_filter(filter_fn(is_own_span));
        tracing_subscriber::registry()
            .with(logs::layer(format)?)
            .with(traces)
            .try_init()?;
        // html5ever logs each character that it reads. Merely filtering those records out takes
        // most of a conversion.
        log::set_max_level(log::LevelFilter::Warn);
        logs::capture_panics();
        if let Some(metrics) = &providers.metrics {
            opentelemetry::global::set_meter_provider(metrics.clone());
        }
        warnings
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self(providers))
    }

    pub(crate) async fn flush(self) {
        let Providers { traces, metrics } = self.0;
        let traces = tokio::task::spawn_blocking(move || traces.shutdown());
        let metrics =
            tokio::task::spawn_blocking(move || metrics.map(|metrics| metrics.shutdown()));
        if tokio::time::timeout(FLUSH, futures::future::join(traces, metrics))
            .await
            .is_err()
        {
            tracing::warn!("the collector did not take the last telemetry in time");
        }
    }
}

fn is_own_span(metadata: &Metadata<'_>) -> bool {
    metadata.is_span() && is_own(metadata)
}

fn is_own(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("devkit")
}
