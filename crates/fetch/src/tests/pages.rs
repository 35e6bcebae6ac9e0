use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use flate2::write::GzEncoder;
use lazaret_guard::address::{AddressRules, Chooser, Refused};

use super::{World, reply};
use crate::{Egress, FetchError, FetchLimits, Fetcher};

const HTML: &str = "content-type: Text/HTML; charset=utf-8";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn site(target: &str, stream: &mut TcpStream) -> std::io::Result<()> {
    let packed = format!("{HTML}\r\ncontent-encoding: gzip");
    let redirect =
        |stream, to: &str| reply(stream, 302, &format!("set-cookie: id=1\r\nlocation: {to}"), b"");
    match target.split_once('?').unwrap_or((target, "")) {
        ("/to", location) => redirect(stream, location),
        ("/to-self", _) => {
            let own = format!("http://{}/", stream.local_addr()?);
            redirect(stream, &own)
        }
        ("/slow-circle", _) => {
            std::thread::sleep(Duration::from_millis(400));
            redirect(stream, "/slow-circle")
        }
        ("/packed", _) => reply(stream, 200, &packed, &gzip(b"hello")),
        ("/giant", _) => reply(stream, 200, &packed, &gzip(&vec![0; 50_000_000])),
        ("/brotli", _) => reply(stream, 200, &format!("{HTML}\r\ncontent-encoding: br"), b"?"),
        ("/announced", _) => reply(stream, 200, &format!("{HTML}\r\ncontent-length: 2000001"), b""),
        ("/cut", _) => reply(stream, 200, &format!("{HTML}\r\ncontent-length: 9"), b"hello"),
        ("/pdf", _) => reply(stream, 200, "content-type: application/pdf", &vec![0; 3_000_000]),
        ("/program", _) => reply(stream, 200, "content-type: application/octet-stream", b"MZ"),
        ("/missing", _) => reply(stream, 404, HTML, b"gone"),
        (path @ ("/endless" | "/drip"), _) => {
            reply(stream, 200, HTML, b"")?;
            let (bytes, pause) = if path == "/drip" { (1, 50) } else { (65_536, 0) };
            loop {
                stream.write_all(&vec![b'x'; bytes])?;
                std::thread::sleep(Duration::from_millis(pause));
            }
        }
        _ => reply(stream, 200, HTML, b"hello"),
    }
}

/// The size of the page at `url`.
async fn fetch(fetcher: &Fetcher, url: &str) -> Result<usize, FetchError> {
    Ok(fetcher.fetch(&fetcher.rules().vet(url, Chooser::User)?).await?.body.len())
}

#[tokio::test]
async fn each_fault_is_named() {
    let fetcher = World::new(site).fetcher(Egress::default());
    let too_large = Err(FetchError::TooLarge { mb: 2, setting: "page_mb" });
    for (path, expected) in [
        ("/", Ok(5)),
        ("/packed", Ok(5)),
        ("/pdf", Ok(3_000_000)),
        ("/to?/to?/to?/", Ok(5)),
        ("/to?/to?/to?/to?/", Err(FetchError::Redirects(3))),
        ("/to?http://inside.example/", Err(Refused::NotPublic.into())),
        ("/to?http://both.example/", Err(Refused::NotPublic.into())),
        ("/to?http://unknown.example/", Err(FetchError::UnknownHost)),
        ("/to?http://me:secret@site.example/", Err(Refused::Credentials.into())),
        ("/to?ftp://site.example/", Err(Refused::Scheme.into())),
        ("/to-self", Err(Refused::NotPublic.into())),
        ("/giant", too_large),
        ("/endless", too_large),
        ("/announced", too_large),
        ("/cut", Err(FetchError::Broken)),
        ("/brotli", Err(FetchError::Broken)),
        ("/program", Err(FetchError::ContentType)),
        ("/missing", Err(FetchError::Status(404))),
    ] {
        assert_eq!(
            fetch(&fetcher, &format!("http://site.example{path}")).await,
            expected,
            "{path}"
        );
    }
}

#[tokio::test]
async fn one_deadline_covers_drips_and_redirects() {
    let limits = FetchLimits { seconds: 1, ..Default::default() };
    let fetcher = World::new(site).fetcher(Egress { limits, ..Default::default() });
    let both = tokio::join!(
        fetch(&fetcher, "http://site.example/drip"),
        fetch(&fetcher, "http://site.example/slow-circle")
    );
    assert_eq!(both, (Err(FetchError::Time(1)), Err(FetchError::Time(1))));
}

#[tokio::test]
async fn each_connection_uses_the_one_lookup_that_was_checked() {
    let world = World::new(site);
    let fetcher = world.fetcher(Egress::default());
    assert_eq!(fetch(&fetcher, "http://changing.example/").await, Ok(5));
    assert_eq!(world.lookups.lock().unwrap().len(), 1);
    assert_eq!(fetch(&fetcher, "http://changing.example/").await, Err(Refused::NotPublic.into()));
    assert_eq!(world.requests().len(), 1);
}

#[tokio::test]
async fn a_request_says_nothing_of_the_last() {
    let world = World::new(site);
    fetch(&world.fetcher(Egress::default()), "http://site.example/to?/next#part").await.unwrap();
    let requests = world.requests();
    let mut headers: Vec<_> =
        requests[1].lines().filter_map(|line| Some(line.split_once(':')?.0)).collect();
    headers.sort_unstable();
    assert_eq!(headers, ["accept", "accept-encoding", "host", "user-agent"]);
}

#[tokio::test]
async fn an_intranet_host_is_reached_only_as_typed() {
    let world = World::new(site);
    let rules =
        AddressRules { intranet: vec!["inside.example".parse().unwrap()], ..Default::default() };
    let fetcher = world.fetcher(Egress { rules, ..Default::default() });
    for (url, expected) in [
        ("http://inside.example/to?/home", Ok(5)),
        ("http://site.example/to?http://inside.example/", Err(Refused::NotPublic.into())),
        ("http://inside.example/to?http://site.example/", Err(Refused::LeavesIntranet.into())),
    ] {
        assert_eq!(fetch(&fetcher, url).await, expected, "{url}");
    }
}

#[tokio::test]
async fn a_proxy_gets_only_names_that_passed_the_check() {
    let world = World::new(site);
    let fetcher = world.fetcher(Egress { proxy: Some(world.url("/")), ..Default::default() });
    assert_eq!(fetch(&fetcher, "http://inside.example/").await, Err(Refused::NotPublic.into()));
    assert_eq!(fetch(&fetcher, "http://site.example/").await, Ok(5));
    assert!(matches!(&*world.requests(), [only] if only.starts_with("GET http://site.example/ ")));
}

/// The variables belong to a whole process, so another test is run again in one that has them.
#[test]
fn proxy_variables_are_ignored() {
    let proxy = World::new(site);
    let variables =
        ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.url("/").to_string()));
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.arg("each_connection_uses").envs(variables).env_remove("no_proxy").env_remove("NO_PROXY");
    assert!(String::from_utf8(again.output().unwrap().stdout).unwrap().contains("ok. 1 passed"));
    assert!(proxy.requests().is_empty());
}
