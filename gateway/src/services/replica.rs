//! One address of a separate service, and its health.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::request::Parts;
use http_body_util::{BodyExt, Full};
use tonic::body::Body;
use tonic::transport::Channel;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::{BoxError, ServiceExt};

use super::url::{CONNECT, ServiceUrl};

const PROBE_EVERY: Duration = Duration::from_secs(1);
const PROBE: Duration = Duration::from_secs(4);
/// A connection that does not answer a ping within this is closed, which ends the calls that wait
/// on it.
const KEEPALIVE: Duration = Duration::from_secs(5);
/// An error's details travel in its headers.
const MAX_HEADER_BYTES: u32 = 256 << 10;

pub(super) struct Replica {
    pub(super) address: SocketAddr,
    service: &'static str,
    channel: Channel,
    health: Mutex<Health>,
}

/// The best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Health {
    Up,
    /// It fails fast, so a call loses nothing by seeing whether it is back.
    Down,
    /// It does not answer at all, and a call would wait in vain.
    Silent,
}

/// Why a call got no response.
pub(super) struct NoResponse {
    pub(super) cause: String,
    /// The service may have seen it.
    pub(super) was_sent: bool,
}

impl Replica {
    /// Starts probing an address, for as long as the replica is kept.
    pub(super) fn start(
        address: SocketAddr,
        url: &ServiceUrl,
        service: &'static str,
    ) -> Result<Arc<Self>, tonic::transport::Error> {
        let channel = url.channel(address.to_string(), |endpoint| {
            endpoint
                .http2_keep_alive_interval(KEEPALIVE)
                .keep_alive_timeout(KEEPALIVE)
                .http2_max_header_list_size(MAX_HEADER_BYTES)
        })?;
        let replica = Arc::new(Self {
            address,
            service,
            channel,
            health: Mutex::new(Health::Down),
        });
        let kept = Arc::downgrade(&replica);
        tokio::spawn(async move {
            while let Some(replica) = kept.upgrade() {
                replica.probe().await;
                drop(replica);
                tokio::time::sleep(PROBE_EVERY).await;
            }
        });
        Ok(replica)
    }

    pub(super) fn health(&self) -> Health {
        *self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn probe(&self) -> Health {
        let started = Instant::now();
        let health = match is_serving(self.channel.clone(), self.service).await {
            true => Health::Up,
            false if started.elapsed() < CONNECT => Health::Down,
            false => Health::Silent,
        };
        self.mark(health);
        health
    }

    /// Reads the response to its end, so that a loss in the middle of it counts like any other.
    pub(super) async fn call(
        &self,
        head: Parts,
        body: Bytes,
    ) -> Result<http::Response<Body>, NoResponse> {
        let request = http::Request::from_parts(head, Body::new(Full::new(body)));
        let outcome = async {
            let (head, body) = self.channel.clone().oneshot(request).await?.into_parts();
            Ok::<_, BoxError>(http::Response::from_parts(
                head,
                Body::new(body.collect().await?),
            ))
        };
        outcome.await.map_err(|error| {
            self.mark(self.health().max(Health::Down));
            let causes = || {
                std::iter::successors(Some(&*error as &(dyn Error + 'static)), |&cause| {
                    cause.source()
                })
            };
            let is_unsent = |cause: &(dyn Error + 'static)| {
                cause.is::<tonic::ConnectError>()
                    || cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
                    || cause.downcast_ref().is_some_and(was_never_taken)
            };
            NoResponse {
                cause: causes().last().map(in_plain_words).unwrap_or_default(),
                was_sent: !causes().any(is_unsent),
            }
        })
    }

    fn mark(&self, health: Health) {
        let before = std::mem::replace(
            &mut *self.health.lock().unwrap_or_else(PoisonError::into_inner),
            health,
        );
        match (before == Health::Up, health == Health::Up) {
            (false, true) => tracing::debug!(address = %self.address, "a replica is up"),
            (true, false) => tracing::warn!(address = %self.address, "a replica is down"),
            _ => {}
        }
    }
}

/// rustls explains a connection that was cut with a link to its manual.
fn in_plain_words(cause: &(dyn Error + 'static)) -> String {
    let of_stream = cause.downcast_ref().and_then(h2::Error::get_io);
    match of_stream.or(cause.downcast_ref()).map(io::Error::kind) {
        Some(io::ErrorKind::UnexpectedEof) => "the connection was closed".to_owned(),
        _ => cause.to_string(),
    }
}

/// A service that drains names the last request that it has taken, in its GOAWAY. h2 gives that as
/// the error of only the later ones.
fn was_never_taken(error: &h2::Error) -> bool {
    match error.reason() {
        Some(h2::Reason::NO_ERROR) => error.is_remote() && error.is_go_away(),
        Some(h2::Reason::REFUSED_STREAM) => error.is_remote() && error.is_reset(),
        _ => false,
    }
}

/// Asks gRPC's standard health service about a `service`, or with an empty name about the whole
/// program.
pub(crate) async fn is_serving(channel: Channel, service: &str) -> bool {
    let answer = tokio::time::timeout(
        PROBE,
        HealthClient::new(channel).check(HealthCheckRequest {
            service: service.to_owned(),
        }),
    )
    .await;
    matches!(answer, Ok(Ok(response)) if response.get_ref().status() == ServingStatus::Serving)
}
