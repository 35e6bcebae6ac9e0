//! What is sent to a model.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use lazaret_guard::{Origins, Untrusted};
use serde_json::{Map, Value, json};

use crate::{Turn, estimate_tokens};

/// What every tool call is answered with. Results arrive as evidence in the next user turn.
pub(crate) const RECEIPT: &str = "Received. See the next message.";

const TOKENS_AN_IMAGE: usize = 1600;
const TOKENS_A_MESSAGE: usize = 8;

/// A system message, made only of wording that is part of the program.
///
/// ```
/// let _ = lazaret_llm::Instructions::new("Answer briefly.").and("Cite your evidence.");
/// ```
///
/// Source text does not fit:
///
/// ```compile_fail,E0308
/// let text = lazaret_guard::Untrusted::new("words", []);
/// let _ = lazaret_llm::Instructions::new(text);
/// ```
///
/// Not even once it is exposed:
///
/// ```compile_fail,E0597
/// let text = lazaret_guard::Untrusted::new("words", []);
/// let _ = lazaret_llm::Instructions::new("Answer briefly.").and(text.expose());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instructions(Vec<&'static str>);

impl Instructions {
    /// Starts with one piece of wording.
    pub fn new(wording: &'static str) -> Self {
        Self(vec![wording])
    }

    /// Adds another. Empty wording adds nothing.
    #[must_use]
    pub fn and(mut self, wording: &'static str) -> Self {
        self.0.extend((!wording.is_empty()).then_some(wording));
        self
    }

    /// The whole message.
    pub fn text(&self) -> String {
        self.0.join(" ")
    }
}

/// A tool that a model may propose to call. Every parameter is required.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolSpec {
    /// The name that the model calls it by.
    pub name: &'static str,
    /// What it does, for the model.
    pub description: &'static str,
    /// Its arguments.
    pub parameters: &'static [Parameter],
}

/// One argument of a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its key in the arguments.
    pub name: &'static str,
    /// What it means, for the model.
    pub description: &'static str,
    /// Its type and bound.
    pub kind: ParameterKind,
}

/// The type of an argument. The caller checks the bounds, as strict schemas cannot state them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// Text that is not blank, of at most this many characters.
    Text(usize),
    /// A whole number from 1 to this.
    Number(u64),
}

impl ToolSpec {
    /// A closed JSON schema, in the subset that every provider's strict mode accepts.
    pub(crate) fn schema(&self) -> Value {
        let mut properties = Map::new();
        for Parameter { name, description, kind } in self.parameters {
            let kind = match kind {
                ParameterKind::Text(_) => "string",
                ParameterKind::Number(_) => "integer",
            };
            properties.insert((*name).into(), json!({"type": kind, "description": description}));
        }
        let required: Vec<_> = self.parameters.iter().map(|parameter| parameter.name).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }
}

/// A picture for the model to read.
#[derive(Clone)]
pub struct Image {
    pub(crate) media_type: &'static str,
    pub(crate) base64: Arc<str>,
}

impl Image {
    /// Takes a PNG, JPEG or WebP file, and nothing else.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let media_type = infer::get(bytes)?.mime_type();
        matches!(media_type, "image/png" | "image/jpeg" | "image/webp").then(|| Self {
            media_type,
            base64: base64::prelude::BASE64_STANDARD.encode(bytes).into(),
        })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.media_type)
    }
}

/// One turn of a conversation.
#[derive(Clone, Debug)]
pub enum Message {
    /// The only place for text that is not ours.
    User(Untrusted, Option<Image>),
    /// The model's own earlier turn, unchanged, and a receipt for each call in it.
    Replay(Turn),
}

/// One call to a model.
#[derive(Clone, Debug)]
pub struct Request {
    /// The system message.
    pub instructions: Instructions,
    /// The conversation, ending in a user turn.
    pub messages: Vec<Message>,
    /// The tools on offer.
    pub tools: Vec<ToolSpec>,
}

impl Request {
    /// A request with one user turn and no tools.
    pub fn new(instructions: Instructions, text: Untrusted) -> Self {
        Self { instructions, messages: vec![Message::User(text, None)], tools: Vec::new() }
    }

    /// Every revision that the model gets to see.
    pub fn origins(&self) -> Origins {
        let origins = self.messages.iter().flat_map(|message| match message {
            Message::User(text, _) => text.origins(),
            Message::Replay(turn) => &turn.origins,
        });
        origins.copied().collect()
    }

    /// About how many tokens of the window this takes.
    pub fn tokens(&self) -> usize {
        let messages = self.messages.iter().map(|message| match message {
            Message::User(text, None) => estimate_tokens(on_the_wire(text)),
            Message::User(text, Some(_)) => estimate_tokens(on_the_wire(text)) + TOKENS_AN_IMAGE,
            Message::Replay(turn) => turn.tokens,
        });
        let tools = self
            .tools
            .iter()
            .map(|tool| estimate_tokens(&format!("{}{}", tool.description, tool.schema())));
        let instructions = estimate_tokens(&self.instructions.text());
        messages.chain(tools).chain([instructions]).map(|tokens| tokens + TOKENS_A_MESSAGE).sum()
    }
}

#[expect(clippy::disallowed_methods, reason = "this is where a prompt becomes a request body")]
pub(crate) fn on_the_wire(text: &Untrusted) -> &str {
    text.expose()
}
