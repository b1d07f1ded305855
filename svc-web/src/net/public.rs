//! Which addresses and names belong to the public internet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

const SPECIAL_V4: [Ipv4Net; 14] = [
    v4([0, 0, 0, 0], 8),       // This network
    v4([10, 0, 0, 0], 8),      // Private
    v4([100, 64, 0, 0], 10),   // Carrier-grade NAT
    v4([127, 0, 0, 0], 8),     // Loopback
    v4([169, 254, 0, 0], 16),  // Link-local, with the clouds' metadata services
    v4([172, 16, 0, 0], 12),   // Private
    v4([192, 0, 0, 0], 24),    // Protocol assignments
    v4([192, 0, 2, 0], 24),    // Documentation
    v4([192, 88, 99, 0], 24),  // 6to4 relays
    v4([192, 168, 0, 0], 16),  // Private
    v4([198, 18, 0, 0], 15),   // Benchmarking
    v4([198, 51, 100, 0], 24), // Documentation
    v4([203, 0, 113, 0], 24),  // Documentation
    v4([224, 0, 0, 0], 3),     // Multicast, reserved and broadcast
];

const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);
const SPECIAL_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // Protocol assignments, with Teredo
    v6(0x2001, 0xdb8, 32), // Documentation
    v6(0x2002, 0, 16),     // 6to4
    v6(0x3fff, 0, 20),     // Documentation
];
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

/// Reserved for private use, or so common on private networks that they are not delegated (RFC
/// 6762, appendix G).
const LOCAL_DOMAINS: [&str; 17] = [
    ".localhost",
    ".local",
    ".localdomain",
    ".localnet",
    ".internal",
    ".intranet",
    ".intra",
    ".private",
    ".corp",
    ".home",
    ".lan",
    ".mail",
    ".domain",
    ".arpa",
    ".svc",
    ".consul",
    ".docker",
];

const fn v4([a, b, c, d]: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

/// The address at which packets for this one arrive: an IPv6 address may only wrap an IPv4 one.
pub(super) fn destination(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(wrapper) if NAT64.contains(&wrapper) => {
            Ipv4Addr::from_bits(wrapper.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}

pub(super) fn is_public(address: IpAddr) -> bool {
    match destination(address) {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) => {
            GLOBAL_UNICAST.contains(&address)
                && !SPECIAL_V6.iter().any(|range| range.contains(&address))
        }
    }
}

/// Whether only a private name server could know this lower-case name.
pub(super) fn is_local_name(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    !name.contains('.') || LOCAL_DOMAINS.iter().any(|domain| name.ends_with(domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn public(addresses: &str) -> Vec<&str> {
        addresses
            .split_whitespace()
            .filter(|address| is_public(address.parse().unwrap()))
            .collect()
    }

    #[test]
    fn both_ends_of_each_special_range_are_not_public() {
        let addresses = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 \
                         127.0.0.1
            127.255.255.255 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 \
                         192.0.0.255 192.0.2.1
            192.88.99.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 \
                         203.0.113.1 224.0.0.0
            240.0.0.0 255.255.255.255 :: ::1 100::1 2001::1 2001:db8::1 3fff::1 fc00:: fdff::1 \
                         fe80::1 fec0::1 ff02::1";
        assert_eq!(public(addresses), [""; 0]);
    }

    #[test]
    fn their_neighbours_are_public() {
        let addresses = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 \
                         126.255.255.255 128.0.0.0
            169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 \
                         192.169.0.0
            198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1 2001:db9::1 2003::1 2a00::1";
        assert_eq!(
            public(addresses),
            addresses.split_whitespace().collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_wrapped_ipv4_address_is_judged_as_itself() {
        let addresses = "::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 \
                         2002:7f00:1::1
            ::ffff:11.0.0.1 64:ff9b::11.0.0.1";
        assert_eq!(public(addresses), ["::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]);
    }

    #[test]
    fn names_without_a_public_domain_are_local() {
        let names = [
            "localhost",
            "wiki.",
            "a.localhost",
            "db.corp.internal.",
            "example.org",
            "local.example.org",
        ];
        assert_eq!(
            names.map(is_local_name),
            [true, true, true, true, false, false]
        );
        let names = [
            "wiki.corp",
            "nas.home.",
            "hr.intranet",
            "db.private",
            "corp.example.org",
            "example.homes",
        ];
        assert_eq!(
            names.map(is_local_name),
            [true, true, true, true, false, false]
        );
    }
}
