//! Handing each request to the gRPC service that its path names.

use std::convert::Infallible;

use futures::TryFutureExt;
use tonic::Status;
use tonic::server::NamedService;
use tower::{Service, ServiceExt};

use crate::grpc::{Grpc, RawRequest, RawResponse};

/// A server that tonic has generated.
pub trait GeneratedServer:
    Service<RawRequest, Response = RawResponse, Error = Infallible, Future: Send>
    + NamedService
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> GeneratedServer for S where
    S: Service<RawRequest, Response = RawResponse, Error = Infallible, Future: Send>
        + NamedService
        + Clone
        + Send
        + Sync
        + 'static
{
}

/// Services by their full names. tonic's own `Routes` goes through a web router, which converts
/// each request and response twice.
#[derive(Default)]
pub(crate) struct Routes(Vec<(&'static str, Grpc)>);

impl Routes {
    pub(crate) fn with<S: GeneratedServer>(mut self, server: S) -> Self {
        let server = Grpc::new(move |request| {
            let call = server.clone().oneshot(request);
            call.map_err(|never| match never {})
        });
        self.0.push((S::NAME, server));
        self
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|&(name, _)| name).collect()
    }

    /// All as one service, which leaves the other requests to a `fallback`.
    pub(crate) fn or(self, fallback: Grpc) -> Grpc {
        Grpc::new(move |request| {
            let wanted = request.uri().path().split('/').nth(1);
            let route = self.0.iter().find(|&&(name, _)| Some(name) == wanted);
            route.map_or(&fallback, |(_, server)| server).send(request)
        })
    }

    /// All as one service.
    pub(crate) fn or_unimplemented(self) -> Grpc {
        self.or(Grpc::new(|_| async {
            Ok(Status::unimplemented("").into_http())
        }))
    }
}
