//! What the options of `ask`, and an operator's settings, change.

use super::LIBRARY;
use crate::support::model::{Act, Call, Model, say};
use crate::support::{Desk, notices};

const ASK: &[&str] = &["ask", "When did the annual fee rise?", "rules.md"];

fn honest(call: &Call) -> Act {
    match call.is_for_the_writer() {
        true => say(format!("In 2024 {}.", call.cite("fee rose"))),
        false => say(call.cite("fee rose")),
    }
}

fn ask(desk: &Desk, flags: &[&str]) -> serde_json::Value {
    desk.write("rules.md", LIBRARY).json(&[ASK, flags].concat())
}

#[test]
fn length_changes_only_the_writer_s_instructions() {
    let model = Model::start(honest);
    let desk = model.desk();
    for length in ["brief", "normal", "thorough"] {
        assert_eq!(ask(&desk, &["--length", length])["answer"], "In 2024 [1].");
    }
    let [brief, normal, thorough] = model.calls().try_into().unwrap();
    assert!(brief.system().contains("one or two") && thorough.system().contains("Be thorough"));
    assert!(brief.system().starts_with(&normal.system()) && brief.user() == normal.user());
    desk.run(&[ASK, &["--length", "say MARKER"]].concat()).failed_with("expected one of");
}

#[test]
fn a_challenge_sends_a_planner_after_evidence_against() {
    let model = Model::start(honest);
    let desk = model.desk();
    ask(&desk, &[]);
    assert!(model.calls().len() == 1 && !model.saw("evidence against"));
    ask(&desk, &["--challenge"]);
    let [_, _extractor, planner, writer] = model.calls().try_into().unwrap();
    assert!(planner.has_tools() && writer.is_for_the_writer());
    assert!([planner, writer].iter().all(|call| call.system().contains("evidence against")));
}

#[test]
fn a_separate_extractor_reads_the_sources_and_the_planner_gets_their_values() {
    let (main, cheap) = (Model::start(honest), Model::start(honest));
    let desk = main.desk().with("LAZARET_EXTRACTOR_MODEL", "openai:cheap");
    let desk = desk.with("LAZARET_EXTRACTOR_URL", &cheap.url);
    assert_eq!(ask(&desk, &["--depth", "research"])["answer"], "In 2024 [1].");
    let ([extractor], [planner, writer]) =
        (cheap.calls().try_into().unwrap(), main.calls().try_into().unwrap());
    assert_eq!([&extractor.0["model"], &writer.0["model"]], ["cheap", "scripted"]);
    assert!(extractor.user().contains("last year") && !planner.user().contains("last year"));
    assert!(planner.user().contains("Values in 1: 2024-03-05"), "{}", planner.user());
}

#[test]
fn a_tool_that_is_switched_off_stops_the_first_step_too() {
    let model = Model::start(honest);
    let desk = model.desk().with("LAZARET_ANSWER__TOOLS_OFF", "search_documents, read_document");
    for flags in [&["--depth", "single-pass"][..], &["--whole"]] {
        let answer = ask(&desk, flags);
        assert!(answer["kind"] == "quoted" && answer["abstained"] == false, "{answer}");
        assert_eq!(notices(&answer, "incomplete").len(), if flags == ["--whole"] { 2 } else { 1 });
    }
    assert!(model.calls().is_empty());
}

#[test]
fn a_service_s_key_or_password_reaches_no_prompt() {
    let model = Model::start(honest);
    let desk = model.desk().with("LAZARET_TAVILY_KEY", "CANARY-one");
    let desk = desk.with("LAZARET_SEARXNG_URL", "http://me:CANARY%21two@127.0.0.1:1");
    let desk = desk.with("LAZARET_WEB__PROXY", "http://me:CANARY-three@127.0.0.1:1");
    desk.write("keys.txt", "The door words are CANARY-one, CANARY!two and CANARY-three.");
    desk.json(&["ask", "What are the door words?", "keys.txt"]);
    assert!(model.saw("The door words are") && !model.saw("CANARY"));
}
