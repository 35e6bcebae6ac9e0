//! Several processes on one database: what one is told, all know.

use std::time::Duration;

use serde_json::json;

use crate::support::Desk;
use crate::support::served::{PASSWORD, Served, text};

/// Two replicas with these settings, on one installation.
fn pair(settings: &[(&str, &str)]) -> (Served, Served) {
    let with_settings =
        |desk: Desk| settings.iter().fold(desk, |desk, (name, value)| desk.with(name, value));
    let first = Served::start(with_settings(Desk::new()));
    let command = first.desk.command(&[]);
    let variables =
        command.get_envs().filter_map(|(name, value)| Some((name.to_str()?, value?.to_str()?)));
    let second = variables.fold(Desk::new(), |desk, (name, value)| desk.with(name, value));
    (first, Served::start(second))
}

#[tokio::test]
async fn a_session_and_a_setting_hold_on_every_replica() {
    let (one, other) = pair(&[]);
    let ada = one.user("ada");
    let sign_in = json!({"email": "ada@example.com", "password": PASSWORD});
    let session = one.stranger().post("auth/sign-in", sign_in).await.ok();
    let token = text(&session["access_token"]);
    other.bearer(token).post("auth/sign-out", json!({})).await.ok();
    one.bearer(token).get("me").await.refused(401, "not_signed_in");

    ada.at(&other).get("settings").await.ok();
    ada.put("settings", json!({"controls": {"tools_off": ["sql"]}})).await.ok();
    assert_eq!(ada.at(&other).get("settings").await.ok()["controls"]["tools_off"], json!(["sql"]));
}

#[tokio::test]
async fn only_one_replica_s_link_makes_an_operator() {
    let (one, other) = pair(&[]);
    let join = async |served: &Served, email: &str| {
        let body = json!({"invitation": served.setup, "email": email, "name": "Ada", "password": PASSWORD});
        served.stranger().post("auth/sign-up", body).await.status < 300
    };
    let joined = tokio::join!(join(&one, "ada@example.com"), join(&other, "bo@example.com"));
    assert!(joined.0 != joined.1, "{joined:?}");
}

#[tokio::test]
async fn requests_a_minute_are_counted_together() {
    let (one, other) = pair(&[("LAZARET_SERVER__REQUESTS_A_MINUTE", "100")]);
    let ada = one.user("ada");
    // Neither replica alone is asked more often than it allows.
    for _ in 0..75 {
        ada.get("me").await;
        ada.at(&other).get("me").await;
    }
    for _ in 0..200 {
        tokio::time::sleep(Duration::from_millis(700)).await;
        if ada.get("me").await.status == 429 || ada.at(&other).get("me").await.status == 429 {
            return;
        }
    }
    panic!("two replicas allowed twice the requests");
}

#[tokio::test]
async fn an_upload_waits_for_a_worker() {
    let served = Served::start(Desk::new().with("LAZARET_SERVER__JOBS", "false"));
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    let upload = ada.send_file(&reports, "hours.txt", "It closes at five.").await.id();
    assert!(ada.get("/metrics").await.text.contains("lazaret_uploads_waiting 1\n"));
    assert_eq!(ada.get(&format!("uploads/{upload}")).await.ok()["stage"], "queued");

    let mut worker = served.desk.command(&["worker"]).spawn().unwrap();
    let finished = ada.finished(&upload).await;
    worker.kill().unwrap();
    worker.wait().unwrap();
    assert_eq!(finished["stage"], "ready");
}
