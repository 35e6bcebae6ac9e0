//! Questions and chats through the API.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::model::{Call, Model, say};
use crate::support::served::{Caller, Served, send, text};

pub const QUESTION: &str = "When does the ferry office close?";
pub const CLOSING: &str = "The ferry office closes at 17:30.";

pub fn honest(call: &Call) -> crate::support::model::Act {
    say(format!("It shuts at 17:30. {}", call.cite("closes")))
}

/// A collection that answers `QUESTION`, and the body that asks it.
pub async fn asking(caller: &Caller) -> (String, Value) {
    let reports = caller.collection("Reports").await;
    caller.upload(&reports, "hours.txt", CLOSING).await;
    let body = json!({"question": QUESTION, "collections": [reports]});
    (reports, body)
}

#[tokio::test]
async fn an_answer_streams_its_steps_and_sentences_and_is_kept() {
    let model = Model::start(honest);
    let served = Served::start(model.desk());
    let ada = served.user("ada");
    let (_, body) = asking(&ada).await;
    let chat = format!("chats/{}", ada.post("chats", json!({})).await.id());
    let request = ada.request(Method::POST, &format!("{chat}/messages"));
    let stream = send(request.header("accept", "text/event-stream").json(&body)).await;
    assert_eq!(stream.header("x-accel-buffering"), "no");
    let mut events: Vec<_> =
        stream.text.lines().filter_map(|line| line.strip_prefix("event: ")).collect();
    events.dedup();
    assert_eq!(events, ["step", "text", "answer"]);

    let kept = &ada.get(&format!("{chat}/messages")).await.ok()["items"][0];
    assert_eq!(kept["answer"]["citations"][0]["quote"], CLOSING);
    assert_eq!(ada.get("chats?search=SHUTS").await.ok()["items"][0]["title"], QUESTION);
    assert_eq!(ada.get("chats?search=zebra").await.ok()["total"], 0);
    assert!(ada.get(&format!("{chat}/export")).await.text.contains("It shuts at 17:30"));
}

#[tokio::test]
async fn editing_or_deleting_a_message_takes_all_after_it() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let messages = format!("chats/{}/messages", ada.post("chats", json!({})).await.id());
    let ask = async |question, in_place_of: &Value| {
        ada.post(&messages, json!({"question": question, "in_place_of": in_place_of})).await.ok()["message"].clone()
    };
    let questions = async || {
        let kept = ada.get(&messages).await.ok();
        kept["items"].as_array().unwrap().iter().map(|it| text(&it["question"])).collect::<String>()
    };
    let (_, second, _) =
        (ask("A", &Value::Null).await, ask("B", &Value::Null).await, ask("C", &Value::Null).await);
    let edited = ask("D", &second).await;
    assert_eq!(questions().await, "AD");
    ada.delete(&format!("{messages}/{}", text(&edited))).await.ok();
    assert_eq!(questions().await, "A");
}

#[tokio::test]
async fn an_attachment_is_in_scope_only_in_its_chat_and_goes_with_it() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let chat = ada.post("chats", json!({})).await.ok();
    ada.upload(text(&chat["attachments"]), "hours.txt", CLOSING).await;
    let ask = async |path: &str, body| ada.post(path, body).await;
    let chat_path = format!("chats/{}", text(&chat["id"]));
    assert_eq!(
        ask(&format!("{chat_path}/messages"), json!({"question": QUESTION})).await.ok()["answer"],
        CLOSING
    );
    let other = format!("chats/{}/messages", ada.post("chats", json!({})).await.id());
    assert_eq!(ask(&other, json!({"question": QUESTION})).await.ok()["abstained"], true);
    ask(&other, json!({"question": QUESTION, "collections": [chat["attachments"]]}))
        .await
        .refused(404, "not_found");
    ada.delete(&chat_path).await.ok();
    assert!(!served.desk.keeps("17:30"));
}

