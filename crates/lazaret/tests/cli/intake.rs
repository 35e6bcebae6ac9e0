//! Files become sources, change, and are forgotten.

use std::io::{Cursor, Write};
use std::process::Stdio;

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::support::{Desk, Outcome, notices};

const QUESTION: &str = "When does the ferry office close?";
const CLOSING: &str = "The ferry office closes at 17:30.";

fn revisions(desk: &Desk) -> Vec<u64> {
    let sources = desk.run(&["sources", "--json"]).succeeded().json_lines();
    sources.iter().map(|source| source["revision"].as_u64().unwrap()).collect()
}

#[test]
fn a_quote_names_its_file_as_found_under_the_folder() {
    let desk = Desk::new();
    desk.write("docs/часы/hours.txt", CLOSING).write("docs/menu.txt", "Soup costs four pounds.");
    let answer = desk.json(&["ask", QUESTION, "docs"]);
    assert_eq!(answer["abstained"], false);
    assert_eq!(answer["citations"][0]["quote"], CLOSING);
    assert_eq!(answer["citations"][0]["source"], "docs/часы/hours.txt");
    assert_eq!(answer["citations"][0]["page"], json!(null));
}

#[test]
fn only_a_changed_file_gets_a_new_revision() {
    let desk = Desk::new();
    desk.write("hours.txt", CLOSING).json(&["ask", QUESTION, "hours.txt"]);
    let by_another_name = desk.json(&["ask", QUESTION, "./"]);
    assert_eq!(by_another_name["citations"][0]["source"], "./hours.txt");
    assert_eq!(revisions(&desk), [1]);

    let revised = CLOSING.replace("17:30", "18:45");
    let answer = desk.write("hours.txt", &revised).json(&["ask", QUESTION, "hours.txt"]);
    assert_eq!(answer["answer"], revised);
    assert_eq!(revisions(&desk), [2]);
}

#[test]
fn a_question_sees_only_the_files_that_it_names_and_that_exist() {
    let desk = Desk::new();
    desk.write("docs/hours.txt", CLOSING).write("docs/menu.txt", "Soup costs four pounds.");
    assert!(desk.run(&["ask", QUESTION, "docs"]).mentions("17:30"));
    assert!(!desk.run(&["ask", QUESTION, "docs/menu.txt"]).succeeded().mentions("17:30"));
    std::fs::remove_file(desk.path("docs/hours.txt")).unwrap();
    assert!(!desk.run(&["ask", QUESTION, "docs"]).succeeded().mentions("17:30"));
    desk.run(&["ask", QUESTION, "docs/hours.txt"]).failed_with("no such file");
}

#[test]
fn a_file_that_no_longer_reads_does_not_answer_from_its_past() {
    let desk = Desk::new();
    desk.write("hours.txt", CLOSING).write("menu.txt", "Soup.").json(&["ask", QUESTION, "."]);
    let answer = desk.write("hours.txt", "").json(&["ask", QUESTION, "."]);
    assert_eq!(answer["abstained"], true);
    assert_eq!(notices(&answer, "unread"), ["the file is empty"]);
}

#[test]
fn forgetting_leaves_no_trace_in_the_data_folder() {
    let desk = Desk::new();
    desk.write("a/zebulonq.txt", "The vault code is quokkazz.").write("ab/hours.txt", CLOSING);
    desk.json(&["ask", QUESTION, "a", "ab"]);
    assert!(desk.keeps("quokkazz") && desk.keeps("zebulonq"));
    desk.write("a/zebulonq.txt", "The code has changed.").json(&["ask", QUESTION, "a"]);
    std::fs::remove_dir_all(desk.path("a")).unwrap();
    assert_eq!(desk.json(&["forget", "a"]), json!({"forgotten": 1}));
    assert!(!desk.keeps("quokkazz") && !desk.keeps("zebulonq"));
    assert_eq!(revisions(&desk), [1]);
    desk.run(&["forget", "a"]).failed_with("nothing is kept");
}

