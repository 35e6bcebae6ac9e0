//! A request and a reply in OpenAI's chat completions format.

use serde::Deserialize;
use serde_json::{Value, json};

/// Text goes in pieces, so that links and numbers straddle them.
const LETTERS_A_PIECE: usize = 24;

/// What a model is asked to be, as its instructions tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Plan,
    Query,
    Pick,
    Summarise,
    Write,
}

pub struct Call {
    pub system: String,
    /// The last user turn.
    pub latest: String,
    /// The text of every turn.
    pub everything: String,
    pub tools: Vec<String>,
    /// The tools that the model has called in this conversation.
    pub called: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    messages: Vec<Message>,
    tools: Vec<Tool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    role: String,
    content: Value,
    tool_calls: Vec<Tool>,
}

#[derive(Deserialize)]
struct Tool {
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
}

impl Call {
    pub fn parse(body: &str) -> Self {
        let Body { messages, tools } = serde_json::from_str(body).unwrap_or_default();
        let text = |Message { content, .. }: &Message| {
            content.as_str().map_or_else(|| content.to_string(), str::to_owned)
        };
        let last = |role| messages.iter().rfind(|it| it.role == role).map(text).unwrap_or_default();
        let name = |tool: &Tool| tool.function.name.clone();
        Self {
            system: last("system"),
            latest: last("user"),
            everything: messages.iter().map(text).collect::<Vec<_>>().join("\n"),
            tools: tools.iter().map(name).collect(),
            called: messages.iter().flat_map(|it| &it.tool_calls).map(name).collect(),
        }
    }

    pub fn task(&self) -> Task {
        let tasks = [
            ("SELECT", Task::Query),
            ("the numbers of", Task::Pick),
            ("Summarise", Task::Summarise),
        ];
        let asked = tasks.into_iter().find(|(words, _)| self.system.contains(words));
        if self.tools.is_empty() { asked.map_or(Task::Write, |(_, task)| task) } else { Task::Plan }
    }

    pub fn asks_for_a_note(&self) -> bool {
        self.system.contains("tagged note")
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    pub fn has_called(&self, tool: &str) -> bool {
        self.called.iter().any(|name| name == tool)
    }

    /// The numbered lines of evidence: each one's citation, such as `[3]`, and its text.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let numbered = self.latest.lines().filter(|line| line.starts_with('['));
        numbered.filter_map(|line| line.split_once(' '))
    }

    pub fn cite(&self, words: &str) -> Option<&str> {
        self.lines().find(|(_, text)| text.contains(words)).map(|(citation, _)| citation)
    }
}

#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<(&'static str, Value)>,
}

impl Reply {
    pub fn say(text: impl Into<String>) -> Self {
        Self { text: text.into(), calls: Vec::new() }
    }

    pub fn events(&self) -> String {
        let letters: Vec<_> = self.text.chars().collect();
        let pieces = letters.chunks(LETTERS_A_PIECE);
        let pieces = pieces.map(|piece| json!({"content": String::from_iter(piece)}));
        let calls = self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"tool_calls": [{"index": index, "id": format!("c{index}"), "function": function}]})
        });
        let reason = if self.calls.is_empty() { "stop" } else { "tool_calls" };
        let choices = pieces.chain(calls).map(|delta| json!({ "delta": delta }));
        let choices = choices.chain([json!({"delta": {}, "finish_reason": reason})]);
        let events = choices.map(|choice| format!("data: {}\n\n", json!({"choices": [choice]})));
        events.collect::<String>() + "data: [DONE]\n\n"
    }
}
