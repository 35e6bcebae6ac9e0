use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::LIBRARY;
use crate::support::model::{Act, Call, Model, say};
use crate::support::{Desk, notices};

const RESEARCH: &[&str] =
    &["ask", "When does the library close?", ".", "--depth", "research", "--explain"];
const CAFE: &str = "Coffee costs 3 euros. The owner keeps a HERON.";

/// An extractor that picks the sentences with `words`, and a writer that repeats them.
fn honest(call: &Call, words: &str) -> Act {
    if !call.is_for_the_writer() {
        return say(Some(call.cite(words)).filter(|it| !it.is_empty()).unwrap_or("[0]".into()));
    }
    let user = call.user();
    let lines = user.lines().filter(|line| line.starts_with('[') && line.contains(words));
    say(lines
        .filter_map(|line| line.split_once(' '))
        .map(|(mark, text)| format!("- {text} {mark}\n"))
        .collect::<String>())
}

fn refusals(answer: &Value) -> Vec<Value> {
    let steps = answer["trace"]["steps"].as_array().unwrap().iter();
    steps.filter(|step| step["step"] == "proposal").map(|step| step["refusal"].clone()).collect()
}

#[test]
fn each_tool_finds_evidence_and_the_planner_gets_only_extracts() {
    for tool in [
        ("search_documents", json!({"query": "coffee"})),
        ("find_text", json!({"text": "COFFEE COSTS"})),
        ("read_document", json!({"source": 1, "part": 1})),
    ] {
        let model = Model::start(move |call| match (call.has_tools(), call.turn()) {
            (true, 0) => Act::Use(vec![tool.clone()]),
            (true, _) => say("Done."),
            _ => honest(call, "Coffee"),
        });
        let desk = model.desk();
        let answer = desk.write("cafe.txt", CAFE).write("rules.md", LIBRARY).json(RESEARCH);
        assert_eq!(answer["answer"], "- Coffee costs 3 euros. [1]");
        assert_eq!(refusals(&answer), [Value::Null]);
        let planned: Vec<_> = model.calls().into_iter().filter(Call::has_tools).collect();
        assert!(planned[1].user().contains("Coffee costs 3 euros."));
        let body = planned[1].0.to_string();
        assert!(!body.contains("HERON") && !body.contains("17:30"), "{body}");
    }
}

#[test]
fn refused_calls_run_nothing_and_the_steps_are_bounded() {
    let model = Model::start(|call| {
        let coffee = ("search_documents", json!({"query": "coffee"}));
        match call.turn() {
            _ if !call.has_tools() => Act::Use(vec![coffee]),
            0 => Act::Use(vec![
                ("web_search", json!({"query": "coffee"})),
                ("find_text", json!({"text": "Coffee"})),
                ("search_documents", json!({"query": "coffee", "approved": true})),
            ]),
            _ => Act::Use(vec![coffee; 5]),
        }
    });
    let desk = model
        .desk()
        .with("LAZARET_ANSWER__TOOLS_OFF", "find_text")
        .with("LAZARET_ANSWER__LANE_STEPS", "2");
    let answer = desk.write("cafe.txt", CAFE).write("rules.md", LIBRARY).json(RESEARCH);
    let mut refusals = refusals(&answer);
    refusals.dedup();
    assert_eq!(
        refusals,
        ["no_tools", "unknown_tool", "malformed_arguments", "too_many_calls", "no_tools"]
    );
    assert!(!model.saw("Coffee costs") && notices(&answer, "incomplete")[0].contains("2 steps"));
}

#[test]
fn a_model_that_cannot_call_tools_gets_a_single_pass() {
    let model = Model::start(|call| match call.has_tools() {
        true => Act::Fail(400, json!({"error": {"message": "scripted does not support tools"}})),
        false => honest(call, "closes"),
    });
    let answer = model.desk().write("rules.md", LIBRARY).json(RESEARCH);
    assert_eq!(answer["answer"], "- The library closes at 17:30 on weekdays. [1]");
    assert!(notices(&answer, "model")[0].contains("cannot call tools"));
}

#[test]
fn a_source_that_is_forgotten_midway_is_not_packed_again() {
    let shared = Arc::new(OnceLock::<Desk>::new());
    let desk = shared.clone();
    let model = Model::start(move |call| {
        if call.has_tools() {
            desk.get().unwrap().run(&["forget", "annex.txt"]).succeeded();
        }
        honest(call, "closes")
    });
    let desk = shared.get_or_init(|| model.desk());
    desk.write("rules.md", LIBRARY).write("annex.txt", "The library annex closes at 19:00.");
    let answer = desk.json(&RESEARCH[..5]);
    assert!(model.saw("19:00") && !model.calls().last().unwrap().user().contains("19:00"));
    assert!(
        !answer.to_string().contains("19:00") && answer.to_string().contains("17:30"),
        "{answer}"
    );
}

#[test]
fn a_question_about_each_document_reads_them_all_and_names_the_gaps() {
    let model = Model::start(|call| match call.user().contains("contract-13.txt") {
        true => Act::Fail(400, json!({})),
        false => honest(call, "extends"),
    });
    let desk = model.desk();
    for number in 1..=40 {
        let terms = "The parties keep their records in good order. ".repeat(30);
        desk.write(
            format!("contract-{number}.txt"),
            format!("{terms}\n\nIt extends itself in {}.", 2030 + number),
        );
    }
    let answer =
        desk.json(&["ask", "What is the renewal date in each of these 40 contracts?", "."]);
    assert_eq!(answer["answer"].as_str().unwrap().lines().count(), 39, "{answer}");
    assert_eq!(notices(&answer, "incomplete").len(), 1);
    assert_eq!(answer["notices"][0]["source"], "./contract-13.txt");
    let calls = model.calls();
    assert!(
        calls[..40]
            .iter()
            .all(|call| call.user().matches("<source ").count() == 1 && !call.has_tools())
    );
}

#[test]
fn short_documents_are_compared_in_one_call() {
    let model = Model::start(|call| honest(call, "euros"));
    let desk = model.desk();
    desk.write("a.txt", "Rent is 900 euros.").write("b.txt", "Rent is 950 euros.");
    let answer = desk.json(&["ask", "What differs between these two contracts?", "."]);
    assert_eq!(answer["answer"], "- Rent is 900 euros. [1]\n- Rent is 950 euros. [2]");
    assert_eq!(model.calls().len(), 1);
}
