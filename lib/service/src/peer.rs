//! Which user of this machine is at the other end of a loopback connection.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};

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
        let caller = owner(self).inspect_err(|error| tracing::warn!(%error, "cannot tell which user is calling"));
        caller.is_ok_and(|caller| is_admitted(caller, rustix::process::geteuid().as_raw()))
    }
}

fn is_admitted(caller: u32, own: u32) -> bool {
    caller == 0 || caller == own
}

/// Fails if the system does not say who is calling a loopback address, which is tried on a connection of our own.
pub(crate) fn check_supported(address: IpAddr) -> io::Result<()> {
    let listener = TcpListener::bind((address, 0))?;
    let caller = TcpStream::connect(listener.local_addr()?)?;
    let user = owner(Peer { local: caller.peer_addr()?, remote: caller.local_addr()? })?;
    if user == rustix::process::geteuid().as_raw() { Ok(()) } else { Err(io::Error::other("it names the wrong user")) }
}

/// Asks the kernel about the caller's own socket. The answer is there at once, so this does not block.
#[cfg(target_os = "linux")]
fn owner(Peer { local, remote }: Peer) -> io::Result<u32> {
    use netlink_packet_core::{NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
    use netlink_packet_sock_diag::SockDiagMessage;
    use netlink_packet_sock_diag::constants::{AF_INET, AF_INET6, IPPROTO_TCP};
    use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
    use netlink_sys::Socket;
    use netlink_sys::protocols::NETLINK_SOCK_DIAG;

    const ANY_COOKIE: [u8; 8] = [0xFF; 8];

    let request = InetRequest {
        family: if remote.ip().to_canonical().is_ipv4() { AF_INET } else { AF_INET6 },
        protocol: IPPROTO_TCP,
        extensions: ExtensionFlags::empty(),
        states: StateFlags::all(),
        socket_id: SocketId {
            source_address: remote.ip().to_canonical(),
            source_port: remote.port(),
            destination_address: local.ip().to_canonical(),
            destination_port: local.port(),
            interface_id: 0,
            cookie: ANY_COOKIE,
        },
    };
    let mut header = NetlinkHeader::default();
    header.flags = NLM_F_REQUEST;
    let mut message = NetlinkMessage::new(header, SockDiagMessage::InetRequest(request).into());
    message.finalize();
    let mut bytes = vec![0; message.buffer_len()];
    message.serialize(&mut bytes);

    let socket = Socket::new(NETLINK_SOCK_DIAG)?;
    socket.set_non_blocking(true)?;
    socket.send(&bytes, 0)?;
    let mut answer = Vec::with_capacity(4096);
    socket.recv(&mut answer, 0)?;
    match NetlinkMessage::<SockDiagMessage>::deserialize(&answer).map_err(io::Error::other)?.payload {
        // A socket that was closed has no inode, and shows root as its owner. One that listens has no destination.
        NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found))
            if found.header.inode != 0 && found.header.socket_id.destination_port == local.port() =>
        {
            Ok(found.header.uid)
        }
        NetlinkPayload::Error(error) => Err(error.to_io()),
        _ => Err(io::ErrorKind::NotConnected.into()),
    }
}

#[cfg(not(target_os = "linux"))]
fn owner(_: Peer) -> io::Result<u32> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_root_and_the_programs_own_user_are_admitted() {
        assert_eq!([0, 1000, 1001].map(|caller| is_admitted(caller, 1000)), [true, true, false]);
    }

    #[test]
    fn a_caller_is_known_only_while_it_holds_its_socket() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (accepted, remote) = listener.accept().unwrap();
        let peer = Peer { local: accepted.local_addr().unwrap(), remote };
        assert!(peer.is_own_user());
        drop(caller);
        assert!(!peer.is_own_user());
    }
}
