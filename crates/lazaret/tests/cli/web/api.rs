//! The web switch of the HTTP API.

use serde_json::json;

use super::internet::{Internet, page, results};
use crate::support::served::Served;

#[tokio::test]
async fn the_web_is_off_until_asked_for_and_a_follow_up_recalls_only_what_was_cleared() {
    let internet = Internet::new(|target| match target.contains("/search") {
        true => results(&["http://canals.example.org/orla"]),
        false => page("<p>The Orla Canal opened in 1896. It is 40 kilometres long.</p>"),
    });
    let served = Served::start(internet.desk());
    let ada = served.user("ada");
    let messages = format!("chats/{}/messages", ada.post("chats", json!({})).await.id());
    ada.post(&messages, json!({"question": "What is the quokkazz tariff?"})).await.ok();
    assert_eq!(internet.take_requests(), [""; 0]);

    ada.put("me/private-names", json!({"names": ["bluefinch"]})).await.ok();
    let question = "When did the Orla Canal open? It is for bluefinch. Reply to ada@example.com";
    let answer = ada.post(&messages, json!({"question": question, "web": {}})).await.ok();
    assert_eq!(answer["citations"][0]["source"], "http://canals.example.org/orla");
    assert!(!internet.take_requests().concat().contains("bluefinch"));

    ada.post(&messages, json!({"question": "How long is it?", "web": {}})).await.ok();
    let sent = internet.take_requests().concat();
    assert!(
        sent.contains("Orla") && !sent.contains("quokkazz") && !sent.contains("ada%40"),
        "{sent}"
    );
}
