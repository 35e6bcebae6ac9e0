//! An answer, and an error, in OpenAI's shapes.

use lazaret_engine::answer::{Event, Usage};
use lazaret_engine::relay::{Answered, Relay, as_markdown};
use lazaret_engine::store::RequestId;
use serde_json::{Value, json};

use crate::ApiError;
use crate::limits::Turn;

/// Markdown to add to the reply. The last piece also has the answer's details.
#[derive(Default)]
pub(super) struct Piece {
    text: String,
    end: Option<(Answered, Usage)>,
}

/// Makes pieces of an answer's events, so that a reply reads the same streamed or whole.
pub(super) struct Writer {
    relay: Relay,
    has_written: bool,
    _turn: Turn,
}

impl Writer {
    pub fn new(relay: Relay, _turn: Turn) -> Self {
        Self { relay, has_written: false, _turn }
    }

    pub fn write(&mut self, event: Event) -> Piece {
        match event {
            Event::Text { text, .. } => {
                self.has_written = true;
                Piece { text: as_markdown(&text), end: None }
            }
            Event::Answer(answer) => {
                let answer = answer.without_held_quotes();
                let rest =
                    if self.has_written { String::new() } else { as_markdown(&answer.answer) };
                let (usage, answered) = (answer.tokens, self.relay.answered(answer));
                Piece { text: rest + &answered.footnotes(), end: Some((answered, usage)) }
            }
            Event::Step { .. } => Piece::default(),
        }
    }
}

pub(super) struct Completion {
    id: String,
    created: i64,
    model: String,
}

impl Completion {
    pub fn new(request: RequestId, model: String) -> Self {
        let created = jiff::Timestamp::now().as_second();
        Self { id: format!("chatcmpl-{request}"), created, model }
    }

    pub fn whole(&self, pieces: &[Piece]) -> Value {
        let content: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
        let message = json!({"role": "assistant", "content": content, "refusal": null});
        let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
        let end = pieces.last().and_then(|piece| piece.end.as_ref());
        let (answered, usage) = end.map(|(answered, usage)| (answered, *usage)).unzip();
        self.body("chat.completion", &[choice], answered, usage)
    }

    pub fn opening(&self) -> Value {
        self.chunk(&json!({"role": "assistant", "content": ""}), None)
    }

    pub fn chunks(&self, piece: &Piece, with_usage: bool) -> Vec<Value> {
        let mut chunks = Vec::new();
        if !piece.text.is_empty() {
            chunks.push(self.chunk(&json!({"content": piece.text}), None));
        }
        if let Some((answered, usage)) = &piece.end {
            chunks.push(self.chunk(&json!({}), Some(answered)));
            chunks.extend(with_usage.then(|| self.body(CHUNK, &[], None, Some(*usage))));
        }
        chunks
    }

    fn chunk(&self, delta: &Value, answered: Option<&Answered>) -> Value {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": answered.map(|_| "stop")});
        self.body(CHUNK, &[choice], answered, None)
    }

    fn body(
        &self,
        object: &str,
        choices: &[Value],
        answered: Option<&Answered>,
        usage: Option<Usage>,
    ) -> Value {
        let usage = usage.map(|usage| {
            json!({
                "prompt_tokens": usage.input,
                "completion_tokens": usage.output,
                "total_tokens": usage.total(),
            })
        });
        json!({
            "id": self.id,
            "object": object,
            "created": self.created,
            "model": self.model,
            "choices": choices,
            "usage": usage,
            "lazaret": answered,
        })
    }
}

const CHUNK: &str = "chat.completion.chunk";

pub(crate) fn error_body(error: &ApiError, request_id: RequestId) -> Value {
    let kind = match (error.status.as_u16(), error.code) {
        (_, "over_quota") => "insufficient_quota",
        (401, _) => "authentication_error",
        (403, _) => "permission_error",
        (429, _) => "rate_limit_error",
        (500.., _) => "server_error",
        _ => "invalid_request_error",
    };
    json!({"error": {
        "message": error.to_string(),
        "type": kind,
        "param": null,
        "code": error.code,
        "request_id": request_id,
    }})
}
