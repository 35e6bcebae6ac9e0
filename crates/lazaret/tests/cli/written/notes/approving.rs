//! From a draft to a saved note, and all that can come between.

use futures::future::join_all;
use serde_json::json;

use super::{BODY, Draft, Office, eager};
use crate::support::Desk;
use crate::support::served::text;

#[tokio::test]
async fn what_was_shown_is_saved_and_one_request_id_traces_it() {
    let model = eager();
    let office = Office::open(model.desk()).await;
    let draft = office.draft(&office.ada).await;
    let shown = draft.view().await;
    assert_eq!(office.ada.get("approvals").await.ok()["items"], json!([shown]));
    assert_eq!(shown["action"]["body"], BODY);
    assert_eq!(shown["acting"]["name"], "ada");
    let review = &shown["note"];
    assert_eq!((&review["state"], &review["changes"]), (&json!("awaiting_review"), &json!([])));
    assert_eq!(review["notebook"]["name"], "Findings");
    assert_eq!(review["readers"][0]["name"], "ada");
    assert_eq!(review["sources"][0]["source"], "hours.txt");

    draft.commit("first").await.refused(409, "not_approved");
    assert_eq!(draft.decide("approve").await.ok()["note"]["state"], "prepared");
    assert!(office.notes().await.is_empty());
    let note = draft.commit("first").await.ok();
    assert_eq!((text(&note["title"]), text(&note["body"])), ("Ferry hours", BODY));
    assert_eq!(draft.view().await["note"]["state"], "committed");
    assert_eq!(office.notes().await, [note]);

    let events =
        office.ada.get(&format!("audit?request={}", text(&shown["action"]["request"]))).await;
    let kinds: Vec<_> =
        events.ok()["items"].as_array().unwrap().iter().map(|it| it["kind"].clone()).collect();
    assert_eq!(kinds, ["action_completed", "answered", "proposal_made"]);
    assert!(events.text.contains(text(&review["sources"][0]["revision_id"])));
    assert!(!events.text.contains("Ferry") && !events.text.contains("shuts"));
}

#[tokio::test]
async fn an_approval_covers_one_commit_of_its_own_words_for_its_own_notebook() {
    let mut office = Office::open(Desk::new()).await;
    let (first, second) = (office.approved(&office.ada).await, office.approved(&office.ada).await);
    let borrowed = Draft { fingerprint: first.fingerprint.clone(), ..second.clone() };
    borrowed.decide("approve").await.refused(409, "fingerprint_mismatch");
    borrowed.commit("key").await.refused(409, "fingerprint_mismatch");
    for field in ["body", "notebook", "approved"] {
        let body =
            json!({"fingerprint": first.fingerprint, "idempotency_key": "key", field: "other"});
        office.ada.post(&format!("{}/commit", first.path), body).await.refused(422, "invalid");
    }

    let note = first.commit("key").await.ok();
    assert_eq!(first.commit("key").await.ok(), note);
    first.commit("another key").await.refused(409, "approval_used");
    second.commit("key").await.refused(409, "idempotency_key_reused");
    assert_eq!(second.decide("deny").await.ok()["note"]["state"], "rejected");
    second.decide("approve").await.refused(409, "approval_denied");
    second.commit("third key").await.refused(409, "approval_denied");
    assert_eq!(office.notes().await.len(), 1);

    office.ada.delete(&format!("notes/{}", text(&note["id"]))).await.ok();
    first.commit("key").await.refused(409, "approval_used");
    office.notebook = office.reports.clone();
    office.ada.post("ask", office.request()).await.refused(404, "not_found");
}

#[tokio::test]
async fn an_approval_expires() {
    let office = Office::open(Desk::new().with("LAZARET_APPROVAL_SECONDS", "0")).await;
    let draft = office.draft(&office.ada).await;
    draft.decide("approve").await.refused(409, "approval_lapsed");
    draft.commit("key").await.refused(409, "approval_lapsed");
    assert_eq!(draft.view().await["note"]["state"], "rejected");
}

#[tokio::test]
async fn fifty_commits_at_once_write_one_note() {
    let office = Office::open(Desk::new()).await;
    let draft = office.approved(&office.ada).await;
    let replies = join_all((0..50).map(|_| draft.commit("one key"))).await;
    assert!(replies.iter().all(|reply| reply.id() == replies[0].id()));
    assert_eq!(office.notes().await.len(), 1);

    let draft = office.approved(&office.ada).await;
    let keys: Vec<_> = (0..50).map(|number| format!("key {number}")).collect();
    let replies = join_all(keys.iter().map(|key| draft.commit(key))).await;
    let (saved, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|it| it.status == 200);
    assert_eq!(saved.len(), 1);
    for reply in refused {
        reply.refused(409, "approval_used");
    }
    assert_eq!(office.notes().await.len(), 2);
    assert_eq!(office.ada.get("notebooks").await.ok()["items"][0]["files"], 2);
    assert_eq!(office.ada.get("audit?kind=action_completed").await.ok()["total"], 2);
}

#[tokio::test]
async fn whatever_changes_between_review_and_commit_is_shown_and_refused() {
    let office = Office::open(Desk::new()).await;
    let (ada, bo) = (&office.ada, office.served.user("bo"));
    let refused = async |draft: Draft, code: &str| {
        assert_eq!(draft.view().await["note"]["changes"][0]["code"], code);
        draft.commit(code).await.refused(409, code);
    };
    let draft = office.approved(ada).await;
    ada.upload(&office.reports, "hours.txt", "The ferry office closes at 18:00.").await;
    refused(draft.clone(), "source_changed").await;
    assert_eq!(draft.view().await["note"]["state"], "rejected");

    let draft = office.approved(ada).await;
    office.set_stage("drafts").await;
    refused(draft, "notes_off").await;
    office.set_stage("notes").await;

    let draft = office.approved(ada).await;
    office.share(&office.reports, "bo", "reader").await.ok();
    office.share(&office.notebook, "bo", "editor").await.ok();
    refused(draft, "new_reader").await;

    let draft = office.approved(&bo).await;
    office.share(&office.notebook, "bo", "reader").await.ok();
    refused(draft, "not_allowed").await;
    bo.post("ask", office.request()).await.refused(404, "not_found");

    office.share(&office.notebook, "bo", "editor").await.ok();
    let (his, hers) = (office.approved(&bo).await, office.approved(ada).await);
    ada.delete(&format!("collections/{}/members/{}", office.reports, bo.id().await)).await.ok();
    assert!(!his.view().await.to_string().contains("18:00"));
    refused(his, "source_unreadable").await;
    refused(hers, "source_not_shared").await;

    assert!(office.notes().await.is_empty());
    assert_eq!(ada.get("audit?kind=proposal_blocked").await.ok()["total"], 6);
}

#[tokio::test]
async fn deleting_a_source_erases_the_drafts_that_came_from_it() {
    let office = Office::open(Desk::new()).await;
    let draft = office.approved(&office.ada).await;
    office.ada.delete(&format!("collections/{}", office.reports)).await.ok();
    draft.commit("key").await.refused(409, "approval_lapsed");
    assert!(!office.served.desk.keeps("closes at 17:30"));
}
