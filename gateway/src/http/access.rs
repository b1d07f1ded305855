//! The layer that asks for the bearer token or, without one, for the caller's user.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use devkit_service::{Access, Denial, Peer};
use http::StatusCode;
use http::header::WWW_AUTHENTICATE;

pub(super) async fn check(State(access): State<Access>, request: Request, next: Next) -> Response {
    match access.check(
        request.headers(),
        request.extensions().get::<Peer>().copied(),
    ) {
        Ok(()) => next.run(request).await,
        Err(Denial::NoToken) => {
            let advice = "send the gateway's token as `Authorization: Bearer TOKEN`\n";
            (
                StatusCode::UNAUTHORIZED,
                [(WWW_AUTHENTICATE, "Bearer")],
                advice,
            )
                .into_response()
        }
        Err(Denial::OtherUser) => {
            let advice = "the gateway has no token, so only its own user and root may call it; \
                          start it with DEVKIT_TOKEN\n";
            (StatusCode::FORBIDDEN, advice).into_response()
        }
    }
}
