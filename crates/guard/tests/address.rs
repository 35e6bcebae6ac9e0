//! The address rules, as pure functions. Nothing here opens a connection.
#![cfg(test)]

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use lazaret_guard::address::{AddressRules, Chooser, Reach, Refused, Site, is_public};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Every entry of IANA's IPv4 and IPv6 Special-Purpose Address Registries (October 2025), then
/// multicast and the deprecated IPv6 ranges.
const SPECIAL: &str = "
    0.0.0.0/8 0.0.0.0/32 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12
    192.0.0.0/24 192.0.0.0/29 192.0.0.8/32 192.0.0.9/32 192.0.0.10/32 192.0.0.170/32 192.0.0.171/32
    192.0.2.0/24 192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.88.99.2/32 192.168.0.0/16
    192.175.48.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 255.255.255.255/32
    ::1/128 ::/128 ::ffff:0:0/96 64:ff9b::/96 64:ff9b:1::/48 100::/64 100:0:0:1::/64 2001::/23
    2001::/32 2001:1::1/128 2001:1::2/128 2001:1::3/128 2001:2::/48 2001:3::/32 2001:4:112::/48
    2001:10::/28 2001:20::/28 2001:30::/28 2001:db8::/32 2002::/16 2620:4f:8000::/48 3fff::/20
    5f00::/16 fc00::/7 fe80::/10
    224.0.0.0/4 ff00::/8 fec0::/10 ::/96 3ffe::/16";

fn special() -> Vec<IpNet> {
    SPECIAL.split_whitespace().map(|range| range.parse().unwrap()).collect()
}

fn sites(entries: &[&str]) -> Vec<Site> {
    entries.iter().map(|entry| entry.parse().unwrap()).collect()
}

fn spellings(ip: Ipv4Addr) -> Vec<String> {
    let ([a, b, c, d], whole) = (ip.octets(), ip.to_bits());
    let (high, low) = (whole >> 16, whole & 0xffff);
    vec![
        format!("{ip}"),
        format!("{ip}."),
        format!("{whole}"),
        format!("{whole:#x}"),
        format!("0{whole:o}"),
        format!("{a}.{}", whole & 0xff_ffff),
        format!("{a}.{b}.{low}"),
        format!("0{a:o}.{b:#x}.0{c:o}.{d:#X}"),
        format!("{a}。{b}．{c}｡{d}"),
        ip.to_string().bytes().map(|byte| format!("%{byte:x}")).collect(),
        format!("[::ffff:{ip}]"),
        format!("[0:0:0:0:0:FFFF:{high:x}:{low:x}]"),
        format!("[64:ff9b::{ip}]"),
        format!("[2a00:1450::5efe:{ip}]"),
    ]
}

