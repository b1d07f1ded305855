//! The layer that asks for the bearer token.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use devkit_service::Token;
use http::StatusCode;
use http::header::WWW_AUTHENTICATE;

pub(super) async fn require(State(token): State<Option<Token>>, request: Request, next: Next) -> Response {
    match token {
        Some(token) if !token.admits(request.headers()) => {
            let advice = "send the gateway's token as `Authorization: Bearer TOKEN`\n";
            (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
        }
        _ => next.run(request).await,
    }
}
