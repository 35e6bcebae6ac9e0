//! Commands beside each other, and beside a running server.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use super::harbour::{check, found, furnish, signed_in};
use super::{back_up, desk};
use crate::support::Outcome;
use crate::support::served::{Served, text};

#[tokio::test]
async fn a_backup_is_of_one_moment_whatever_is_added_or_erased_meanwhile() {
    let served = Served::start(desk());
    let ada = served.user("ada");
    let (reports, later) = (ada.collection("Reports").await, ada.collection("Later").await);
    let content = |number| format!("The quokka {number} naps.{}", " ".repeat(300_000));
    for number in 0..16 {
        ada.upload(&reports, &format!("{number}.txt"), content(number)).await;
    }
    // Its output is not read on, so it stands still with most files yet to copy.
    let mut backup = served.desk.command(&["backup", "-"]).stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut bytes) = (backup.stdout.take().unwrap(), vec![0]);
    output.read_exact(&mut bytes).unwrap();
    ada.delete(&format!("collections/{reports}")).await.ok();
    ada.upload(&later, "later.txt", "The wombat digs.").await;
    output.read_to_end(&mut bytes).unwrap();
    assert!(backup.wait().unwrap().success());
    assert!(!served.desk.keeps("quokka") && served.desk.keeps("wombat"));

    let restored = desk();
    restored.write("backup.tar", bytes).run(&["restore", "backup.tar"]).succeeded();
    let restored = Served::start(restored);
    let ada = ada.at(&restored);
    let sources = ada.get(&format!("collections/{reports}/sources")).await.ok();
    for number in 0..16 {
        let source = super::harbour::named(&sources, "source", format!("{number}.txt"));
        let original = format!("revisions/{}/original", text(&source["revision_id"]));
        assert!(ada.get(&original).await.text == content(number));
    }
    assert!(!restored.desk.keeps("wombat"));
}

#[tokio::test]
async fn a_running_server_serves_what_is_restored_under_it() {
    let first = furnish(desk()).await;
    let backup = back_up(&first.desk);
    let unused = Served::start(desk());
    unused.desk.run(&["restore", &backup]).succeeded();
    check(&unused).await;

    let (ada, dee) = (signed_in(&first, "ada").await, first.user("dee"));
    let harbour = super::harbour::named(&ada.get("collections").await.ok(), "name", "Harbour");
    let harbour = text(&harbour["id"]);
    ada.upload(harbour, "hours.md", "The ticket hall closes for wombats.").await;
    assert!(found(&ada, harbour, "ticket hall closes").await.contains("wombats"));
    ada.put("settings", json!({"controls": {"stage": "notes"}})).await.ok();
    assert_eq!(ada.get("abilities").await.ok()["stage"], "notes");

    first.desk.run(&["restore", &backup, "--replace"]).succeeded();
    assert_eq!(dee.get("me").await.status, 401);
    assert_eq!(signed_in(&first, "ada").await.get("abilities").await.ok()["stage"], "read_only");
    assert!(!first.desk.keeps("wombats"));
    check(&first).await;
}

#[tokio::test]
async fn commands_at_once_share_a_new_data_folder_with_each_other_and_a_server() {
    const COMMANDS: usize = 8;
    let desk = desk();
    desk.write("common.txt", "The quokka naps.");
    let start = |desk: &crate::support::Desk, arguments: &[&str]| {
        let mut command = desk.command(arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let finish = |child: std::process::Child| Outcome::from(child.wait_with_output().unwrap());
    let searches = (0..COMMANDS).map(|number| {
        let own = format!("{number}.txt");
        desk.write(&own, format!("The quokka {number} digs."));
        start(&desk, &["search", "quokka", &own, "common.txt", "--json"])
    });
    let searches = Vec::from_iter(searches);
    let served = Served::start(desk);
    for search in searches {
        assert_eq!(finish(search).succeeded().json()["hits"].as_array().unwrap().len(), 2);
    }

    let (ada, desk) = (served.user("ada"), &served.desk);
    let reports = ada.collection("Reports").await;
    let others = [
        &["forget", "0.txt"][..],
        &["forget", "1.txt"],
        &["memory", "add", "One."],
        &["memory", "add", "Two."],
        &["search", "quokka", "2.txt", "common.txt"],
        &["backup", "a.tar"],
        &["backup", "b.tar"],
    ];
    let others = others.map(|arguments| start(desk, arguments));
    ada.upload(&reports, "a.txt", "The wombat digs.").await;
    others.into_iter().for_each(|child| drop(finish(child).succeeded()));

    assert!(found(&ada, &reports, "wombat").await.contains("digs"));
    assert_eq!(desk.run(&["sources", "--json"]).json_lines().len(), COMMANDS + 1 - 2);
    assert_eq!(desk.run(&["memory", "--json"]).json_lines().len(), 2);
    // An original and a document for each source, and the marker.
    assert_eq!(super::files_in(&desk.home().join("files")).len(), COMMANDS * 2 + 1);
}
