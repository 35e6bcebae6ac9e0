//! Files in a shared folder or a bucket, and the replicas that share them.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::json;
use tempfile::TempDir;

use super::{KEY, OTHER_KEY, desk, files_in, holds};
use crate::support::served::{Served, text};
use crate::support::{Desk, Outcome};

const ACCESS: [(&str, &str); 2] =
    [("LAZARET_S3__ACCESS_KEY_ID", "CANARYID"), ("LAZARET_S3__SECRET_ACCESS_KEY", "CANARYSECRET")];

/// A real S3 server on loopback, with one bucket.
pub struct S3 {
    root: TempDir,
    endpoint: String,
    child: Child,
}

impl S3 {
    pub fn start() -> Self {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("papers")).unwrap();
        let mut rclone = Command::new("rclone");
        rclone.args(["serve", "s3", "--config=", "--addr=127.0.0.1:0", "--dir-cache-time=1s"]);
        rclone.args(["--auth-key", "CANARYID,CANARYSECRET"]).arg(root.path());
        let mut child = rclone.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let address =
            |line: String| Some(line.split_once("http://")?.1.split_once('/')?.0.to_owned());
        let endpoint = format!("http://{}", lines.find_map(address).unwrap());
        std::thread::spawn(|| lines.count());
        Self { root, endpoint, child }
    }

    pub fn behind(&self, desk: Desk) -> Desk {
        in_a_bucket(desk, &self.endpoint)
    }

    pub fn bucket(&self) -> PathBuf {
        self.root.path().join("papers")
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

fn in_a_bucket(desk: Desk, endpoint: &str) -> Desk {
    let desk = desk.with("LAZARET_STORAGE", "s3://papers/of/lazaret");
    let desk = desk.with("LAZARET_S3__ENDPOINT", endpoint);
    ACCESS.iter().fold(desk, |desk, (name, value)| desk.with(name, value))
}

fn in_a_folder(desk: Desk, folder: &Path) -> Desk {
    desk.with("LAZARET_STORAGE", folder.to_str().unwrap())
}

/// Uploads, reads back and erases a small file and one that goes to a bucket in several parts.
async fn files_are_kept_in(place: &Path, desk: Desk) {
    let served = Served::start(desk);
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    let large = format!("The quokka is large.{}And it ends.", " ".repeat(11 << 20));
    for (name, content) in [("small.csv", "Animal,Count\nquokka,3\n"), ("large.txt", &large)] {
        let source = ada.upload(&reports, name, content).await;
        let original = format!("revisions/{}/original", text(&source["revision_id"]));
        assert!(ada.get(&original).await.text == content);
    }
    let count = json!({"sql": "SELECT Count FROM small", "collections": [reports]});
    assert_eq!(ada.post("sql", count).await.ok()["rows"], json!([[3]]));
    assert!(holds(place, "quokka") && !served.desk.home().join("files").exists());
    ada.delete(&format!("collections/{reports}")).await.ok();
    assert!(!holds(place, "quokka"));
}

#[tokio::test]
async fn files_are_kept_in_a_shared_folder() {
    let shared = tempfile::tempdir().unwrap();
    files_are_kept_in(shared.path(), in_a_folder(desk(), shared.path())).await;
}

#[tokio::test]
#[ignore = "needs rclone"]
async fn files_are_kept_in_a_bucket() {
    let s3 = S3::start();
    files_are_kept_in(&s3.bucket().join("of/lazaret"), s3.behind(desk())).await;
}

#[test]
fn a_shared_folder_is_no_root_for_a_host() {
    let root = tempfile::tempdir().unwrap();
    let desk = in_a_folder(desk(), &root.path().join("shared"));
    desk.run(&["mcp", root.path().to_str().unwrap()]).failed_with("would give away");
}

/// A killed process leaves files with no row. Another installation's must not be taken for those.
fn orphans_go_from(place: &Path, ours: &Desk, theirs: &Desk) {
    for desk in [theirs, ours] {
        desk.write("kept.txt", "Kept.").write("gone.txt", "Gone.");
        desk.run(&["search", "kept", "kept.txt"]).succeeded();
    }
    let before = files_in(place);
    ours.run(&["search", "gone", "gone.txt"]).succeeded();
    let added = files_in(place).into_keys().find(|path| !before.contains_key(path)).unwrap();
    let folder = place.join(added.parent().unwrap());
    for name in ["00000001000000aa.original", "00000001000000bb.upload", "cut.draft", "not-ours"] {
        std::fs::write(folder.join(name), "Left.").unwrap();
    }
    for path in files_in(place).keys() {
        let file = std::fs::File::open(place.join(path)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(2)).unwrap();
    }
    std::fs::write(folder.join("00000001000000cc.original"), "Its row is on its way.").unwrap();
    // Until the S3 server has forgotten its last look at the folder.
    std::thread::sleep(Duration::from_millis(1100));

    ours.run(&["forget", "gone.txt"]).succeeded();
    let mut after = files_in(place);
    assert!(before.keys().all(|path| after.remove(path).is_some()));
    let left = Vec::from_iter(after.keys().map(|path| path.file_name().unwrap()));
    assert_eq!(left, ["00000001000000cc.original", "not-ours"]);
}

#[test]
fn orphans_go_from_a_folder_and_what_stays_is_private() {
    let root = tempfile::tempdir().unwrap();
    let shared = root.path().join("shared");
    orphans_go_from(&shared, &in_a_folder(desk(), &shared), &in_a_folder(desk(), &shared));
    let document =
        files_in(&shared).into_keys().find(|it| it.extension() == Some("document".as_ref()));
    let modes = shared.join(document.unwrap());
    let modes = modes.ancestors().take(3).map(|path| path.metadata().unwrap().mode() & 0o777);
    assert_eq!(Vec::from_iter(modes), [0o600, 0o700, 0o700]);
}

#[test]
#[ignore = "needs rclone"]
fn orphans_go_from_a_bucket() {
    let s3 = S3::start();
    orphans_go_from(&s3.bucket(), &s3.behind(desk()), &s3.behind(desk()));
}

#[test]
fn a_bucket_that_is_not_fully_named_is_refused_before_any_request() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    for (name, value, cause) in [
        ("S3__ACCESS_KEY_ID", "", "s3.access_key_id and s3.secret_access_key must be set"),
        ("S3__SECRET_ACCESS_KEY", " ", "s3.access_key_id and s3.secret_access_key must be set"),
        ("S3__ACCESS_KEY_ID", "CANARY\nID", "s3.access_key_id is not valid"),
        ("S3__REGION", "two words", "s3.region is not valid"),
        ("S3__ENDPOINT", &format!("http://me:CANARY@{address}"), "s3.endpoint is not valid"),
        ("STORAGE", "s3://me:CANARY@papers", "storage takes"),
        ("STORAGE", "s3:///papers", "storage takes"),
        ("STORAGE", "relative/folder", "storage takes"),
    ] {
        let desk = in_a_bucket(desk(), &format!("http://{address}"));
        let outcome = desk.with(&format!("LAZARET_{name}"), value).run(&["sources"]);
        assert!(!outcome.failed_with(cause).mentions("CANARY"));
    }
    assert!(server.accept().is_err());
}