#[test]
fn both_ends_of_every_special_range_are_refused() {
    for range in special() {
        assert!(!is_public(range.network()) && !is_public(range.broadcast()), "{range}");
    }
    for public in
        ["9.255.255.255", "11.0.0.0", "172.32.0.0", "223.255.255.255", "2001:200::", "2a00::1"]
    {
        assert!(is_public(public.parse().unwrap()), "{public}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_spelling_of_an_address_gets_the_registrys_verdict(range in 0..26_usize, bits: u32, inside: bool) {
        let IpNet::V4(range) = special()[range] else { unreachable!() };
        let ip = Ipv4Addr::from_bits(bits);
        let ip = if inside { range.network() | (ip & range.hostmask()) } else { ip };
        let is_special = special().iter().any(|range| range.contains(&IpAddr::V4(ip)));
        for host in spellings(ip) {
            let refusal = AddressRules::default().vet(&format!("http://{host}/"), Chooser::User).err();
            prop_assert_eq!(refusal, is_special.then_some(Refused::NotPublic), "{}", host);
        }
    }
}

#[test]
fn urls_are_refused_with_their_cause() {
    for (url, expected) in [
        ("https://example.org:443/a?b=c#d", Ok("https://example.org/a?b=c")),
        ("HTTP://Bücher.example/", Ok("http://xn--bcher-kva.example/")),
        ("file:///etc/passwd", Err(Refused::Scheme)),
        ("gopher://example.org/", Err(Refused::Scheme)),
        ("javascript:alert(1)", Err(Refused::Scheme)),
        ("example.org", Err(Refused::Malformed)),
        ("http://[fe80::1%25eth0]/", Err(Refused::Malformed)),
        ("http://example.org:8080/", Err(Refused::Port)),
        ("http://example.org:443/", Err(Refused::Port)),
        ("http://user@example.org/", Err(Refused::Credentials)),
        ("http://:secret@example.org/", Err(Refused::Credentials)),
        ("http://example.org@127.0.0.1/", Err(Refused::Credentials)),
        ("http://127.0.0.1\\@example.org/", Err(Refused::NotPublic)),
        ("http://①②⑦.0.0.1/", Err(Refused::NotPublic)),
        ("http://12\t7.0.0.1/", Err(Refused::NotPublic)),
        ("http://[::127.0.0.1]/", Err(Refused::NotPublic)),
        ("http://[::ffff:0:127.0.0.1]/", Err(Refused::NotPublic)),
        ("http://[2002:7f00:1::]/", Err(Refused::NotPublic)),
        ("http://LOCALHOST./", Err(Refused::NotPublic)),
        ("http://app.localhost/", Err(Refused::NotPublic)),
        ("http://wiki/", Err(Refused::NotPublic)),
        ("http://metadata.google.internal/", Err(Refused::NotPublic)),
    ] {
        let vetted = AddressRules::default().vet(url, Chooser::User);
        assert_eq!(vetted.as_ref().map(|a| a.url().as_str()).map_err(|e| *e), expected, "{url}");
    }
}

#[test]
fn the_operators_lists_decide() {
    let rules = AddressRules {
        allowed: sites(&["*.Example.org", "https://bücher.example/"]),
        blocked: sites(&["ads.example.org"]),
        intranet: sites(&["wiki.corp", "10.0.0.5:8080", "169.254.169.254"]),
    };
    for (url, chooser, expected) in [
        ("https://example.org/", Chooser::Stranger, Ok(Reach::Public)),
        ("https://www.example.org./", Chooser::Stranger, Ok(Reach::Public)),
        ("https://xn--bcher-kva.example/", Chooser::Stranger, Ok(Reach::Public)),
        ("https://badexample.org/", Chooser::User, Err(Refused::NotAllowed)),
        ("https://example.org.other.example/", Chooser::User, Err(Refused::NotAllowed)),
        ("https://x.ADS.example.org./", Chooser::User, Err(Refused::Blocked)),
        ("https://wiki.corp/", Chooser::User, Ok(Reach::Intranet)),
        ("https://wiki.corp/", Chooser::Stranger, Err(Refused::NotPublic)),
        ("https://wiki.corp:8443/", Chooser::User, Err(Refused::NotAllowed)),
        ("http://10.0.0.5:8080/", Chooser::User, Ok(Reach::Intranet)),
        ("http://169.254.169.254/", Chooser::User, Err(Refused::NotPublic)),
    ] {
        assert_eq!(rules.vet(url, chooser).map(|address| address.reach()), expected, "{url}");
    }
    for entry in ["", "example.org/docs", "a.org,b.org", "ex*mple.org"] {
        assert!(entry.parse::<Site>().is_err(), "{entry}");
    }
}

#[test]
fn a_redirect_stays_on_its_side() {
    let rules = AddressRules { intranet: sites(&["wiki.corp", "hr.corp"]), ..Default::default() };
    for (from, location, expected) in [
        ("https://example.org/a/b", "../c", Ok(Reach::Public)),
        ("https://example.org/", "//wiki.corp/", Err(Refused::NotPublic)),
        ("http://wiki.corp/", "https://wiki.corp/home", Ok(Reach::Intranet)),
        ("http://wiki.corp/", "//hr.corp/", Err(Refused::LeavesIntranet)),
        ("http://wiki.corp/", "//example.org/?private", Err(Refused::LeavesIntranet)),
    ] {
        let from = rules.vet(from, Chooser::User).unwrap();
        assert_eq!(
            rules.vet_redirect(&from, location).map(|to| to.reach()),
            expected,
            "{location}"
        );
    }
}

#[test]
fn one_private_address_refuses_a_name() {
    let addresses = ["9.9.9.9", "::ffff:10.0.0.1"].map(|ip| ip.parse().unwrap());
    assert_eq!(Reach::Public.admits(&addresses), Err(Refused::NotPublic));
    assert_eq!(Reach::Intranet.admits(&addresses), Ok(()));
}
