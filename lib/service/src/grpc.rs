//! A gRPC service as a value. A layer is a function from one to another.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures::future::BoxFuture;
use tonic::Status;
use tonic::body::Body;
use tower::Service;

/// A gRPC request below the generated code.
pub type RawRequest = http::Request<Body>;

/// A gRPC response below the generated code.
pub type RawResponse = http::Response<Body>;

type Outcome = Result<RawResponse, Status>;

/// The way to a service, in this process or another. Generated clients are made from it.
///
/// A clone shares its layers. tower's boxed services would copy all the inner ones at each layer
/// of each call.
#[derive(Clone)]
pub struct Grpc(Arc<dyn Fn(RawRequest) -> BoxFuture<'static, Outcome> + Send + Sync>);

impl Grpc {
    /// The service that answers with a function.
    pub fn new<F>(answer: impl Fn(RawRequest) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        Self(Arc::new(move |request| Box::pin(answer(request))))
    }

    /// Makes one RPC. The layers may look at the request before the future is polled.
    pub fn send(&self, request: RawRequest) -> BoxFuture<'static, Outcome> {
        (self.0)(request)
    }

    /// The same service for the requests that pass a `check`. The others are answered with its
    /// status. What it gives is kept until the response is ready.
    pub(crate) fn behind<T: Send + 'static>(
        self,
        check: impl Fn(&mut RawRequest) -> Result<T, Status> + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |mut request| {
            let admitted = check(&mut request).map(|kept| (self.send(request), kept));
            async move {
                match admitted {
                    Ok((call, _kept)) => call.await,
                    Err(status) => Ok(status.into_http()),
                }
            }
        })
    }
}

impl Service<RawRequest> for Grpc {
    type Response = RawResponse;
    type Error = Status;
    type Future = BoxFuture<'static, Outcome>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: RawRequest) -> Self::Future {
        self.send(request)
    }
}
