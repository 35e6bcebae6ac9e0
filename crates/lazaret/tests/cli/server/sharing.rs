//! Readers, editors and owners.

use serde_json::json;

use crate::support::Desk;
use crate::support::served::{Served, text};

#[tokio::test]
async fn each_role_may_do_what_it_says_and_no_more() {
    let served = Served::start(Desk::new());
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    served.user_in("Elsewhere", "cy");
    let reports = ada.collection("Reports").await;
    let (collection, members) =
        (format!("collections/{reports}"), format!("collections/{reports}/members"));
    let source = ada.upload(&reports, "hours.txt", "It closes at five.").await;
    let release = format!("revisions/{}/release", text(&source["revision_id"]));
    let source = format!("sources/{}", text(&source["id"]));
    let share = |name, role| json!({"email": format!("{name}@example.com"), "role": role});
    for stranger in ["cy", "nobody"] {
        ada.put(&members, share(stranger, "reader")).await.refused(404, "no_such_user");
        bo.put(&members, share(stranger, "reader")).await.refused(404, "not_found");
    }

    ada.put(&members, share("bo", "reader")).await.ok();
    bo.get(&source).await.ok();
    bo.put(&release, json!({})).await.refused(404, "not_found");
    bo.delete(&source).await.refused(404, "not_found");
    bo.send_file(&reports, "more.txt", "More.").await.refused(404, "not_found");

    ada.put(&members, share("bo", "editor")).await.ok();
    assert_eq!(bo.put(&release, json!({})).await.ok()["released_by"], "bo");
    bo.upload(&reports, "more.txt", "More.").await;
    bo.put(&members, share("ada", "reader")).await.refused(404, "not_found");
    bo.delete(&format!("{members}/{}", ada.id().await)).await.refused(404, "not_found");
    bo.delete(&collection).await.refused(404, "not_found");

    ada.put(&members, share("bo", "owner")).await.ok();
    assert_eq!(ada.get(&collection).await.ok()["role"], "editor");
    bo.delete(&format!("{members}/{}", ada.id().await)).await.ok();
    ada.get(&source).await.refused(404, "not_found");
}

#[tokio::test]
async fn a_member_who_leaves_takes_nothing_from_the_team() {
    let served = Served::start(Desk::new());
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    let reports = ada.collection("Reports").await;
    let sharing = json!({"email": "bo@example.com", "role": "editor"});
    ada.put(&format!("collections/{reports}/members"), sharing).await.ok();
    let source = bo.upload(&reports, "hours.txt", "It closes at five.").await;
    bo.delete("me").await.ok();
    ada.get(&format!("sources/{}", text(&source["id"]))).await.ok();
}

#[tokio::test]
async fn a_temporary_chats_files_are_its_owners_alone_and_go_with_it() {
    let served = Served::start(Desk::new());
    let (ada, bo) = (served.user("ada"), served.user("bo"));
    let chat = ada.post("chats", json!({"temporary": true})).await.ok();
    ada.upload(text(&chat["attachments"]), "hours.txt", "The heronry closes at five.").await;
    let asked = json!({"question": "When does the heronry close?", "attachments_of": chat["id"]});
    assert_eq!(ada.post("ask", asked.clone()).await.ok()["answer"], "The heronry closes at five.");
    bo.post("ask", asked.clone()).await.refused(404, "not_found");
    assert_eq!(ada.get("chats").await.ok()["total"], 0);

    ada.delete(&format!("chats/{}", text(&chat["id"]))).await.ok();
    ada.post("ask", asked).await.refused(404, "not_found");
    assert!(!served.desk.keeps("heronry"));
}
