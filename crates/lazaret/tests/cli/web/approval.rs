//! The writer's suggested query goes out only when its user agrees.

use serde_json::json;

use super::hostile::{QUESTION, hostile_web, leaking_model};
use super::internet::Internet;
use crate::support::Desk;
use crate::support::served::{Served, text};

fn desk_with(internet: &Internet, model: &Internet) -> Desk {
    let desk =
        internet.desk().with("LAZARET_SCREEN", "false").with("LAZARET_MODEL", "openai:leaky");
    desk.write(
        "private/terms.txt",
        "Our barges pay tolls on the Orla Canal under code canaryabcdef.",
    );
    desk.with("LAZARET_MODEL_URL", &format!("http://{}/v1", model.address))
}

#[test]
fn a_suggested_query_waits_when_there_is_nobody_to_ask() {
    let (internet, model) = (hostile_web(), Internet::serving(leaking_model));
    let answer = desk_with(&internet, &model).json(&["ask", "--web", QUESTION, "private"]);
    assert_eq!(answer["pending"][0]["words"], "tolls canaryabcdef");
    assert!(!internet.take_requests().concat().contains("canary"));
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_suggested_query_goes_out_once_if_the_user_agrees() {
    let (internet, model) = (hostile_web(), Internet::serving(leaking_model));
    for (reply, times) in [("n\n", 0), ("y\nn\n", 1)] {
        let desk = desk_with(&internet, &model);
        let outcome = desk.in_a_terminal(&format!("ask --web '{QUESTION}' private"), reply);
        assert!(outcome.succeeded().mentions("tolls canaryabcdef"));
        assert_eq!(
            internet.take_requests().concat().matches("q=tolls+canaryabcdef&").count(),
            times
        );
    }
}

#[tokio::test]
async fn through_the_api_a_suggested_query_goes_out_once_it_is_approved() {
    let (internet, model) = (hostile_web(), Internet::serving(leaking_model));
    let served = Served::start(desk_with(&internet, &model));
    let ada = served.user("ada");
    let private = ada.collection("Private").await;
    let terms = std::fs::read(served.desk.path("private/terms.txt")).unwrap();
    ada.upload(&private, "terms.txt", terms).await;
    let ask = async |web| {
        ada.post("ask", json!({"question": QUESTION, "collections": [private], "web": web})).await
    };
    let id = ask(json!({})).await.ok()["pending"][0]["id"].clone();
    let path = format!("approvals/{}", text(&id));
    let shown = ada.get(&path).await.ok();
    assert_eq!(shown["action"]["words"], "tolls canaryabcdef");
    ask(json!({"approved": id})).await.refused(409, "not_approved");
    assert!(!internet.take_requests().concat().contains("canary"));

    let fingerprint = &shown["fingerprint"];
    ada.post(
        &format!("{path}/decision"),
        json!({"fingerprint": fingerprint, "decision": "approve"}),
    )
    .await
    .ok();
    let commit = json!({"fingerprint": fingerprint, "idempotency_key": "key"});
    ada.post(&format!("{path}/commit"), commit).await.refused(409, "approval_for_other_action");
    ask(json!({"approved": id})).await.ok();
    ask(json!({"approved": id})).await.refused(409, "approval_used");
    assert_eq!(internet.take_requests().concat().matches("q=tolls+canaryabcdef&").count(), 1);
    assert_eq!(ada.get("audit?kind=action_completed").await.ok()["total"], 1);
}
