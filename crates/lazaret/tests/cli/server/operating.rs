//! Settings, the audit log, and what never reaches a log.

use serde_json::json;

use super::answers::{CLOSING, QUESTION, asking, honest};
use crate::support::Desk;
use crate::support::model::{Act, Model};
use crate::support::served::{Served, text};

#[tokio::test]
async fn settings_take_effect_at_once_and_can_be_rolled_back() {
    let model = Model::start(honest);
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let (_, mut body) = asking(&ada).await;
    assert_eq!(ada.get("abilities").await.ok()["stage"], "read_only");

    let choice = json!({"name": "openai:scripted", "url": model.url});
    assert_eq!(ada.post("settings/model-test", json!({"model": choice})).await.ok()["works"], true);
    ada.put("settings", json!({"controls": {"model": choice}, "model_key": "quokka-key-1234"}))
        .await
        .ok();
    assert_eq!(ada.post("ask", body.clone()).await.ok()["kind"], "written");

    ada.put("settings", json!({"controls": {"tools_off": ["teleport"]}}))
        .await
        .refused(422, "invalid");
    ada.put("settings", json!({"controls": {"model": choice, "tools_off": ["find_text"]}}))
        .await
        .ok();
    body["options"] = json!({"depth": "research"});
    ada.post("ask", body.clone()).await.ok();
    assert!(model.saw("read_document") && !model.saw("find_text"));
    assert_eq!(ada.get("settings").await.ok()["has_model_key"], true);

    let moved = json!({"name": "openai:scripted", "url": "http://127.0.0.1:1/v1"});
    ada.put("settings", json!({"controls": {"model": moved}})).await.ok();
    assert_eq!(ada.get("settings").await.ok()["has_model_key"], false);

    ada.post("settings/versions/0/restore", json!({})).await.ok();
    assert_eq!(ada.post("ask", body).await.ok()["kind"], "quoted");
    let history = ada.get("settings/versions").await;
    assert_eq!(history.ok()["total"], 5);
    assert!(!history.text.contains("quokka") && !served.desk.keeps("quokka-key"));
}

#[tokio::test]
async fn a_request_can_be_traced_and_its_prompts_are_kept_only_on_demand() {
    let model = Model::start(honest);
    let served = Served::start(model.desk());
    let ada = served.user("ada");
    let (_, body) = asking(&ada).await;
    let asked = ada.post("ask", body.clone()).await;
    let request = asked.header("x-request-id");
    let event = ada.get(&format!("audit?request={request}")).await.ok()["items"][0].clone();
    assert_eq!(
        event["detail"]["trace"]["steps"][0]["revisions"][0],
        asked.ok()["citations"][0]["revision"]
    );
    assert_eq!(event["policy"], ada.get("abilities").await.ok()["policy_version"]);
    ada.get(&format!("audit/requests/{request}/prompts")).await.refused(404, "not_found");

    ada.put("settings", json!({"controls": {"keep_prompts_days": 1}})).await.ok();
    let prompts =
        format!("audit/requests/{}/prompts", ada.post("ask", body).await.header("x-request-id"));
    assert!(ada.get(&prompts).await.text.contains(CLOSING) && !served.desk.keeps(QUESTION));
    assert_eq!(ada.get("audit?kind=prompts_read").await.ok()["total"], 1);
    let stopped = ada.get("audit?kind=stopped").await.ok();
    assert_eq!(stopped["items"][0]["detail"]["code"], "not_found");

    let collection = ada.get("collections").await.ok()["items"][0]["id"].clone();
    ada.delete(&format!("collections/{}", text(&collection))).await.ok();
    ada.get(&prompts).await.refused(404, "not_found");
}

#[tokio::test]
async fn no_key_prompt_or_document_reaches_a_log_an_error_or_the_audit_log() {
    const KEY: &str = "canarykey-0123456789";
    let model = Model::start(|call| {
        Act::Fail(400, json!({"error": {"message": format!("{KEY} {}", call.user())}}))
    });
    let desk = model.desk().with("LAZARET_MODEL_KEY", KEY).with("LAZARET_SERVER__LOG", "trace");
    let mut served = Served::start(desk.with("RUST_LOG", "trace"));
    let ada = served.user("ada");
    let reports = ada.collection("canaryname").await;
    ada.upload(&reports, "canaryfile.txt", "The vault code is canarytext.").await;
    let broken = ada
        .finished(&ada.send_file(&reports, "canaryfile.pdf", "%PDF-1.4 canarytext").await.id())
        .await;

    let question = "What is the vault code, canaryprompt?";
    let quoted =
        ada.post("ask", json!({"question": question, "collections": [reports]})).await.ok();
    let errors = [
        ada.post("ask", json!({"question": question})).await,
        ada.post("ask", json!({"question": question, "options": {"depth": "canaryprompt"}})).await,
        ada.post("auth/sign-in", json!({"email": "canaryname@example.com", "password": KEY})).await,
        ada.get("chats/canaryprompt?search=canaryprompt").await,
    ];
    assert!(errors.iter().all(|reply| reply.status >= 400) && model.saw("canarytext"));
    let audit = ada.get("audit").await;
    assert!(audit.ok()["total"].as_u64() >= Some(8) && served.stop());

    let details =
        quoted["notices"].as_array().unwrap().iter().map(|notice| notice["detail"].to_string());
    let said = errors.into_iter().map(|reply| reply.text).chain(details);
    for said in said.chain([broken["cause"].to_string(), audit.text, served.log()]) {
        assert!(!said.contains("canary") && !said.contains("ada@"), "{said}");
    }
}
