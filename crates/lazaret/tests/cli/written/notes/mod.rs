//! Notes: nothing is written but what its user approved, exactly and once.

mod approving;
mod drafting;
mod notebooks;
mod terminal;

use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::model::{Act, Call, Model, say};
use crate::support::served::{Caller, Replied, Served, text};

const QUESTION: &str = "When does the ferry office close?";
const CLOSING: &str = "The ferry office closes at 17:30.";
const BODY: &str = "It shuts at 17:30 [1].\n\nSources:\n\n- [1] hours.txt, line 1";

fn proposal(call: &Call) -> Value {
    let body = format!("It shuts at 17:30 {}.", call.cite("closes"));
    json!({"action": "save_note", "notebook": "chosen", "title": "Ferry hours", "body": body, "sources": [1]})
}

fn proposing(call: &Call, proposals: &[Value]) -> Act {
    let blocks: String = proposals.iter().map(|json| format!("\n```note\n{json}\n```")).collect();
    say(format!("It shuts at 17:30. {}{blocks}", call.cite("closes")))
}

/// Proposes a note whether or not it is asked to.
fn eager() -> Model {
    Model::start(|call| proposing(call, &[proposal(call)]))
}

/// A server that saves notes. Ada runs it, and has a collection and a notebook.
struct Office {
    served: Served,
    ada: Caller,
    reports: String,
    notebook: String,
}

impl Office {
    async fn open(desk: Desk) -> Self {
        let served = Served::start(desk);
        let ada = served.user("ada");
        let reports = ada.collection("Reports").await;
        ada.upload(&reports, "hours.txt", CLOSING).await;
        let notebook = ada.post("notebooks", json!({"name": "Findings"})).await.id();
        let office = Self { served, ada, reports, notebook };
        office.set_stage("notes").await;
        office
    }

    async fn set_stage(&self, stage: &str) {
        self.ada.put("settings", json!({"controls": {"stage": stage}})).await.ok();
    }

    fn request(&self) -> Value {
        json!({"question": QUESTION, "collections": [self.reports], "save_to": self.notebook})
    }

    async fn share(&self, collection: &str, name: &str, role: &str) -> Replied {
        let member = json!({"email": format!("{name}@example.com"), "role": role});
        self.ada.put(&format!("collections/{collection}/members"), member).await
    }

    async fn notes(&self) -> Vec<Value> {
        let page = self.ada.get(&format!("notebooks/{}/notes", self.notebook)).await.ok();
        page["items"].as_array().unwrap().clone()
    }

    async fn draft(&self, author: &Caller) -> Draft {
        let answer = author.post("ask", self.request()).await.ok();
        let pending = answer["pending"].get(0).unwrap_or_else(|| panic!("{answer:#}"));
        let path = format!("approvals/{}", text(&pending["id"]));
        Draft { author: author.clone(), path, fingerprint: pending["fingerprint"].clone() }
    }

    async fn approved(&self, author: &Caller) -> Draft {
        let draft = self.draft(author).await;
        draft.decide("approve").await.ok();
        draft
    }
}

#[derive(Clone)]
struct Draft {
    author: Caller,
    path: String,
    fingerprint: Value,
}

impl Draft {
    async fn view(&self) -> Value {
        self.author.get(&self.path).await.ok()
    }

    async fn decide(&self, decision: &str) -> Replied {
        let body = json!({"fingerprint": self.fingerprint, "decision": decision});
        self.author.post(&format!("{}/decision", self.path), body).await
    }

    async fn commit(&self, key: &str) -> Replied {
        let body = json!({"fingerprint": self.fingerprint, "idempotency_key": key});
        self.author.post(&format!("{}/commit", self.path), body).await
    }
}
