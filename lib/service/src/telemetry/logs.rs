use anyhow::Context;
use tracing::Level;
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::{EnvFilter, Layer, Registry};

use super::{is_own, is_own_span};
use crate::args::LogFormat;

const DEFAULT_FILTER: &str = "warn,devkit=info,html5ever=error";

pub(super) fn layer(format: LogFormat) -> anyhow::Result<impl Layer<Registry>> {
    let directives = std::env::var("RUST_LOG")
        .ok()
        .filter(|directives| !directives.is_empty());
    let wanted =
        EnvFilter::try_new(directives.as_deref().unwrap_or(DEFAULT_FILTER)).context("RUST_LOG")?;
    // Below warnings, libraries log whole requests and URLs, so RUST_LOG cannot turn those on.
    // rmcp's warnings and errors are all the client's doing, such as a disconnect, and quote what
    // it sent.
    let harmless = filter_fn(|metadata| {
        is_own(metadata)
            || (*metadata.level() <= Level::WARN && !metadata.target().starts_with("rmcp"))
    });
    // A span with a trace ID is kept at any level, so that each line logged within it shows the ID.
    let traced = filter_fn(|metadata| {
        is_own_span(metadata) && metadata.fields().field("trace_id").is_some()
    });

    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(false);
    let layer = match format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .boxed(),
    };
    Ok(layer.with_filter(wanted.and(harmless).or(traced)))
}

/// Logs where a panic happened, but not its message, which may quote a file.
pub(super) fn capture_panics() {
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(
            location = panic.location().map(tracing::field::display),
            "panicked"
        );
    }));
}
