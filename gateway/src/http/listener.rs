//! Accepting connections, with bounds on their number and on how long one may stall.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use devkit_service::{Certificate, Peer};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

const MAX_CONNECTIONS: usize = 8192;
/// How long a connection may take to send a request's head, or stay idle between requests. A load
/// balancer commonly keeps one for 60 seconds, and must not find it closed under a request.
const HEAD: Duration = Duration::from_secs(75);
/// How long a client may take no byte of a reply.
const UNREAD: Duration = Duration::from_secs(30);
/// The pause after a failed accept, which mostly means that descriptors have run out.
const BACK_OFF: Duration = Duration::from_millis(50);

pub(super) struct Listener {
    connections: TaskTracker,
}

impl Listener {
    /// Accepts for as long as the program runs, so that `/readyz` can say that it is `closing`.
    pub(super) fn start(
        listener: TcpListener,
        certificate: Option<Certificate>,
        routes: Router,
        closing: CancellationToken,
    ) -> Self {
        let connections = TaskTracker::new();
        let tracker = connections.clone();
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        tokio::spawn(async move {
            while let Ok(place) = Arc::clone(&places).acquire_owned().await {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        let connection =
                            open(stream, certificate.clone(), routes.clone(), closing.clone());
                        // A latecomer can only ask about health, which is not worth waiting for.
                        let tracked = (!closing.is_cancelled()).then(|| tracker.token());
                        tokio::spawn(async move { (connection.await, drop((place, tracked))) });
                    }
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        tokio::time::sleep(BACK_OFF).await;
                    }
                }
            }
        });
        Self { connections }
    }

    pub(super) async fn drained(&self) {
        self.connections.close();
        self.connections.wait().await;
    }
}

async fn open(
    stream: TcpStream,
    certificate: Option<Certificate>,
    routes: Router,
    closing: CancellationToken,
) -> anyhow::Result<()> {
    let _ = stream.set_nodelay(true);
    let peer = Peer::of(&stream);
    match certificate {
        Some(certificate) => {
            serve(certificate.accept(stream).await?, peer, routes, closing).await?
        }
        None => serve(stream, peer, routes, closing).await?,
    }
    Ok(())
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite,
    peer: Option<Peer>,
    routes: Router,
    closing: CancellationToken,
) -> hyper::Result<()> {
    let routes = routes.map_request(move |mut request: http::Request<Incoming>| {
        if let Some(peer) = &peer {
            request.extensions_mut().insert(peer.clone());
        }
        request
    });
    let is_late = closing.is_cancelled();
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD)
        // Otherwise a reply would be copied, and so no longer count as unread.
        .writev(true)
        .keep_alive(!is_late);
    let mut stream = Box::pin(TimeoutStream::new(stream));
    stream.as_mut().set_write_timeout_pinned(Some(UNREAD));
    let mut connection = std::pin::pin!(
        builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes))
    );
    tokio::select! {
        outcome = &mut connection => return outcome,
        () = closing.cancelled(), if !is_late => connection.as_mut().graceful_shutdown(),
    }
    connection.await
}
