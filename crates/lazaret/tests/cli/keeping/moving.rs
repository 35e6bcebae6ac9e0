//! A backup brings a whole installation into any database and storage.

use std::os::unix::fs::MetadataExt;

use super::harbour::{check, found, furnish};
use super::storage::S3;
use super::{KEY, back_up, desk, on_sqlite};
use crate::support::served::Served;
use crate::support::{Desk, Outcome};

/// Restores what `from` holds to `to`, and checks it there.
async fn moved(from: &Desk, to: Desk) -> Served {
    let written = from.json(&["backup", "moving.tar"]);
    let restored = to.json(&["restore", from.path("moving.tar").to_str().unwrap()]);
    assert_eq!(restored["moved"], written["moved"]);
    let served = Served::start(to);
    check(&served).await;
    served
}

#[tokio::test]
async fn a_running_installation_is_restored_whole_and_its_key_is_not_in_the_backup() {
    let first = furnish(desk()).await;
    moved(&first.desk, desk()).await;
    let file = first.desk.path("moving.tar");
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
    assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(KEY));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and rclone"]
async fn an_installation_moves_to_postgres_and_a_bucket_and_back() {
    let (s3, mut large) = (S3::start(), desk());
    large.database.get_or_insert_with(lazaret_testing::ScratchDatabase::required);
    let small = furnish(on_sqlite(desk())).await;
    let large = moved(&small.desk, s3.behind(large)).await;
    assert!(!large.desk.home().join("lazaret.db").exists());
    moved(&large.desk, on_sqlite(desk())).await;
}

#[tokio::test]
async fn an_upload_that_waits_is_read_where_it_is_restored() {
    let idle = Served::start(desk().with("LAZARET_SERVER__JOBS", "false"));
    let ada = idle.user("ada");
    let reports = ada.collection("Reports").await;
    let upload = ada.send_file(&reports, "a.txt", "The quokka naps.").await.id();
    let (backup, to) = (back_up(&idle.desk), desk());
    assert_eq!(ada.get(&format!("uploads/{upload}")).await.ok()["stage"], "queued");
    to.run(&["restore", &backup]).succeeded();
    let served = Served::start(to);
    let ada = ada.at(&served);
    assert_eq!(ada.finished(&upload).await["stage"], "ready");
    assert_eq!(found(&ada, &reports, "quokka").await, "The quokka naps.");
}

#[test]
fn a_backup_goes_through_a_pipe_and_a_file_of_many_parts_stays_the_same() {
    let (from, to) = (desk(), desk());
    let large = format!("The quokka starts.{}The quokka ends.", " ".repeat(11 << 20));
    from.write("large.txt", &large).run(&["search", "quokka", "large.txt"]).succeeded();
    let mut backup = from.command(&["backup", "-"]);
    let mut backup = backup.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let restore = to.command(&["restore", "-"]).stdin(backup.stdout.take().unwrap()).output();
    Outcome::from(restore.unwrap()).succeeded();
    assert!(backup.wait().unwrap().success());
    assert!(super::files_in(&to.home()).values().any(|file| *file == large.as_bytes()));
}

#[test]
fn a_folder_gets_a_dated_file_and_no_file_is_written_over_unasked() {
    let desk = desk();
    desk.run(&["memory", "add", "I like quokkas."]).succeeded();
    desk.write("backups/other.txt", "Mine.");
    let file = desk.json(&["backup", "backups"])["file"].as_str().unwrap().to_owned();
    assert!(file.starts_with("backups/lazaret-20") && desk.path(file).exists());
    desk.run(&["backup", "backups/other.txt"]).failed_with("--overwrite");
    desk.run(&["backup", "nowhere/backup.tar"]).failed_with("cannot be opened");
    assert_eq!(std::fs::read(desk.path("backups/other.txt")).unwrap(), b"Mine.");
    assert_eq!(desk.path("backups").read_dir().unwrap().count(), 2);
}

#[test]
fn a_file_that_the_storage_has_lost_is_reported_and_a_restore_brings_it_back() {
    let desk = desk();
    desk.write("a.txt", "The quokka naps.").run(&["search", "quokka", "a.txt"]).succeeded();
    let (backup, files) = (back_up(&desk), desk.home().join("files"));
    let whole = super::files_in(&files);
    let original = whole.keys().find(|path| path.extension() == Some("original".as_ref()));
    std::fs::remove_file(files.join(original.unwrap())).unwrap();
    desk.run(&["backup", "rest.tar"]).failed_with("lost 1 file");
    assert!(desk.path("rest.tar").exists());
    desk.run(&["restore", &backup, "--replace"]).succeeded();
    assert_eq!(super::files_in(&files), whole);
}
