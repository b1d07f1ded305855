//! The connections that a service accepts.

use std::io;

use futures::{Stream, StreamExt, TryStreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tonic::transport::server::{Connected, TcpIncoming};

use crate::batched::Batched;
use crate::peer::Peer;
use crate::tls::Certificate;

type Connection = Batched<Either<TcpStream, TlsStream<TcpStream>>>;

/// With a certificate, they are those whose handshake has succeeded.
pub(crate) fn connections(
    listener: TcpListener,
    certificate: Option<Certificate>,
) -> impl Stream<Item = io::Result<Connection>> {
    let streams = match certificate {
        None => {
            let plain = TcpIncoming::from(listener).with_nodelay(Some(true));
            plain.map_ok(Either::Left).boxed()
        }
        Some(certificate) => certificate.incoming(listener).map_ok(Either::Right).boxed(),
    };
    streams.map_ok(Batched::new)
}

impl Connected for Connection {
    /// tonic gives each request a clone of it, as an extension.
    type ConnectInfo = Option<Peer>;

    fn connect_info(&self) -> Option<Peer> {
        match self.get_ref() {
            Either::Left(plain) => Peer::of(plain),
            Either::Right(secured) => Peer::of(secured.get_ref().0),
        }
    }
}
