//! What a restore refuses, it refuses with nothing changed.

use serde_json::json;

use super::harbour::{furnish, signed_in};
use super::{OTHER_KEY, back_up, desk, files_in, on_sqlite};
use crate::support::Desk;
use crate::support::served::Served;

fn with_a_source(word: &str) -> Desk {
    let desk = desk();
    desk.write("a.txt", format!("The {word} naps.")).run(&["search", word, "a.txt"]).succeeded();
    desk
}

#[test]
fn a_cut_or_damaged_backup_changes_nothing() {
    let whole = std::fs::read(back_up(&with_a_source("quokka"))).unwrap();
    let desk = with_a_source("wombat");
    let before = files_in(&desk.home());
    let places = (100..whole.len()).step_by(1021).chain([whole.len() - 1024, whole.len() - 1]);
    for at in places {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for bytes in [&flipped, &whole[..at]] {
            let outcome = desk.write("bad.tar", bytes).run(&["restore", "bad.tar", "--replace"]);
            outcome.failed_with("cut short or damaged");
        }
    }
    for bytes in ["", "Only text."] {
        let outcome = desk.write("bad.tar", bytes).run(&["restore", "bad.tar", "--replace"]);
        outcome.failed_with("not a Lazaret backup");
    }
    assert!(files_in(&desk.home()) == before && !desk.keeps("quokka"));
}

#[test]
fn data_is_replaced_only_when_that_is_asked_for() {
    let from = with_a_source("quokka");
    let (backup, remembering) = (back_up(&from), desk());
    remembering.run(&["memory", "add", "I like wombats."]).succeeded();
    for desk in [with_a_source("wombat"), remembering] {
        desk.run(&["restore", &backup]).failed_with("--replace");
        assert!(desk.keeps("wombat") && !desk.keeps("quokka"));
        desk.run(&["restore", &backup, "--replace"]).succeeded();
        assert!(!desk.keeps("wombat") && desk.keeps("quokka"));
    }
}

#[tokio::test]
async fn a_restore_needs_the_key_and_a_place_for_notes() {
    let first = furnish(desk()).await;
    let backup = back_up(&first.desk);
    for (key, cause) in [("", "need their key"), (OTHER_KEY, "under another key")] {
        let desk = desk().with("LAZARET_SECRET_KEY", key);
        desk.run(&["restore", &backup]).failed_with(cause);
        assert!(!desk.home().exists());
    }
    let rootless = with_a_source("wombat").with("LAZARET_NOTES_ROOT", "");
    rootless.run(&["restore", &backup, "--replace"]).failed_with("set notes_root");
    assert!(rootless.keeps("wombat") && !rootless.keeps("foghorn"));

    let keyless = desk().with("LAZARET_SECRET_KEY", OTHER_KEY);
    keyless.run(&["restore", &backup, "--without-key"]).succeeded();
    let served = Served::start(keyless);
    let model = json!({"name": "openai:unused", "url": format!("{}/unused", served.url)});
    let settings = json!({"controls": {"model": model}, "model_key": "a-new-one"});
    signed_in(&served, "ada").await.put("settings", settings).await.ok();
}

#[test]
fn a_data_folder_that_is_not_there_is_not_backed_up() {
    let desk = on_sqlite(desk());
    desk.run(&["backup", "backup.tar"]).failed_with("no data folder");
    assert!(!desk.home().exists() && !desk.path("backup.tar").exists());
}
