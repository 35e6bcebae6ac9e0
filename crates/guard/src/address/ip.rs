//! Which IP addresses are on the public internet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

const fn v4(a: u8, b: u8, c: u8, d: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

const fn v6(a: u16, b: u16, c: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, c, 0, 0, 0, 0, 0), prefix)
}

/// Where an organisation keeps its own hosts.
const PRIVATE_V4: &[Ipv4Net] = &[
    v4(10, 0, 0, 0, 8),
    v4(100, 64, 0, 0, 10),
    v4(127, 0, 0, 0, 8),
    v4(172, 16, 0, 0, 12),
    v4(192, 168, 0, 0, 16),
];

/// The rest of IANA's special-purpose registry, and multicast. A few of these can be reached from
/// anywhere, but none serves pages.
const SPECIAL_V4: &[Ipv4Net] = &[
    v4(0, 0, 0, 0, 8),
    v4(169, 254, 0, 0, 16),
    v4(192, 0, 0, 0, 24),
    v4(192, 0, 2, 0, 24),
    v4(192, 31, 196, 0, 24),
    v4(192, 52, 193, 0, 24),
    v4(192, 88, 99, 0, 24),
    v4(192, 175, 48, 0, 24),
    v4(198, 18, 0, 0, 15),
    v4(198, 51, 100, 0, 24),
    v4(203, 0, 113, 0, 24),
    v4(224, 0, 0, 0, 3),
    // Azure's and Alibaba's services for their own machines, which no registry sets apart.
    v4(168, 63, 129, 16, 32),
    v4(100, 100, 100, 200, 32),
];

/// All public IPv6 addresses are in here, so a range that is set aside later outside it stays refused.
const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 0, 3);

/// The special-purpose ranges inside it. Teredo and 6to4, which carry an IPv4 address, are among them.
const SPECIAL_V6: &[Ipv6Net] = &[
    v6(0x2001, 0, 0, 23),
    v6(0x2001, 0xdb8, 0, 32),
    v6(0x2002, 0, 0, 16),
    v6(0x2620, 0x4f, 0x8000, 48),
    v6(0x3ffe, 0, 0, 16),
    v6(0x3fff, 0, 0, 20),
];

/// AWS's and Google's metadata services, which sit among the unique local addresses.
const METADATA_V6: &[Ipv6Net] = &[v6(0xfd00, 0xec2, 0, 32), v6(0xfd20, 0xce, 0, 32)];

/// Whether anyone on the internet reaches the same host at this address.
pub fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => !PRIVATE_V4.iter().chain(SPECIAL_V4).any(|range| range.contains(&ip)),
        IpAddr::V6(ip) => {
            let carries_public = || is_public(Ipv4Addr::from_bits(ip.to_bits() as u32).into());
            let is_global =
                GLOBAL_UNICAST.contains(&ip) && !SPECIAL_V6.iter().any(|range| range.contains(&ip));
            match ip.segments() {
                // NAT64, which is how a network without IPv4 sees every IPv4 host.
                [0x64, 0xff9b, 0, 0, 0, 0, _, _] => carries_public(),
                // An ISATAP tunnel.
                [_, _, _, _, 0 | 0x200, 0x5efe, _, _] => is_global && carries_public(),
                _ => is_global,
            }
        }
    }
}

/// Private or loopback, but never link-local, where clouds hand out credentials.
pub(super) fn is_intranet(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            let within = |ranges: &[Ipv4Net]| ranges.iter().any(|range| range.contains(&ip));
            within(PRIVATE_V4) && !within(SPECIAL_V4)
        }
        IpAddr::V6(ip) => {
            let is_metadata = METADATA_V6.iter().any(|range| range.contains(&ip));
            ip.is_loopback() || ip.is_unique_local() && !is_metadata
        }
    }
}
