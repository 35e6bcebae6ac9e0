//! Ollama's native API. Only it can set the window and forbid cutting the prompt, and `genai`
//! sends neither.

use std::io;
use std::sync::Arc;

use futures::TryStreamExt;
use futures::future::BoxFuture;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt};
use tokio_util::io::StreamReader;

use super::{Call, Connection, Ending, Provider, Sink, Wire};
use crate::request::{RECEIPT, on_the_wire};
use crate::{Error, Finish, Message, Usage};

pub(super) const PROVIDER: Provider = Provider {
    name: "ollama",
    title: "Ollama",
    url: "http://localhost:11434",
    needs_key: false,
    // Ollama reserves memory for the whole window. This one holds a full load of evidence.
    window: |_| 12_288,
    reply_tokens: 4096,
    connect: |connection| Ok(Box::new(Ollama(connection))),
};

const LONGEST_LINE: u64 = 16 << 20;

struct Ollama(Connection);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    message: Delta,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<usize>,
    eval_count: Option<usize>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: String,
    thinking: String,
    tool_calls: Vec<Value>,
}

impl Wire for Ollama {
    fn send<'a>(&'a self, call: Call<'a>, sink: Sink<'a>) -> BoxFuture<'a, Result<Ending, Error>> {
        Box::pin(async move {
            let body = self.post(call).await?.bytes_stream().map_err(io::Error::other);
            let (mut body, mut whole) = (StreamReader::new(body), Delta::default());
            loop {
                let mut bytes = Vec::new();
                match (&mut body).take(LONGEST_LINE).read_until(b'\n', &mut bytes).await {
                    Ok(0) | Err(_) => return Err(Error::Cut),
                    Ok(_) if bytes.trim_ascii().is_empty() => continue,
                    Ok(_) => {}
                }
                let mut line = self.parse(&bytes)?;
                if !line.message.content.is_empty() && sink(&line.message.content).is_break() {
                    return Ok(Ending::unheard());
                }
                whole.content.push_str(&line.message.content);
                whole.thinking.push_str(&line.message.thinking);
                whole.tool_calls.append(&mut line.message.tool_calls);
                if line.done {
                    return Ok(ending(whole, &line));
                }
            }
        })
    }
}

impl Ollama {
    async fn post(&self, call: Call<'_>) -> Result<reqwest::Response, Error> {
        let Connection { http, base, model, key, secrets } = &self.0;
        let mut url = base.clone();
        // People paste the URL of the compatible API too.
        url.set_path(&format!(
            "{}/api/chat",
            base.path().trim_end_matches('/').trim_end_matches("/v1").trim_end_matches("/api")
        ));
        let mut request = http.post(url).json(&body(model, call));
        if let Some(key) = key {
            request = request.bearer_auth(key.expose_secret());
        }
        let response = request.send().await.map_err(|error| Error::from_transport(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Err(Error::from_response(
            status,
            &headers,
            &response.text().await.unwrap_or_default(),
            secrets,
        ))
    }

    fn parse(&self, line: &[u8]) -> Result<Line, Error> {
        match serde_json::from_slice(line.trim_ascii()) {
            Ok(Line { error: Some(error), .. }) => Err(Error::from_event(&error, &self.0.secrets)),
            Ok(line) => Ok(line),
            Err(error) if error.is_eof() => Err(Error::Cut),
            Err(_) => Err(Error::Malformed),
        }
    }
}

fn body(model: &str, Call { request, window, reply_tokens }: Call<'_>) -> Value {
    let mut messages = vec![json!({"role": "system", "content": request.instructions.text()})];
    for message in &request.messages {
        match message {
            Message::User(text, image) => {
                let images: Vec<&str> = image.iter().map(|image| &*image.base64).collect();
                messages
                    .push(json!({"role": "user", "content": on_the_wire(text), "images": images}));
            }
            Message::Replay(turn) => {
                let Some(turn) = turn.as_wire::<Value>() else { continue };
                messages.push(turn.clone());
                let calls = turn.get("tool_calls").and_then(Value::as_array).into_iter().flatten();
                messages.extend(calls.map(
                    |call| json!({"role": "tool", "tool_name": name(call), "content": RECEIPT}),
                ));
            }
        }
    }
    let tools = request.tools.iter().map(|tool| {
        let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.schema()});
        json!({"type": "function", "function": function})
    });
    json!({
        "model": model,
        "messages": messages,
        "tools": tools.collect::<Vec<_>>(),
        "stream": true,
        "truncate": false,
        "shift": false,
        "options": {"num_ctx": window, "num_predict": reply_tokens},
    })
}

fn name(call: &Value) -> &str {
    call.pointer("/function/name").and_then(Value::as_str).unwrap_or_default()
}

fn ending(Delta { content, thinking, tool_calls }: Delta, last: &Line) -> Ending {
    let arguments = |call: &Value| call.pointer("/function/arguments").cloned().unwrap_or_default();
    Ending {
        calls: tool_calls.iter().map(|call| (name(call).to_owned(), arguments(call))).collect(),
        finish: last.done_reason.as_deref().map(|reason| match reason {
            "stop" => Finish::Complete,
            "length" => Finish::CutShort,
            _ => Finish::Stopped,
        }),
        usage: last
            .prompt_eval_count
            .zip(last.eval_count)
            .map(|(input, output)| Usage { input, output }),
        turn: Some(Arc::new(
            json!({"role": "assistant", "content": content, "thinking": thinking, "tool_calls": tool_calls}),
        )),
    }
}
