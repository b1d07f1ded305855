//! Which user of this machine is at the other end of a loopback connection.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};

use devkit_platform::socket_owner;

/// The two ends of a TCP connection.
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    /// This program's end.
    pub local: SocketAddr,
    /// The caller's end.
    pub remote: SocketAddr,
}

impl Peer {
    /// Whether the caller is this program's own user, or root. If that cannot be told, it is not.
    pub(crate) fn is_own_user(self) -> bool {
        let caller = socket_owner(self.local, self.remote)
            .inspect_err(|error| tracing::warn!(%error, "cannot tell which user is calling"));
        caller.is_ok_and(|caller| is_admitted(caller, rustix::process::geteuid().as_raw()))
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_root_and_the_programs_own_user_are_admitted() {
        assert_eq!(
            [0, 1000, 1001].map(|caller| is_admitted(caller, 1000)),
            [true, true, false]
        );
    }

    #[test]
    fn a_caller_is_known_only_while_it_holds_its_socket() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (accepted, remote) = listener.accept().unwrap();
        let peer = Peer {
            local: accepted.local_addr().unwrap(),
            remote,
        };
        assert!(peer.is_own_user());
        drop(caller);
        assert!(!peer.is_own_user());
    }
}
