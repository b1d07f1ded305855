//! The layer that bounds how long an RPC takes.

use std::time::Duration;

use devkit_service::Grpc;
use tonic::Status;

/// An embedded service would ignore `grpc-timeout`, so the deadline is kept here, by dropping the
/// call. The header is a second later, and stops a separate service that can no longer hear from
/// the gateway.
pub(super) fn layer(inner: Grpc, limit: Duration) -> Grpc {
    Grpc::new(move |mut request| {
        let seconds = limit.as_secs();
        if let Ok(timeout) = format!("{}S", seconds + 1).try_into() {
            request.headers_mut().insert("grpc-timeout", timeout);
        }
        let call = tokio::time::timeout(limit, inner.send(request));
        async move {
            call.await
                .map_err(|_| Status::deadline_exceeded(format!("no answer within {seconds} s")))?
        }
    })
}

#[cfg(test)]
mod tests {
    use tokio_util::sync::CancellationToken;

    use super::*;

    #[tokio::test]
    async fn a_call_that_outlasts_its_deadline_is_cancelled() {
        let cancelled = CancellationToken::new();
        let signal = cancelled.clone();
        let stuck = Grpc::new(move |request| {
            let guard = signal.clone().drop_guard();
            async move {
                assert_eq!(request.headers()["grpc-timeout"], "1S");
                let _guard = guard;
                std::future::pending().await
            }
        });
        let status = layer(stuck, Duration::from_millis(1))
            .send(http::Request::default())
            .await
            .unwrap_err();
        assert_eq!(
            (status.code(), cancelled.is_cancelled()),
            (tonic::Code::DeadlineExceeded, true)
        );
    }
}
