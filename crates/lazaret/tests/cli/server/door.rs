//! What a request meets before any handler.

use reqwest::Method;
use serde_json::json;

use crate::support::Desk;
use crate::support::served::{Served, send};

#[tokio::test]
async fn a_foreign_host_or_origin_is_refused() {
    let served = Served::start(Desk::new());
    let with = async |name, value: &str| {
        send(served.stranger().request(Method::GET, "/health").header(name, value)).await
    };
    assert_eq!(with("origin", &served.url).await.ok(), json!({"status": "ok"}));
    with("host", "localhost:1234").await.ok();
    for host in ["rebound.example", "localhost.example", "127.0.0.1.example:80", "a@localhost"] {
        with("host", host).await.refused(403, "foreign_host");
    }
    for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
        with("origin", origin).await.refused(403, "foreign_origin");
    }
}

#[test]
fn listening_beyond_loopback_needs_a_public_url() {
    Desk::new().run(&["serve", "--listen", "0.0.0.0:0"]).failed_with("server.public_url");
}

#[tokio::test]
async fn bodies_are_strict_and_errors_repeat_no_value() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    for (body, expected) in [
        (json!({"name": "Reports", "owner": "CANARY"}), "there is no field `owner`"),
        (json!({}), "the field `name` is missing"),
        (json!({"name": ["CANARY"]}), "`name` has a value that it does not take"),
        (json!({"name": "CANARY\nmore"}), "`name` must be one line of 1 to 200 characters"),
        (json!(["CANARY"]), "the body must be a JSON object"),
    ] {
        assert_eq!(ada.post("collections", body).await.refused(422, "invalid"), expected);
    }
    ada.post("collections", json!({"name": "x".repeat(2_000_000)})).await.refused(413, "too_large");
    ada.put("collections", json!({})).await.refused(405, "wrong_method");
    ada.get("collections/not-an-id").await.refused(404, "not_found");
    ada.get("nothing").await.refused(404, "not_found");
}

#[tokio::test]
async fn one_account_s_flood_does_not_limit_another() {
    let served = Served::start(Desk::new().with("LAZARET_SERVER__REQUESTS_A_MINUTE", "3"));
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    for _ in 0..3 {
        ada.get("me").await.ok();
    }
    let refused = ada.get("me").await;
    refused.refused(429, "rate_limited");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 0);
    bo.get("me").await.ok();
}

#[tokio::test]
async fn metrics_are_the_operator_s_and_the_server_stops_cleanly() {
    let mut served = Served::start(Desk::new());
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    bo.get("/metrics").await.refused(403, "not_an_operator");
    assert!(ada.get("/metrics").await.text.contains(r#"route="/metrics",status="403""#));
    assert!(served.stop());
    assert!(
        served.log().lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
    );
}
