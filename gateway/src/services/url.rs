//! Where a separate service is, and how it is connected to.

use std::io;
use std::str::FromStr;
use std::time::Duration;

use devkit_service::telemetry::ServerAddress;
use devkit_service::{Batched, Trust};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::either::Either;
use tonic::transport::{Channel, Endpoint};
use tower::service_fn;

/// How long a connection and its handshake may take.
pub(super) const CONNECT: Duration = Duration::from_secs(2);

/// The `http://HOST:PORT` or `https://HOST:PORT` of a service.
#[derive(Clone, Debug)]
pub(crate) struct ServiceUrl {
    uri: http::Uri,
    trust: Trust,
}

impl ServiceUrl {
    /// The same, with the authorities that its certificate has to come from.
    pub(crate) fn trusting(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }

    /// `HOST:PORT`, as a name server takes it.
    pub(crate) fn host_and_port(&self) -> String {
        format!("{}:{}", self.host(), self.port())
    }

    pub(super) fn server_address(&self) -> ServerAddress {
        ServerAddress {
            host: self.host().trim_matches(['[', ']']).into(),
            port: Some(self.port()),
        }
    }

    /// A channel to one `HOST:PORT` of the service, which connects when it is first used.
    ///
    /// TLS is ours rather than tonic's, so that each new connection goes by what `--tls-ca` holds
    /// then. The certificate must name the service, not the replica's address.
    pub(crate) fn channel(
        &self,
        address: String,
        configure: impl FnOnce(Endpoint) -> Endpoint,
    ) -> Result<Channel, tonic::transport::Error> {
        let endpoint = Endpoint::from_shared(format!("http://{address}"))?;
        let endpoint = configure(endpoint.origin(self.uri.clone()));
        let url = self.clone();
        Ok(endpoint.connect_with_connector_lazy(service_fn(move |_| {
            let url = url.clone();
            let address = address.clone();
            // tonic's own timeout would not be a `ConnectError`, so a write would count as sent.
            async move {
                let stream = tokio::time::timeout(CONNECT, url.connect(address)).await;
                let stream = stream.map_err(io::Error::from)??;
                io::Result::Ok(TokioIo::new(Batched::new(stream)))
            }
        })))
    }

    async fn connect(&self, address: String) -> io::Result<impl AsyncRead + AsyncWrite + use<>> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        if self.is_secure() {
            Ok(Either::Right(
                self.trust.connect(self.host(), stream).await?,
            ))
        } else {
            Ok(Either::Left(stream))
        }
    }

    fn host(&self) -> &str {
        self.uri.host().unwrap_or_default()
    }

    fn port(&self) -> u16 {
        let usual = if self.is_secure() { 443 } else { 80 };
        self.uri.port_u16().unwrap_or(usual)
    }

    fn is_secure(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }
}

impl FromStr for ServiceUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |uri: &http::Uri| {
            let has_port = uri.authority().is_some_and(|authority| {
                authority.port().is_some() || authority.as_str() == authority.host()
            });
            let is_http = matches!(uri.scheme_str(), Some("http" | "https"));
            is_http && uri.path() == "/" && has_port && !text.contains('@')
        };
        let uri = text.trim().parse().ok().filter(is_plain);
        Ok(Self {
            uri: uri.ok_or("expected http://HOST:PORT or https://HOST:PORT")?,
            trust: Trust::default(),
        })
    }
}
