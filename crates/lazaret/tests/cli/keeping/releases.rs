//! Data from other releases: an earlier one's opens whole, and a newer one's is left untouched.

use std::path::{Path, PathBuf};

use super::harbour::{check, furnish};
use super::{back_up, desk, files_in, on_sqlite};
use crate::support::served::Served;
use crate::support::{Desk, notices};

/// What each release left, in `tests/releases`: its data folder, its notebooks and its backup.
fn releases() -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases").read_dir().unwrap();
    let mut folders = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    folders.retain(|path| path.is_dir());
    assert!(!folders.is_empty());
    folders
}

fn copy(from: &Path, to: &Path) {
    for (path, bytes) in files_in(from) {
        std::fs::create_dir_all(to.join(&path).parent().unwrap()).unwrap();
        std::fs::write(to.join(path), bytes).unwrap();
    }
}

fn with_the_data_folder_of(release: &Path) -> Desk {
    let desk = on_sqlite(desk());
    copy(&release.join("home"), &desk.home());
    copy(&release.join("notes"), &desk.path("notes"));
    desk
}

/// Its data folder as it is, that folder backed up now, and its own backup. The last two are
/// restored to whichever database the suite runs on.
fn ways_to_open(release: &Path) -> [Desk; 3] {
    let restored = |backup: &str| {
        let desk = desk();
        desk.run(&["restore", backup]).succeeded();
        desk
    };
    let moved = restored(&back_up(&with_the_data_folder_of(release)));
    let kept = restored(release.join("backup.tar").to_str().unwrap());
    [with_the_data_folder_of(release), moved, kept]
}

fn with_encoders(desk: Desk) -> Desk {
    let cache = std::env::var("HF_HUB_CACHE").unwrap_or_default();
    desk.with("HF_HUB_OFFLINE", "0")
        .with("HF_HUB_CACHE", &cache)
        .with("LAZARET_ENCODERS", "english")
}

#[tokio::test]
async fn every_release_s_data_opens_whole() {
    for desk in releases().iter().flat_map(|release| ways_to_open(release)) {
        check(&Served::start(desk)).await;
    }
}

/// With `quick` no vector is made, and the question shares no word with its answer.
async fn check_vectors(served: &Served) {
    let bo = super::harbour::signed_in(served, "bo").await;
    let harbour = super::harbour::named(&bo.get("collections").await.ok(), "name", "Harbour");
    let search = serde_json::json!({
        "query": "Can I bring my puppy?", "collections": [harbour["id"]], "quick": true
    });
    let found = bo.post("search", search).await.ok();
    assert_eq!(found["hits"][0]["source"], "dogs.html", "{found:#}");
    assert!(notices(&found, "indexing").is_empty());
}

#[tokio::test]
#[ignore = "needs the English encoders, which it downloads"]
async fn every_release_s_vectors_are_found_without_being_made_again() {
    for desk in releases().iter().flat_map(|release| ways_to_open(release)) {
        check_vectors(&Served::start(with_encoders(desk))).await;
    }
}

/// `tests/releases/make` runs this with `KEEP_RELEASE_IN` set, and so keeps what it has checked.
#[tokio::test]
#[ignore = "needs the English encoders, which it downloads"]
async fn this_release_s_data_is_fit_to_keep() {
    let mut served = furnish(with_encoders(on_sqlite(desk()))).await;
    assert!(served.stop());
    let (made, kept) = (&served.desk, tempfile::tempdir().unwrap());
    std::fs::copy(back_up(made), kept.path().join("backup.tar")).unwrap();
    for empty in ["lazaret.db-wal", "lazaret.db-shm", "lazaret.lock"] {
        drop(std::fs::remove_file(made.home().join(empty)));
    }
    copy(&made.home(), &kept.path().join("home"));
    copy(&made.path("notes"), &kept.path().join("notes"));

    let opened = Served::start(with_encoders(with_the_data_folder_of(kept.path())));
    check_vectors(&opened).await;
    check(&opened).await;
    if let Some(folder) = std::env::var_os("KEEP_RELEASE_IN") {
        copy(kept.path(), folder.as_ref());
    }
}

const NEWER_MIGRATION: &str =
    "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
     SELECT 999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";

fn every_command_refuses(desk: &Desk, backup: &str) {
    for arguments in [
        &["search", "quokka", "a.txt"][..],
        &["forget", "--all"],
        &["user", "list"],
        &["serve", "--listen", "127.0.0.1:0"],
        &["backup", "newer.tar"],
        &["restore", backup, "--replace"],
    ] {
        desk.run(arguments).failed_with("newer release");
    }
}

fn used(desk: Desk) -> (Desk, String) {
    desk.write("a.txt", "The quokka naps.").run(&["search", "quokka", "a.txt"]).succeeded();
    let backup = back_up(&desk);
    (desk, backup)
}

#[test]
fn a_newer_data_folder_is_refused_untouched() {
    // A newer release may have dropped any file but this one, or been killed with its journal full.
    let (desk, backup) = used(on_sqlite(desk()));
    desk.run(&["memory", "add", "In the journal."]).succeeded();
    std::fs::write(desk.home().join("format"), "999\n").unwrap();
    std::fs::remove_file(desk.home().join("lazaret.lock")).unwrap();
    let before = files_in(&desk.home());
    every_command_refuses(&desk, &backup);
    assert!(files_in(&desk.home()) == before);
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let (desk, backup) = used(desk());
    match &desk.database {
        Some(database) => drop(database.sql(NEWER_MIGRATION)),
        None => {
            let database = rusqlite::Connection::open(desk.home().join("lazaret.db")).unwrap();
            database.execute(NEWER_MIGRATION, []).unwrap();
        }
    }
    // Each dump starts and ends with a random word, on a line that starts with a backslash.
    let rows = |dump: String| String::from_iter(dump.lines().filter(|it| !it.starts_with('\\')));
    let state = || (files_in(&desk.home()), desk.database.as_ref().map(|it| rows(it.dump())));
    let before = state();
    every_command_refuses(&desk, &backup);
    assert!(state() == before);
}
