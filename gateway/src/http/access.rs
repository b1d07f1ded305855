//! The layer that finds out who is calling, and the document that tells a client where to get a
//! token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use devkit_access::{Authenticator, Refusal};
use devkit_service::Peer;
use http::StatusCode;
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, AUTHORIZATION, WWW_AUTHENTICATE,
};

/// Gives the request its identity, in place of its token. So nothing further on could pass that on.
pub(super) async fn check(
    State(authenticator): State<Arc<Authenticator>>,
    request: Request,
    next: Next,
) -> Response {
    let (mut head, body) = request.into_parts();
    let peer = head.extensions.get::<Peer>();
    let refusal = match authenticator.identify(&head.headers, peer).await {
        Ok(identity) => {
            head.headers.remove(AUTHORIZATION);
            head.extensions.insert(identity);
            return next.run(Request::from_parts(head, body)).await;
        }
        Err(refusal) => refusal,
    };
    let how = "send a token for this gateway as `Authorization: Bearer TOKEN`\n";
    let (status, advice) = match refusal {
        Refusal::NoToken => (StatusCode::UNAUTHORIZED, how.to_owned()),
        Refusal::InvalidToken(cause) => (StatusCode::UNAUTHORIZED, format!("{cause}; {how}")),
        Refusal::NoClient => {
            let advice = "the token is valid, but its subject and scopes match no client; have \
                          one added to the gateway's --clients\n";
            (StatusCode::FORBIDDEN, advice.to_owned())
        }
        Refusal::OtherUser => {
            let advice = "the gateway has no token, so only its own user and root may call it; \
                          start it with DEVKIT_TOKEN\n";
            return (StatusCode::FORBIDDEN, advice).into_response();
        }
    };
    let challenge = [(WWW_AUTHENTICATE, authenticator.challenge(refusal))];
    (status, challenge, advice).into_response()
}

/// Clients look for the metadata with the resource's path after the well-known name, and without.
pub(super) fn routes(authenticator: Arc<Authenticator>) -> Router {
    let route = || get(metadata).options(metadata);
    Router::new()
        .route("/.well-known/oauth-protected-resource", route())
        .route("/.well-known/oauth-protected-resource/{*path}", route())
        .with_state(authenticator)
}

/// It is public, also to web pages.
async fn metadata(State(authenticator): State<Arc<Authenticator>>) -> Response {
    let Some(metadata) = authenticator.resource_metadata() else {
        return (StatusCode::NOT_FOUND, "this gateway does not use OAuth\n").into_response();
    };
    let shared = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "*"),
    ];
    (shared, Json(metadata)).into_response()
}
