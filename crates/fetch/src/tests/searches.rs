use std::net::TcpStream;

use lazaret_guard::Untrusted;

use super::{World, reply};
use crate::{Egress, FetchError, Provider};

const LISTING: &str = r#"{"unresponsive_engines": [["one", "timeout"]], "results": [
    {"url": "http://inside.local/", "title": "Not public"},
    {"title": "No address"},
    {"url": "https://site.example/a", "title": "Tides", "content": null}]}"#;

const ARTICLES: &str = r#"{"query": {"search": [{"ns": 0, "title": "AC/DC? A history",
    "snippet": "<span class=\"searchmatch\">Tides</span> &amp; more"}]}}"#;

fn service(target: &str, stream: &mut TcpStream) -> std::io::Result<()> {
    let json = "content-type: application/json";
    match target.split('/').nth(1).unwrap().parse() {
        Ok(status) => reply(stream, status, "retry-after: 600", b"<html>"),
        Err(_) if target.contains("/w/api.php") => reply(stream, 200, json, ARTICLES.as_bytes()),
        Err(_) => reply(stream, 200, json, LISTING.as_bytes()),
    }
}

#[tokio::test]
async fn searxng_and_tavily_get_plain_words_and_give_vetted_hits() {
    let world = World::new(service);
    let fetcher = world.fetcher(Egress::default());
    for (provider, sent) in [
        (Provider::searxng(world.url("/")), "GET /search?q=g+tides+%26+x%3D1&format=json "),
        (
            Provider::searxng(world.url("/sx/search?q=")),
            "GET /sx/search?q=g+tides+%26+x%3D1&format=json ",
        ),
        (Provider::tavily(world.url("/"), "key-1".into()), "authorization: Bearer key-1"),
        (Provider::tavily(world.url("/"), "key-1".into()), r#""query":"!!g tides & x=1""#),
    ] {
        let results = fetcher.search(&provider, "!!g tides & x=1").await.unwrap();
        let urls: Vec<_> = results.hits.iter().map(|hit| hit.address.url().as_str()).collect();
        assert_eq!((urls, results.silent_engines), (vec!["https://site.example/a"], 1));
        assert!(world.requests().last().unwrap().contains(sent), "{sent}");
    }
}

#[tokio::test]
async fn wikipedia_gets_the_words_that_matter() {
    let world = World::new(service);
    let egress = Egress {
        proxy: Some(world.url("/")),
        contact: Some("me@site.example".into()),
        ..Default::default()
    };
    let provider = Provider::wikipedia("http://wikipedia.example".parse().unwrap());
    let hits =
        world.fetcher(egress).search(&provider, "What are the insource:tides?").await.unwrap().hits;
    assert_eq!(hits[0].address.url().as_str(), "http://wikipedia.example/wiki/AC/DC%3F_A_history");
    assert_eq!(hits[0].snippet, Untrusted::new("Tides & more", []));
    let request = &world.requests()[0];
    assert!(
        request.contains("&srsearch=insource+tides ") && request.contains(" (me@site.example)")
    );
}

#[tokio::test]
async fn a_failing_service_is_named_and_a_busy_one_is_left_alone() {
    let world = World::new(service);
    let fetcher = world.fetcher(Egress::default());
    for (provider, expected) in [
        (Provider::searxng(world.url("/403")), FetchError::JsonOff),
        (Provider::searxng(world.url("/200")), FetchError::NotResults),
        (Provider::tavily(world.url("/401"), "key".into()), FetchError::Key),
        (Provider::tavily(world.url("/302"), "key".into()), FetchError::Status(302)),
        (Provider::wikipedia(world.url("/429")), FetchError::RateLimited),
        (Provider::wikipedia(world.url("/")), FetchError::RateLimited),
    ] {
        assert_eq!(fetcher.search(&provider, "tides").await.err(), Some(expected));
    }
    assert_eq!(world.requests().len(), 5);
}
