//! Uploads, their revisions, and their erasure.

use serde_json::json;

use crate::support::Desk;
use crate::support::served::{Served, text};

#[tokio::test]
async fn uploading_again_makes_a_revision_and_the_old_one_stays() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    let name = "../../etc/часы\".txt";
    let first = ada.upload(&reports, name, "It closes at five.").await;
    let second = ada.upload(&reports, name, "It closes at six.").await;
    assert_eq!(
        (&second["id"], &second["revision"], &second["source"]),
        (&first["id"], &json!(2), &json!(name))
    );

    let original = ada.get(&format!("revisions/{}/original", text(&first["revision_id"]))).await;
    assert_eq!(original.text, "It closes at five.");
    assert_eq!(original.header("content-type"), "application/octet-stream");
    assert!(
        original.header("content-disposition").starts_with("attachment; filename*=UTF-8''%D1%87")
    );
    let stale = format!("revisions/{}/release", text(&first["revision_id"]));
    ada.put(&stale, json!({})).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_failure_names_its_cause() {
    let served = Served::start(Desk::new().with("LAZARET_LIMITS__FILE_MB", "1"));
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    let upload =
        ada.finished(&ada.send_file(&reports, "report.pdf", "Only text.").await.id()).await;
    assert!(text(&upload["cause"]).starts_with("the name says"), "{upload}");
    let refusal =
        ada.send_file(&reports, "big.txt", vec![b'a'; 1_000_001]).await.refused(413, "too_large");
    assert!(refusal.contains("limits.file_mb"));
}

#[tokio::test]
async fn an_acknowledged_upload_survives_a_crash() {
    let mut served = Served::start(Desk::new());
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    let upload =
        ada.send_file(&reports, "long.txt", "The ferry sails at dawn. ".repeat(20_000)).await.id();
    served.restart();
    assert_eq!(ada.at(&served).finished(&upload).await["stage"], "ready");
}

#[tokio::test]
async fn deleting_a_source_a_collection_or_an_account_erases_the_text() {
    let served = Served::start(Desk::new());
    let (operator, bo) = (served.user("ada"), served.user("bo"));
    for (way, canary) in ["quokkaaa", "quokkabb", "quokkacc"].into_iter().enumerate() {
        let reports = bo.collection("Reports").await;
        bo.upload(&reports, &format!("{canary}.txt"), format!("Draft {canary}.")).await;
        let source =
            bo.upload(&reports, &format!("{canary}.txt"), format!("Final {canary}.")).await;
        assert!(served.desk.keeps(canary));
        match way {
            0 => bo.delete(&format!("sources/{}", text(&source["id"]))).await.ok(),
            1 => bo.delete(&format!("collections/{reports}")).await.ok(),
            _ => operator.delete(&format!("users/{}", bo.id().await)).await.ok(),
        };
        assert!(!served.desk.keeps(canary), "way {way}");
    }
}

#[tokio::test]
async fn a_plan_caps_uploads_and_images() {
    let served = Served::start(Desk::new());
    let (operator, bo) = (served.user("ada"), served.user("bo"));
    operator.put("plans", json!({"name": "Trial", "uploads": 1, "images": 0})).await.ok();
    operator.patch(&format!("users/{}", bo.id().await), json!({"plan": "Trial"})).await.ok();
    let reports = bo.collection("Reports").await;
    assert!(
        bo.send_file(&reports, "a.PNG", "-").await.refused(429, "over_quota").contains("images")
    );
    bo.send_file(&reports, "a.txt", "One.").await.ok();
    assert!(
        bo.send_file(&reports, "b.txt", "Two.")
            .await
            .refused(429, "over_quota")
            .contains("uploads")
    );
    operator.delete("plans/Trial").await.ok();
    bo.send_file(&reports, "b.txt", "Two.").await.ok();
}
