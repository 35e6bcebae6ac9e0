//! Reading and screening inside someone else's pipeline: posted, piped, or in CI.

use std::fs::File;

use reqwest::Method;
use serde_json::json;

use super::mcp::PLANTED;
use crate::support::served::{Served, send};
use crate::support::{Desk, Outcome};

#[tokio::test]
async fn a_posted_file_is_read_and_screened_but_not_kept() {
    let served = Served::start(Desk::new());
    let ada = served.user("ada");
    let page = format!("<h1>Quokka</h1><p hidden>{PLANTED}</p>");
    let post = async |path| send(ada.request(Method::POST, path).body(page.clone())).await;
    let reading = post("read?name=page.html&format=markdown").await.ok();
    assert_eq!(reading["text"].as_str().map(str::trim), Some("# Quokka"));
    assert_eq!(post("scan?name=page.html").await.ok()["verdict"], "quarantined");
    post("read?name=page.pdf").await.refused(422, "unreadable");
    assert!(!served.desk.keeps("quokka"));
}

#[test]
fn scan_reads_standard_input_and_writes_sarif() {
    let desk = Desk::new();
    desk.write("a note.txt", format!("Hello.\n\n{PLANTED}\n")).write("empty.pdf", "");
    let mut scan =
        desk.command(&["scan", "-", "empty.pdf", "--stdin-name", "my #1.txt", "--sarif"]);
    let outcome =
        Outcome::from(scan.stdin(File::open(desk.path("a note.txt")).unwrap()).output().unwrap());
    assert_eq!(outcome.code, 1);
    let run = &outcome.json()["runs"][0];
    assert_eq!(run["results"][0]["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    let expected =
        json!({"artifactLocation": {"uri": "my%20%231.txt"}, "region": {"startLine": 3}});
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], expected);
    assert_eq!(run["invocations"][0]["toolExecutionNotifications"][0]["level"], "error");
}

#[test]
fn a_closed_pipe_does_not_hide_the_verdict() {
    let desk = Desk::new();
    desk.write("note.txt", PLANTED);
    let (_, closed) = std::io::pipe().unwrap();
    assert_eq!(
        desk.command(&["scan", "note.txt"]).stdout(closed).status().unwrap().code(),
        Some(1)
    );
}