#[tokio::test]
async fn an_unsaved_question_leaves_nothing_of_itself_or_its_paste() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let message = format!("{QUESTION}\n\n{CLOSING} {}", "Gulls circle overhead. ".repeat(100));
    assert_eq!(
        ada.post("ask", json!({"question": message})).await.ok()["citations"][0]["quote"],
        CLOSING
    );
    assert!(!served.desk.keeps("ferry") && !served.desk.keeps("gulls"));
    assert_eq!(ada.get("chats").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_member_who_is_removed_loses_access_at_the_next_step() {
    let (called, was_called) = std::sync::mpsc::channel();
    let (go_on, may_go_on) = std::sync::mpsc::channel::<()>();
    let may_go_on = std::sync::Mutex::new(may_go_on);
    let model = Model::start(move |call| {
        if call.has_tools() && call.turn() == 0 {
            called.send(()).unwrap();
            may_go_on.lock().unwrap().recv().unwrap();
            return crate::support::model::Act::Use(vec![("find_text", json!({"text": "vault"}))]);
        }
        say("")
    });
    let served = Served::start(model.desk());
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    let reports = ada.collection("Reports").await;
    ada.upload(&reports, "vault.txt", "The vault code is quokkazz.").await;
    let members = format!("collections/{reports}/members");
    ada.put(&members, json!({"email": "bo@example.com", "role": "reader"})).await.ok();
    let body = json!({"question": "Any zebras?", "collections": [reports], "options": {"depth": "research"}});
    let removal = async {
        tokio::task::spawn_blocking(move || was_called.recv()).await.unwrap().unwrap();
        ada.delete(&format!("{members}/{}", bo.id().await)).await.ok();
        let calls_before = model.calls().len();
        go_on.send(()).unwrap();
        calls_before
    };
    let (answer, calls_before) = tokio::join!(bo.post("ask", body), removal);
    let (later, answer) = (&model.calls()[calls_before..], answer.ok());
    assert!(!format!("{later:?}{answer}").contains("quokkazz"), "{later:?}{answer}");
    assert_eq!(answer["abstained"], true);
}

#[tokio::test]
async fn a_collection_for_local_models_reaches_no_other() {
    let served = Served::start(
        Desk::new()
            .with("LAZARET_MODEL", "openai:hosted")
            .with("LAZARET_MODEL_KEY", "none")
            .with("LAZARET_MODEL_URL", "http://model.invalid/v1")
            .with("HTTP_PROXY", "http://127.0.0.1:1"),
    );
    let ada = served.user("ada");
    let (reports, body) = asking(&ada).await;
    ada.patch(&format!("collections/{reports}"), json!({"local_model_only": true})).await.ok();
    let answer = ada.post("ask", body.clone()).await.ok();
    assert_eq!(
        (&answer["answer"], &answer["notices"].to_string().contains("local model")),
        (&json!(CLOSING), &true)
    );
    let calls =
        ada.get("audit?kind=answered").await.ok()["items"][0]["detail"]["trace"]["steps"].clone();
    assert_eq!(calls, json!([]));

    let local = Model::start(honest);
    ada.put("settings", json!({"controls": {"model": {"name": "openai:local", "url": local.url}}}))
        .await
        .ok();
    assert_eq!(ada.post("ask", body).await.ok()["kind"], "written");
}

#[tokio::test]
async fn a_plan_caps_questions_and_tokens() {
    let model = Model::start(honest);
    let served = Served::start(model.desk());
    let ada = served.user("ada");
    let (_, body) = asking(&ada).await;
    ada.post("ask", body.clone()).await.ok();
    for meter in ["questions", "tokens"] {
        ada.put("plans", json!({"name": "Trial", meter: 1})).await.ok();
        ada.patch(&format!("users/{}", ada.id().await), json!({"plan": "Trial"})).await.ok();
        assert!(ada.post("ask", body.clone()).await.refused(429, "over_quota").contains(meter));
    }
}

#[tokio::test]
async fn closing_the_stream_stops_the_answer_and_keeps_nothing() {
    let (go_on, may_go_on) = std::sync::mpsc::channel::<()>();
    let may_go_on = std::sync::Mutex::new(may_go_on);
    let model = Model::start(move |call| {
        // It hangs until the test is over.
        may_go_on.lock().unwrap().recv().unwrap_err();
        honest(call)
    });
    let served = Served::start(model.desk());
    let ada = served.user("ada");
    let (_, body) = asking(&ada).await;
    let messages = format!("chats/{}/messages", ada.post("chats", json!({})).await.id());
    let request = ada.request(Method::POST, &messages).header("accept", "text/event-stream");
    let mut stream = request.json(&body).send().await.unwrap();
    assert!(stream.chunk().await.unwrap().unwrap().starts_with(b"event: step"));
    drop(stream);

    let mut stopped = Value::Null;
    for _ in 0..1500 {
        stopped =
            ada.get("audit?kind=unanswered").await.ok()["items"][0]["detail"]["cause"].clone();
        if !stopped.is_null() {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    assert_eq!(stopped, "it was stopped");
    assert_eq!(ada.get(&messages).await.ok()["total"], 0);
    drop(go_on);
}