#[cfg(unix)]
#[test]
fn a_walk_skips_what_is_not_meant_and_counts_it() {
    let desk = Desk::new();
    desk.write("outside.txt", "OUTSIDE").write("docs/hours.txt", CLOSING);
    desk.write("docs/.secret.txt", "DOT").write("docs/~$hours.docx", "LOCK");
    desk.write("docs/.gitignore", "drafts/\n").write("docs/drafts/old.txt", "IGNORED");
    std::os::unix::fs::symlink(desk.path("outside.txt"), desk.path("docs/link.txt")).unwrap();
    std::os::unix::fs::symlink(desk.path(""), desk.path("docs/up")).unwrap();
    let outcome = desk.run(&["read", "docs", "--json"]).succeeded();
    assert_eq!(outcome.json()["text"], CLOSING);
    assert!(outcome.stderr.contains("skipped 6 files"), "{outcome:?}");
}

#[test]
fn one_unreadable_file_is_reported_and_the_rest_go_on() {
    let desk = Desk::new();
    desk.write("a.mp3", b"ID3\x04\0\0\0\0\0\0").write("b.txt", CLOSING);
    let lines = desk.run(&["read", ".", "--json"]).succeeded().json_lines();
    assert!(lines[0]["error"].as_str().unwrap().contains("not a supported type"));
    assert_eq!(lines[1]["text"], CLOSING);
    desk.run(&["read", "a.mp3"]).failed_with("not a supported type");
}

#[test]
fn each_archive_member_is_a_source() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("hours.txt", CLOSING), ("empty.txt", "")] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let desk = Desk::new();
    desk.write("all.zip", archive.finish().unwrap().into_inner());
    let answer = desk.json(&["ask", QUESTION, "all.zip"]);
    assert_eq!(answer["citations"][0]["source"], "all.zip!/hours.txt");
    assert_eq!(answer["notices"][0]["source"], "all.zip!/empty.txt");
}

#[cfg(unix)]
#[test]
fn the_data_folder_is_private_to_its_owner() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.write("hours.txt", CLOSING).json(&["ask", QUESTION, "hours.txt"]);
    let inside = desk.home().read_dir().unwrap().map(|entry| entry.unwrap().path());
    for path in inside.chain([desk.home()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn first_commands_at_once_share_a_data_folder() {
    let desk = Desk::new();
    desk.write("hours.txt", CLOSING);
    let start = |_| {
        let mut command = desk.command(&["ask", QUESTION, "hours.txt", "--json"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..6).map(start).collect::<Vec<_>>() {
        let outcome = Outcome::from(child.wait_with_output().unwrap()).succeeded();
        assert_eq!(outcome.json()["answer"], CLOSING);
    }
    assert_eq!(revisions(&desk), [1]);
}

#[test]
fn a_batch_answers_each_line_with_its_id() {
    let desk = Desk::new();
    let lines = [json!({"id": 7, "question": QUESTION}), json!({"id": "b", "question": "Zebras?"})];
    desk.write("hours.txt", CLOSING).write("q.jsonl", format!("{}\r\n\n{}", lines[0], lines[1]));
    let answers = desk.run(&["ask", "--batch", "q.jsonl", "hours.txt"]).succeeded().json_lines();
    assert_eq!((&answers[0]["id"], &answers[0]["answer"]), (&json!(7), &json!(CLOSING)));
    assert_eq!((&answers[1]["id"], &answers[1]["abstained"]), (&json!("b"), &json!(true)));
    desk.write("q.jsonl", "{}").run(&["ask", "--batch", "q.jsonl", "."]).failed_with("line 1");
}

#[cfg(unix)]
#[test]
fn no_control_sequence_reaches_the_terminal() {
    let desk = Desk::new().with("CLICOLOR_FORCE", "1");
    desk.write("a\x1b]0;title\x07.txt", "The ferry office \x1b[2Jcloses at 17:30.");
    let outcome = desk.run(&["ask", QUESTION, "."]).succeeded();
    assert!(outcome.mentions("17:30"));
    assert!(
        !outcome.mentions("\x1b]") && !outcome.mentions("\x1b[2J") && !outcome.mentions("\x07")
    );
}
