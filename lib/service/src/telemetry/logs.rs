use std::fmt;

use anyhow::Context;
use tracing::{Event, Level};
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::{EnvFilter, Layer, Registry};

use super::call_span::trace_id;
use super::is_own;
use super::stderr::Stderr;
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

    let layer = tracing_subscriber::fmt::layer()
        .with_writer(Stderr::lock)
        .with_ansi(false);
    let layer = match format {
        LogFormat::Text => layer
            .map_event_format(|inner| WithTraceId { inner, format })
            .boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .map_event_format(|inner| WithTraceId { inner, format })
            .boxed(),
    };
    Ok(layer.with_filter(wanted.and(harmless)))
}

/// Gives each line that belongs to a call a last field, `trace_id`.
struct WithTraceId<F> {
    inner: F,
    format: LogFormat,
}

impl<N, F> FormatEvent<Registry, N> for WithTraceId<F>
where
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<Registry, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, Registry, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let Some(id) = trace_id() else {
            return self.inner.format_event(context, writer, event);
        };
        let mut line = String::new();
        self.inner
            .format_event(context, Writer::new(&mut line), event)?;
        let line = line.trim_end();
        match self.format {
            LogFormat::Text => writeln!(writer, "{line} trace_id={id}"),
            LogFormat::Json => {
                let unclosed = line.strip_suffix('}').ok_or(fmt::Error)?;
                writeln!(writer, r#"{unclosed},"trace_id":"{id}"}}"#)
            }
        }
    }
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
