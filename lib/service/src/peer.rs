//! Which user of this machine is at the other end of a loopback connection.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use devkit_platform::socket_owner;

/// The two ends of a TCP connection. Its clones share what is known of the caller.
#[derive(Clone, Debug)]
pub struct Peer(Arc<Ends>);

#[derive(Debug)]
struct Ends {
    local: SocketAddr,
    remote: SocketAddr,
    /// A socket keeps its owner, so the system is asked only until it has named the right one.
    is_admitted: AtomicBool,
}

impl Peer {
    /// Those of an accepted connection, unless it has failed already.
    pub fn of(stream: &tokio::net::TcpStream) -> Option<Self> {
        Some(Self(Arc::new(Ends {
            local: stream.local_addr().ok()?,
            remote: stream.peer_addr().ok()?,
            is_admitted: AtomicBool::new(false),
        })))
    }

    /// Whether the caller is this program's own user, or root. If that cannot be told, it is not.
    pub(crate) fn is_own_user(&self) -> bool {
        let ends = &self.0;
        if ends.is_admitted.load(Ordering::Relaxed) {
            return true;
        }
        let caller = socket_owner(ends.local, ends.remote)
            .inspect_err(|error| tracing::warn!(%error, "cannot tell which user is calling"));
        let own = rustix::process::geteuid().as_raw();
        let is_own = caller.is_ok_and(|caller| is_admitted(caller, own));
        ends.is_admitted.fetch_or(is_own, Ordering::Relaxed);
        is_own
    }
}

fn is_admitted(caller: u32, own: u32) -> bool {
    caller == 0 || caller == own
}

/// Fails if the system does not say who is calling a loopback address, which is tried on a
/// connection of our own.
pub(crate) fn check_supported(address: IpAddr) -> io::Result<()> {
    let listener = TcpListener::bind((address, 0))?;
    let caller = TcpStream::connect(listener.local_addr()?)?;
    let user = socket_owner(caller.peer_addr()?, caller.local_addr()?)?;
    if user == rustix::process::geteuid().as_raw() {
        Ok(())
    } else {
        Err(io::Error::other("it names the wrong user"))
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    #[test]
    fn only_root_and_the_programs_own_user_are_admitted() {
        assert_eq!(
            [0, 1000, 1001].map(|caller| is_admitted(caller, 1000)),
            [true, true, false]
        );
    }

    /// The caller's end, and the accepted one.
    async fn connection() -> (TcpStream, tokio::net::TcpStream) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        (caller, listener.accept().await.unwrap().0)
    }

    #[tokio::test]
    async fn a_caller_that_has_closed_its_socket_before_the_first_look_is_not_admitted() {
        let (caller, accepted) = connection().await;
        let peer = Peer::of(&accepted).unwrap();
        drop(caller);
        assert!(!peer.is_own_user());
    }

    #[tokio::test]
    async fn an_admission_holds_for_all_requests_of_the_connection() {
        let (caller, accepted) = connection().await;
        let peer = Peer::of(&accepted).unwrap();
        assert!(peer.clone().is_own_user());
        drop(caller);
        assert!(peer.is_own_user());
    }
}
