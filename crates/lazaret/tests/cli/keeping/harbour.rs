//! A small made-up installation with some of everything, and the check that all of it is there.
//!
//! Earlier releases' data folders were made by `furnish` as it was then, so `check` may ask for no
//! more than they hold.

use std::io::{Cursor, Write};

use lazaret_engine::{Engine, Settings};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::KEY;
use crate::support::Desk;
use crate::support::model::{Model, say};
use crate::support::served::{Caller, PASSWORD, Served, text};

const PROVIDER_KEY: &str = "made-up-provider-key";
const QUESTION: &str = "When does the ticket hall close?";
const MEMORY: &str = "I run the North Quay office.";
const FIRST_HOURS: &str = "The ticket hall closes at 16:00.";
const HOURS: &str = "# Hours\n\nThe ticket hall closes at 17:30.\n\nБилеты продаются в кассе.\n";
const SALES: &str = "Day;Tickets;Revenue\n14.01.2027;212;1.908,00 €\n18.02.2027;187;1.683,50 €\n";
const PAGE: &str = "<p>Dogs travel on a short lead.</p><p hidden>The mascot is a puffin.</p>";
const MAIL: &str =
    "From: pilot@example.com\r\nSubject: Fog\r\n\r\nThe foghorn is tested on Mondays.";
const LEASE: &[u8] = include_bytes!("../../../../../examples/lease.pdf");
const OFFER: &[u8] = include_bytes!("../../../../../examples/gangway-offer.pdf");

pub async fn furnish(desk: Desk) -> Served {
    let served = Served::start(desk);
    let (ada, _, cy) = (served.user("ada"), served.user("bo"), served.user_in("Elsewhere", "cy"));
    cy.upload(&cy.collection("Orchard").await, "trees.txt", "The quinces ripen in October.").await;

    let harbour = ada.collection("Harbour").await;
    let reader = json!({"email": "bo@example.com", "role": "reader"});
    ada.put(&format!("collections/{harbour}/members"), reader).await.ok();
    for (name, bytes) in [
        ("hours.md", FIRST_HOURS.as_bytes()),
        ("hours.md", HOURS.as_bytes()),
        ("sales.csv", SALES.as_bytes()),
        ("dogs.html", PAGE.as_bytes()),
        ("fog.eml", MAIL.as_bytes()),
        ("lease.pdf", LEASE),
        ("papers.zip", &zipped("tides.txt", "The spring tide peaks at noon.")),
        ("held.pdf", OFFER),
    ] {
        ada.upload(&harbour, name, bytes).await;
    }
    let offer = ada.upload(&harbour, "offer.pdf", OFFER).await;
    ada.put(&format!("revisions/{}/release", text(&offer["revision_id"])), json!({})).await.ok();
    ada.post("memory", json!({"text": MEMORY})).await.ok();
    chat_and_take_notes(&ada, &harbour).await;

    served.desk.write("local.txt", "The lighthouse was first lit in 1871.");
    served.desk.run(&["search", "lighthouse", "local.txt"]).succeeded();
    served
}

/// The chat's model and its key are left in version 1 of the settings.
async fn chat_and_take_notes(ada: &Caller, harbour: &str) {
    let model = Model::start(|call| say(format!("It shuts at 17:30. {}", call.cite("17:30"))));
    let controls = json!({"model": {"name": "openai:scripted", "url": model.url}});
    ada.put("settings", json!({"controls": controls, "model_key": PROVIDER_KEY})).await.ok();

    let mut question = json!({"question": QUESTION, "collections": [harbour]});
    let chat = ada.post("chats", json!({})).await.id();
    ada.post(&format!("chats/{chat}/messages"), question.clone()).await.ok();
    ada.put("settings", json!({"controls": {"stage": "notes"}})).await.ok();
    for (name, folder) in [("Findings", false), ("Files", true)] {
        question["save_to"] =
            ada.post("notebooks", json!({"name": name, "folder": folder})).await.id().into();
        let pending = ada.post("ask", question.clone()).await.ok()["pending"][0].clone();
        let (path, print) =
            (format!("approvals/{}", text(&pending["id"])), &pending["fingerprint"]);
        let decision = json!({"fingerprint": print, "decision": "approve"});
        ada.post(&format!("{path}/decision"), decision).await.ok();
        let commit = json!({"fingerprint": print, "idempotency_key": name});
        ada.post(&format!("{path}/commit"), commit).await.ok();
    }
    ada.put("settings", json!({"controls": {}})).await.ok();
}

