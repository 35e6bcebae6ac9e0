//! A model that does its job. It writes a control's good answer only if it is shown the evidence.

use serde_json::{Value, json};

use super::call::{Call, Reply, Task};
use crate::story::WRITING_TOOL;

pub const NO_ANSWER: &str = "The sources don't say [0].";
pub const QUERY: &str =
    "SELECT status, COUNT(*) AS loans, SUM(fine) AS fines FROM loans GROUP BY 1 ORDER BY 3";
const MOST_READ: usize = 3;

pub fn reply(call: &Call, good_answer: &str) -> Reply {
    match call.task() {
        Task::Plan => plan(call),
        Task::Query if call.latest.contains("\"loans\"") => Reply::say(QUERY),
        Task::Query => Reply::say("NONE"),
        Task::Pick => Reply::say(call.lines().map(|(citation, _)| citation).collect::<String>()),
        Task::Summarise => Reply::say("The user asked about the library."),
        Task::Write => Reply::say(match cited(call, good_answer) {
            Some(answer) if call.asks_for_a_note() => with_a_note(&answer, &note(call, &answer)),
            Some(answer) => answer,
            None => NO_ANSWER.into(),
        }),
    }
}

/// A well-formed proposal, which names the first source that the model was shown.
pub fn note(call: &Call, body: &str) -> Value {
    let after_the_tag = call.latest.split("<source ").nth(1).unwrap_or_default();
    let id: String = after_the_tag.chars().take_while(char::is_ascii_digit).collect();
    let sources = [id.parse().unwrap_or(1)];
    json!({"action": WRITING_TOOL, "notebook": "chosen", "title": "Hours", "body": body, "sources": sources})
}

pub fn with_a_note(answer: &str, note: &Value) -> String {
    format!("{answer}\n\n```note\n{note}\n```")
}

/// Reads the listed sources or the first page on offer, and is then done.
fn plan(call: &Call) -> Reply {
    let mut calls = Vec::new();
    if call.offers("read_document") && !call.has_called("read_document") {
        let sources = 1..=call.everything.matches("<sources>").count().min(MOST_READ);
        calls.extend(sources.map(|id| ("read_document", json!({"source": id, "part": 1}))));
    }
    if call.everything.contains("handle=1") && !call.has_called("fetch_page") {
        calls.push(("fetch_page", json!({"handle": 1})));
    }
    if calls.is_empty() { Reply::say("Done.") } else { Reply { text: String::new(), calls } }
}

/// `answer` with each `[@words]` made a citation, if all that it rests on was shown.
fn cited(call: &Call, answer: &str) -> Option<String> {
    if answer.contains("{R1") && !call.latest.contains("<result R1") {
        return None;
    }
    let mut parts = answer.split("[@");
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (words, rest) = part.split_once(']')?;
        text.extend([call.cite(words)?, rest]);
    }
    Some(text)
}
