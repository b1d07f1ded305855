use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tonic::Status;

use crate::token::Token;

pub(crate) async fn require_token(State(token): State<Option<Token>>, request: Request, next: Next) -> Response {
    match token {
        Some(token) if !token.admits(request.headers()) => {
            Status::unauthenticated("send this service's token as `authorization: Bearer TOKEN`").into_http()
        }
        _ => next.run(request).await,
    }
}
