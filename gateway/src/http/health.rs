//! Liveness and readiness.

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use serde_json::{Value, json};

use super::app::App;
use crate::services::Backend;

pub(super) fn routes(app: App) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .with_state(app)
}

/// One service is enough to be ready, or the failure of one would take the tools of the others away
/// too.
async fn readiness(State(app): State<App>) -> (StatusCode, Json<Value>) {
    let up =
        futures::future::join_all(Backend::ALL.map(|backend| app.gateway.services.is_up(backend)))
            .await;
    let (code, status) = match (app.closing.is_cancelled(), up.contains(&true)) {
        (true, _) => (StatusCode::SERVICE_UNAVAILABLE, "shutting down"),
        (false, false) => (StatusCode::SERVICE_UNAVAILABLE, "no service is up"),
        (false, true) => (StatusCode::OK, "ready"),
    };
    let states = Backend::ALL
        .iter()
        .zip(up)
        .map(|(backend, up)| (backend.name(), if up { "up" } else { "down" }));
    (
        code,
        Json(json!({"status": status, "services": Value::from_iter(states)})),
    )
}
