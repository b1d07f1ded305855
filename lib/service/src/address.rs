use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use anyhow::{Context, bail, ensure};
use tokio::net::{TcpListener, TcpSocket};

use crate::access::Access;
use crate::peer;

/// Connections that may wait to be accepted, so that a burst of clients is not dropped.
const BACKLOG: u32 = 1024;

/// Where a program listens, given as `HOST:PORT`. `localhost` is 127.0.0.1, and no host means every
/// interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(SocketAddr);

impl Address {
    /// A port on 127.0.0.1.
    pub fn localhost(port: u16) -> Self {
        Self((Ipv4Addr::LOCALHOST, port).into())
    }

    /// Starts listening, provided that the rule for `access` can be enforced there.
    pub fn listen(self, access: &Access) -> anyhow::Result<TcpListener> {
        const WAY_OUT: &str = "so it needs a token: set DEVKIT_TOKEN or --token-file, or pass \
                               --allow-unauthenticated";
        let needs_users = matches!(access, Access::OwnUser);
        ensure!(
            !needs_users || self.0.ip().is_loopback(),
            "--address {} can be reached from other machines, {WAY_OUT}",
            self.0
        );
        let listener = self
            .bind()
            .with_context(|| format!("cannot listen on --address {}", self.0))?;
        if needs_users && let Err(cause) = peer::check_supported(self.0.ip()) {
            bail!(
                "this system does not tell which of its users calls {} ({cause}), {WAY_OUT}",
                self.0
            );
        }
        tracing::info!(address = %listener.local_addr()?, "listening");
        Ok(listener)
    }

    fn bind(self) -> std::io::Result<TcpListener> {
        let socket = if self.0.is_ipv4() {
            TcpSocket::new_v4()?
        } else {
            TcpSocket::new_v6()?
        };
        socket.set_reuseaddr(true)?;
        socket.bind(self.0)?;
        socket.listen(BACKLOG)
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || "expected HOST:PORT, such as localhost:8080".to_owned();
        let (host, port) = text.trim().rsplit_once(':').ok_or_else(malformed)?;
        let port = port.parse().map_err(|_| malformed())?;
        match host {
            "localhost" => Ok(Self::localhost(port)),
            "" => Ok(Self((IpAddr::from(Ipv4Addr::UNSPECIFIED), port).into())),
            _ => {
                let mut found = text
                    .trim()
                    .to_socket_addrs()
                    .map_err(|error| error.to_string())?;
                found.next().map(Self).ok_or_else(malformed)
            }
        }
    }
}
