//! W3C trace context, into and out of requests.

use http::{HeaderMap, HeaderName, HeaderValue};
use opentelemetry::Context;
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry_sdk::propagation::TraceContextPropagator;

/// The caller's place in its trace, which is empty if it has sent none. `field` looks up
/// `traceparent` and `tracestate` in what it sent.
pub fn remote_context<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Context {
    let carrier = Carrier {
        traceparent: field("traceparent"),
        tracestate: field("tracestate"),
    };
    TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier)
}

pub(super) fn inject(context: &Context, headers: &mut HeaderMap) {
    TraceContextPropagator::new().inject_context(context, &mut Headers(headers));
}

struct Carrier<'a> {
    traceparent: Option<&'a str>,
    tracestate: Option<&'a str>,
}

impl Extractor for Carrier<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        match key {
            "traceparent" => self.traceparent,
            "tracestate" => self.tracestate,
            _ => None,
        }
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent", "tracestate"]
    }
}

struct Headers<'a>(&'a mut HeaderMap);

impl Injector for Headers<'_> {
    fn set(&mut self, key: &str, value: String) {
        if let (false, Ok(name), Ok(value)) = (
            value.is_empty(),
            HeaderName::try_from(key),
            HeaderValue::try_from(value),
        ) {
            self.0.insert(name, value);
        }
    }
}
