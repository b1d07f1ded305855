//! A separate service: finding its replicas, taking them in turn, and trying another where that is
//! safe.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use devkit_proto::service::v1::Reason;
use devkit_proto::{Method, PROTOS_HASH, PROTOS_HEADER};
use devkit_service::{Grpc, Token};
use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use http::HeaderValue;
use http_body_util::BodyExt;
use tonic::body::Body;
use tonic::{Code, Status};

use super::backend::Backend;
use super::replica::{Health, Replica};
use super::url::ServiceUrl;

const LOOK_UP_EVERY: Duration = Duration::from_secs(2);
const LOOKUP: Duration = Duration::from_secs(2);
/// Readiness probes commonly give up after a second.
const READINESS: Duration = Duration::from_millis(800);
/// A request that brings down whichever replica takes it must not reach them all.
const MAX_SENDS: usize = 3;

/// Gives the addresses that a service's name has now.
pub(super) type Lookup =
    Box<dyn Fn() -> BoxFuture<'static, std::io::Result<Vec<SocketAddr>>> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Remote(Arc<Shared>);

struct Shared {
    backend: Backend,
    url: ServiceUrl,
    token: Option<Token>,
    lookup: Lookup,
    replicas: RwLock<Vec<Arc<Replica>>>,
    turn: AtomicUsize,
}

impl Remote {
    /// Starts following a service's name. Nothing is waited for, so a gateway starts while its
    /// services are down.
    pub(crate) fn start(backend: Backend, url: ServiceUrl, token: Option<Token>) -> Self {
        let name = url.host_and_port();
        let lookup = move || -> BoxFuture<'static, _> {
            let name = name.clone();
            Box::pin(async move { Ok(tokio::net::lookup_host(name).await?.collect()) })
        };
        Self::start_with(backend, url, token, Box::new(lookup))
    }

    pub(super) fn start_with(
        backend: Backend,
        url: ServiceUrl,
        token: Option<Token>,
        lookup: Lookup,
    ) -> Self {
        let shared = Arc::new(Shared {
            backend,
            url,
            token,
            lookup,
            replicas: RwLock::default(),
            turn: 0.into(),
        });
        let kept = Arc::downgrade(&shared);
        tokio::spawn(async move {
            while let Some(remote) = kept.upgrade().map(Self) {
                remote.look_up().await;
                drop(remote);
                tokio::time::sleep(LOOK_UP_EVERY).await;
            }
        });
        Self(shared)
    }

    pub(super) fn url(&self) -> &ServiceUrl {
        &self.0.url
    }

    pub(super) fn grpc(&self) -> Grpc {
        let remote = self.clone();
        Grpc::new(move |request| remote.clone().call(request))
    }

    pub(super) async fn is_up(&self) -> bool {
        let probed = async {
            let replicas = self.candidates().await;
            let probes: FuturesUnordered<_> =
                replicas.iter().map(|replica| replica.probe()).collect();
            probes
                .any(|health| std::future::ready(health == Health::Up))
                .await
        };
        let last_known = |_| {
            self.replicas()
                .iter()
                .any(|replica| replica.health() == Health::Up)
        };
        tokio::time::timeout(READINESS, probed)
            .await
            .unwrap_or_else(last_known)
    }

    async fn call(self, request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        let (mut head, body) = request.into_parts();
        let is_repeatable = Method::at(head.uri.path()).is_some_and(Method::is_repeatable);
        head.headers
            .insert(PROTOS_HEADER, HeaderValue::from_static(PROTOS_HASH));
        if let Some(token) = &self.0.token {
            token.authorize(&mut head.headers);
        }
        let body = body.collect().await?.to_bytes();
        let candidates = self.candidates().await;
        let mut refusal = None;
        let mut sends = 0;
        let mut cause = if self.replicas().is_empty() {
            "its name has no address"
        } else {
            "it is silent"
        }
        .to_owned();
        // A sole replica gets a second try, since the first may only have found its old connection
        // dead.
        for replica in candidates.iter().cycle().take(candidates.len().max(2)) {
            match replica.call(head.clone(), body.clone()).await {
                Ok(response) if is_repeatable && is_busy(&response) => {
                    (refusal, sends) = (Some(response), sends + 1)
                }
                Ok(response) => return Ok(response),
                Err(lost) if lost.was_sent && !is_repeatable => {
                    return Err(Reason::OutcomeUnknown.status(lost.cause));
                }
                Err(lost) => (cause, sends) = (lost.cause, sends + usize::from(lost.was_sent)),
            }
            if sends == MAX_SENDS {
                break;
            }
        }
        let name = self.0.backend.name();
        let url = self.0.url.host_and_port();
        let message = format!(
            "the {name} service at {url} is unavailable ({cause}); nothing was done, so retry \
             later"
        );
        refusal.ok_or_else(|| Reason::Unavailable.status(message))
    }

    /// The replicas that are worth a try: the healthy ones, each first in its turn, and then the
    /// rest.
    async fn candidates(&self) -> Vec<Arc<Replica>> {
        if self.replicas().is_empty() {
            self.look_up().await;
        }
        let mut ranked: Vec<_> = self
            .replicas()
            .into_iter()
            .map(|replica| (replica.health(), replica))
            .collect();
        ranked.sort_by_key(|(health, _)| *health);
        let healthy = ranked.partition_point(|(health, _)| *health == Health::Up);
        ranked[..healthy].rotate_left(self.0.turn.fetch_add(1, Ordering::Relaxed) % healthy.max(1));
        ranked
            .into_iter()
            .filter(|(health, _)| *health != Health::Silent)
            .map(|(_, replica)| replica)
            .collect()
    }

    /// If the lookup fails the known replicas stay, since a name server's outage is not theirs.
    async fn look_up(&self) {
        let Ok(Ok(mut addresses)) = tokio::time::timeout(LOOKUP, (self.0.lookup)()).await else {
            return;
        };
        addresses.sort_unstable();
        addresses.dedup();
        let mut replicas = self
            .0
            .replicas
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let found = addresses.into_iter().filter_map(|address| {
            let known = replicas
                .iter()
                .find(|replica| replica.address == address)
                .cloned();
            known.or_else(|| Replica::start(address, &self.0.url, self.0.backend.grpc_name()).ok())
        });
        *replicas = found.collect();
    }

    fn replicas(&self) -> Vec<Arc<Replica>> {
        self.0
            .replicas
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

fn is_busy(response: &http::Response<Body>) -> bool {
    response
        .headers()
        .get("grpc-status")
        .is_some_and(|code| Code::from_bytes(code.as_bytes()) == Code::Unavailable)
}
