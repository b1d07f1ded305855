//! Who is calling.

use std::io;
use std::net::SocketAddr;

/// The user whose socket is the `remote` end of a TCP connection within this machine. The kernel
/// answers at once.
#[cfg(target_os = "linux")]
pub fn socket_owner(local: SocketAddr, remote: SocketAddr) -> io::Result<u32> {
    use netlink_packet_core::{NLM_F_REQUEST, NetlinkHeader, NetlinkMessage, NetlinkPayload};
    use netlink_packet_sock_diag::SockDiagMessage;
    use netlink_packet_sock_diag::constants::{AF_INET, AF_INET6, IPPROTO_TCP};
    use netlink_packet_sock_diag::inet::{ExtensionFlags, InetRequest, SocketId, StateFlags};
    use netlink_sys::Socket;
    use netlink_sys::protocols::NETLINK_SOCK_DIAG;

    const ANY_COOKIE: [u8; 8] = [0xFF; 8];

    if !crate::branch::is_linux() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let request = InetRequest {
        family: if remote.ip().to_canonical().is_ipv4() {
            AF_INET
        } else {
            AF_INET6
        },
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
    match NetlinkMessage::<SockDiagMessage>::deserialize(&answer)
        .map_err(io::Error::other)?
        .payload
    {
        // A socket that was closed has no inode, and shows root as its owner. One that listens has
        // no destination.
        NetlinkPayload::InnerMessage(SockDiagMessage::InetResponse(found))
            if found.header.inode != 0
                && found.header.socket_id.destination_port == local.port() =>
        {
            Ok(found.header.uid)
        }
        NetlinkPayload::Error(error) => Err(error.to_io()),
        _ => Err(io::ErrorKind::NotConnected.into()),
    }
}

/// Other systems do not tell.
#[cfg(not(target_os = "linux"))]
pub fn socket_owner(_: SocketAddr, _: SocketAddr) -> io::Result<u32> {
    Err(io::ErrorKind::Unsupported.into())
}
