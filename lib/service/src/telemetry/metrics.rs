use opentelemetry::metrics::Histogram;

/// In seconds. Most calls take well under a millisecond, and a command may take minutes.
const BUCKETS: [f64; 18] = [
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5,
    5.0, 10.0, 60.0, 300.0,
];

/// A histogram of durations in seconds. It records nothing unless metrics are exported.
pub fn durations(name: &'static str, description: &'static str) -> Histogram<f64> {
    let meter = opentelemetry::global::meter("devkit");
    meter
        .f64_histogram(name)
        .with_description(description)
        .with_unit("s")
        .with_boundaries(BUCKETS.into())
        .build()
}