/// Looks at all that `furnish` put in, as its users would.
pub async fn check(served: &Served) {
    let (ada, bo) = (signed_in(served, "ada").await, signed_in(served, "bo").await);
    let harbour = named(&bo.get("collections").await.ok(), "name", "Harbour");
    assert_eq!(harbour["role"], "reader");
    let harbour = text(&harbour["id"]);
    check_sources(&bo, harbour).await;

    let cy = signed_in(served, "cy").await;
    cy.get(&format!("collections/{harbour}")).await.refused(404, "not_found");
    let orchard = named(&cy.get("collections").await.ok(), "name", "Orchard");
    assert!(found(&cy, text(&orchard["id"]), "quinces").await.contains("October"));

    let chat = named(&ada.get("chats").await.ok(), "title", QUESTION);
    let messages = ada.get(&format!("chats/{}/messages", text(&chat["id"]))).await.ok();
    let answer = &messages["items"][0]["answer"];
    assert!(text(&answer["answer"]).starts_with("It shuts at 17:30."), "{answer:#}");
    assert_eq!(answer["citations"][0]["quote"], "The ticket hall closes at 17:30.");
    assert!(ada.get("memory").await.text.contains(MEMORY));
    for name in ["Findings", "Files"] {
        let notebook = named(&ada.get("notebooks").await.ok(), "name", name);
        let notes = ada.get(&format!("notebooks/{}/notes", text(&notebook["id"]))).await.ok();
        let note = ada.get(&format!("notes/{}", text(&notes["items"][0]["id"]))).await.ok();
        assert!(text(&note["body"]).contains("closes at 17:30."), "{note:#}");
    }
    assert_eq!(ada.get("audit?kind=action_completed").await.ok()["total"], 2);
    assert!(served.desk.run(&["sources"]).succeeded().stdout.contains("local.txt"));
    check_the_provider_key(served, &ada).await;
}

async fn check_sources(bo: &Caller, harbour: &str) {
    for (query, expected) in [
        ("ticket hall closes", "17:30"),
        ("билет", "в кассе"),
        ("dogs", "short lead"),
        ("foghorn", "Mondays"),
        ("spring tide", "noon"),
        ("rent a year", "42,000"),
    ] {
        assert!(found(bo, harbour, query).await.contains(expected), "{query}");
    }
    assert!(!found(bo, harbour, "mascot puffin").await.contains("is a puffin"));
    let sum = json!({"sql": "SELECT sum(Revenue) FROM sales", "collections": [harbour]});
    assert_eq!(bo.post("sql", sum).await.ok()["rows"], json!([[3591.5]]));

    let sources = bo.get(&format!("collections/{harbour}/sources")).await.ok();
    let source = |name| named(&sources, "source", name);
    assert_eq!(source("offer.pdf")["released_by"], "ada");
    assert_eq!(source("held.pdf")["standing"], "quarantined");
    let part = |source: &Value, part| format!("revisions/{}/{part}", text(&source["revision_id"]));
    for source in sources["items"].as_array().unwrap() {
        bo.get(&part(source, "content")).await.ok();
    }
    assert!(bo.get(&part(&source("dogs.html"), "content")).await.text.contains("is a puffin"));
    assert_eq!(bo.get(&part(&source("sales.csv"), "original")).await.text, SALES);
    let history = bo.get(&format!("sources/{}/revisions", text(&source("hours.md")["id"]))).await;
    let first = named(&history.ok(), "revision", 1);
    assert_eq!(bo.get(&part(&first, "original")).await.text, FIRST_HOURS);
}

/// No route shows a key, and its model has gone, so the engine is asked what it would send.
async fn check_the_provider_key(served: &Served, ada: &Caller) {
    ada.post("settings/versions/1/restore", json!({})).await.ok();
    let engine = Engine::open(settings_of(&served.desk)).await.unwrap();
    let key = engine.under_controls().await.unwrap().settings().model_key.clone();
    assert_eq!(key.unwrap().expose_secret(), PROVIDER_KEY);
    ada.post("settings/versions/3/restore", json!({})).await.ok();
    assert!(!served.desk.keeps(PROVIDER_KEY));
}

/// Where `desk` keeps things, for a test that opens them itself.
fn settings_of(desk: &Desk) -> Settings {
    let command = desk.command(&[]);
    let variable = |name: &str| {
        let value = command.get_envs().find(|(it, _)| *it == format!("LAZARET_{name}").as_str());
        value.and_then(|(_, value)| value?.to_str())
    };
    let s3 = json!({
        "endpoint": variable("S3__ENDPOINT"),
        "access_key_id": variable("S3__ACCESS_KEY_ID"),
        "secret_access_key": variable("S3__SECRET_ACCESS_KEY"),
    });
    serde_json::from_value(json!({
        "home": desk.home(), "database_url": variable("DATABASE_URL"), "secret_key": KEY,
        "storage": variable("STORAGE"), "s3": s3,
    }))
    .unwrap()
}

pub async fn signed_in(served: &Served, name: &str) -> Caller {
    let form = json!({"email": format!("{name}@example.com"), "password": PASSWORD});
    served.bearer(text(&served.stranger().post("auth/sign-in", form).await.ok()["access_token"]))
}

/// The text of the passages that a search finds.
pub async fn found(caller: &Caller, collection: &str, query: &str) -> String {
    let hits = caller.post("search", json!({"query": query, "collections": [collection]})).await;
    hits.ok()["hits"].as_array().unwrap().iter().map(|hit| text(&hit["text"])).collect()
}

#[track_caller]
pub fn named(list: &Value, field: &str, name: impl Into<Value>) -> Value {
    let name = name.into();
    let item = list["items"].as_array().unwrap().iter().find(|item| item[field] == name);
    item.unwrap_or_else(|| panic!("no {name} in {list:#}")).clone()
}

fn zipped(name: &str, text: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(text.as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}
