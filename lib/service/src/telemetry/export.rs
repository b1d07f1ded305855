//! OTLP over gRPC, as the standard `OTEL_*` variables set it up.

use anyhow::Context;
use opentelemetry::{Key, KeyValue};
use opentelemetry_otlp::{MetricExporter, SpanExporter, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::resource::{EnvResourceDetector, ResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tonic::transport::ClientTlsConfig;

pub(super) struct Providers {
    pub(super) traces: SdkTracerProvider,
    pub(super) metrics: Option<SdkMeterProvider>,
}

impl Providers {
    /// Also gives the warnings to log once there are logs.
    pub(super) fn from_environment(name: &'static str) -> anyhow::Result<(Self, Vec<String>)> {
        let mut warnings = Vec::new();
        let resource = resource(name);

        let mut traces = SdkTracerProvider::builder().with_resource(resource.clone());
        if let Some(endpoint) = endpoint("TRACES", &mut warnings) {
            let exporter = secured(SpanExporter::builder().with_tonic(), &endpoint).build();
            traces = traces.with_batch_exporter(exporter.context("OTEL_EXPORTER_OTLP_ENDPOINT")?);
        }
        let mut metrics = None;
        if let Some(endpoint) = endpoint("METRICS", &mut warnings) {
            let exporter = secured(MetricExporter::builder().with_tonic(), &endpoint).build();
            let builder = SdkMeterProvider::builder().with_resource(resource);
            metrics = Some(
                builder
                    .with_periodic_exporter(exporter.context("OTEL_EXPORTER_OTLP_ENDPOINT")?)
                    .build(),
            );
        }
        Ok((
            Self {
                traces: traces.build(),
                metrics,
            },
            warnings,
        ))
    }
}

fn resource(name: &'static str) -> Resource {
    let given = EnvResourceDetector::new().detect();
    let named =
        variable("OTEL_SERVICE_NAME").is_some() || given.get(&Key::new("service.name")).is_some();
    let defaults = [
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
        KeyValue::new("service.instance.id", uuid::Uuid::new_v4().to_string()),
    ];
    let builder = Resource::builder().with_attributes(
        defaults
            .into_iter()
            .filter(|attribute| given.get(&attribute.key).is_none()),
    );
    (if named {
        builder
    } else {
        builder.with_service_name(name)
    })
    .build()
}

/// Where one signal goes, if anywhere.
fn endpoint(signal: &str, warnings: &mut Vec<String>) -> Option<String> {
    let is =
        |name: &str, value: &str| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
    if is("OTEL_SDK_DISABLED", "true") || is(&format!("OTEL_{signal}_EXPORTER"), "none") {
        return None;
    }
    let setting = |key: &str| {
        variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{key}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{key}")))
    };
    let endpoint = setting("ENDPOINT")?;
    match setting("PROTOCOL") {
        // An MCP client passes on variables meant for itself, so this must not stop the program.
        Some(protocol) if protocol != "grpc" => {
            let signal = signal.to_lowercase();
            warnings.push(format!(
                "OTEL_EXPORTER_OTLP_PROTOCOL is {protocol}, not grpc, so no {signal} are exported"
            ));
            None
        }
        _ => Some(endpoint),
    }
}

fn secured<B: WithTonicConfig>(builder: B, endpoint: &str) -> B {
    let tls = ClientTlsConfig::new().with_native_roots();
    if endpoint.starts_with("https:") {
        builder.with_tls_config(tls)
    } else {
        builder
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
