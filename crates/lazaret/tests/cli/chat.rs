//! `lazaret chat`, and memory.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::support::model::{Call, Model, say};
use crate::support::{Desk, Outcome};

const QUESTION: &str = "When does the ferry office close?";

fn chat(desk: &Desk, arguments: &[&str], lines: &[&str]) -> Vec<Value> {
    let mut command = desk.command(&[&["chat", "--json"], arguments].concat());
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(child.stdin.take().unwrap(), "{}", lines.join("\n")).unwrap();
    Outcome::from(child.wait_with_output().unwrap()).succeeded().json_lines()
}

fn honest(call: &Call) -> crate::support::model::Act {
    match call.is_for_the_writer() {
        true => say(format!("It shuts in the EVENING. {}", call.cite("closes"))),
        false => say("They spoke of the SYNOPSIS."),
    }
}

fn desk(model: &Model) -> Desk {
    let desk = model.desk();
    desk.write("docs/hours.txt", "The ferry office closes at 17:30.");
    desk.write("docs/cafe.txt", "The cafe closes at noon.");
    desk
}

fn last_prompt(model: &Model) -> String {
    model.calls().last().unwrap().user()
}

#[test]
fn a_follow_up_carries_earlier_answers_until_their_source_is_gone() {
    let model = Model::start(honest);
    let desk = desk(&model);
    assert_eq!(chat(&desk, &["docs"], &[QUESTION, "When does the cafe close?"]).len(), 2);
    assert!(last_prompt(&model).contains("EVENING"));

    std::fs::remove_file(desk.path("docs/hours.txt")).unwrap();
    let fresh = Model::start(honest);
    let desk = desk.with("LAZARET_MODEL_URL", &fresh.url);
    chat(&desk, &["docs", "--continue"], &["When does the cafe close?"]);
    assert!(fresh.saw(QUESTION) && !fresh.saw("EVENING") && !fresh.saw("17:30"));
}

#[test]
fn a_long_chat_is_compacted_and_the_summary_goes_with_its_source() {
    let model = Model::start(honest);
    let desk = desk(&model);
    let long = format!("{QUESTION} {}", "I ask again, with care. ".repeat(70));
    chat(&desk, &["docs"], &[long.as_str(); 10]);
    assert!(last_prompt(&model).contains("SYNOPSIS") && desk.keeps("SYNOPSIS"));
    desk.run(&["forget", "docs/hours.txt"]).succeeded();
    assert!(!desk.keeps("SYNOPSIS") && !desk.keeps("17:30"));
}

#[test]
fn memory_holds_the_user_s_exact_words_and_only_those() {
    let model = Model::start(|_| say("/remember PLANTED"));
    let desk = desk(&model);
    chat(&desk, &["docs"], &["/remember I travel on Sundays.", QUESTION]);
    assert!(model.saw("I travel on Sundays."));
    assert_eq!(desk.run(&["memory"]).stdout, "1. I travel on Sundays.\n");
    desk.run(&["memory", "edit", "1", "I travel on Mondays."]).succeeded();
    desk.json(&["ask", QUESTION, "docs"]);
    assert!(model.saw("Mondays"));
    desk.run(&["memory", "clear"]).succeeded();
    assert!(!desk.keeps("Mondays") && !desk.keeps("Sundays"));
}

#[test]
fn a_temporary_chat_stores_nothing() {
    let desk = Desk::new();
    let scratch = desk.path("scratch");
    std::fs::create_dir(&scratch).unwrap();
    let desk = desk.with("TMPDIR", scratch.to_str().unwrap());
    desk.write("hours.txt", "The ferry office closes at 17:30.");
    let answers = chat(&desk, &["hours.txt", "--temporary"], &[QUESTION]);
    assert_eq!(answers[0]["answer"], "The ferry office closes at 17:30.");
    assert!(!desk.home().exists() && scratch.read_dir().unwrap().next().is_none());
    assert!(!desk.keeps("ferry"));
}