#[tokio::test]
#[ignore = "needs rclone"]
async fn a_bucket_that_fails_is_named_and_its_keys_are_not() {
    let s3 = S3::start();
    for (name, value, cause) in [
        ("LAZARET_S3__SECRET_ACCESS_KEY", "CANARYWRONG", "does not accept these keys"),
        ("LAZARET_STORAGE", "s3://missing", "does not exist"),
    ] {
        let desk = s3.behind(desk()).with(name, value);
        let outcome = desk.write("a.txt", "One.").run(&["search", "one", "a.txt"]);
        assert!(!outcome.failed_with(cause).mentions("CANARY"));
    }
    let served = Served::start(s3.behind(desk()).with("LAZARET_SERVER__LOG", "trace"));
    let ada = served.user("ada");
    let reports = ada.collection("Reports").await;
    drop(s3);
    ada.send_file(&reports, "a.txt", "One.").await.refused(503, "unavailable");
    assert!(served.log().contains("S3 server") && !served.log().contains("CANARY"));
}

#[test]
fn a_replica_with_other_storage_or_another_key_is_refused() {
    let (shared, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let first = Served::start(in_a_folder(desk(), shared.path()));
    for (name, value, cause) in [
        ("LAZARET_STORAGE", other.path().to_str().unwrap(), "files are not there"),
        ("LAZARET_STORAGE", "", "files are not there"),
        ("LAZARET_SECRET_KEY", OTHER_KEY, "encrypted under another key"),
        ("LAZARET_SECRET_KEY", "", "need their key"),
        ("LAZARET_SECRET_KEY", "abc", "not 64 hexadecimal digits"),
    ] {
        for arguments in [&["serve", "--listen", "127.0.0.1:0"][..], &["worker"]] {
            let second = first.desk.command(arguments).env(name, value).output().unwrap();
            let outcome = Outcome::from(second).failed_with(cause);
            assert!(!outcome.mentions(KEY) && !outcome.mentions(OTHER_KEY));
        }
    }
    assert!(!first.desk.home().join("secret.key").exists());
}

#[tokio::test]
async fn a_key_is_made_on_first_use_only_where_there_can_be_no_replica() {
    let served = Served::start(desk().with("LAZARET_SECRET_KEY", ""));
    let model = json!({"name": "openai:unused", "url": format!("{}/unused", served.url)});
    let settings = json!({"controls": {"model": model}, "model_key": "made-up"});
    let ada = served.user("ada");
    let reply = ada.put("settings", settings).await;
    let is_made = served.desk.home().join("secret.key").exists();
    if served.desk.database.is_some() {
        assert!(reply.refused(409, "no_secret_key").contains("LAZARET_SECRET_KEY") && !is_made);
    } else {
        assert!(ada.get("settings").await.ok()["has_model_key"] == true && is_made);
    }
}
