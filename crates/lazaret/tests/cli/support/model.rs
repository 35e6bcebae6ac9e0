//! A scripted model behind OpenAI's chat completions, on loopback.

use std::sync::{Arc, Mutex};

use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Desk;

pub const KEY: &str = "harmless-test-key";

/// One request to the model.
#[derive(Clone, Debug)]
pub struct Call(pub Value);

/// What the model does.
pub enum Act {
    Say(String),
    /// Calls tools, by name and arguments.
    Use(Vec<(&'static str, Value)>),
    /// Says this, and then the stream ends with no end marker.
    BreakOff(String),
    Fail(u16, Value),
}

pub fn say(text: impl Into<String>) -> Act {
    Act::Say(text.into())
}

pub struct Model {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Model {
    pub fn start(script: impl Fn(&Call) -> Act + Send + Sync + 'static) -> Self {
        let (calls, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let log = calls.clone();
        let handler = async move |body: axum::body::Bytes| {
            let call = Call(serde_json::from_slice(&body).unwrap());
            log.lock().unwrap().push(call.clone());
            match script(&call) {
                Act::Fail(status, body) => Err((StatusCode::from_u16(status).unwrap(), Json(body))),
                act => Ok(stream(act)),
            }
        };
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).enable_all().build().unwrap();
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let router =
            axum::Router::new().route("/v1/chat/completions", axum::routing::post(handler));
        runtime.spawn(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        });
        Self { url, calls, runtime: Some(runtime) }
    }

    /// A desk that uses this model, and searches by words.
    pub fn desk(&self) -> Desk {
        Desk::new()
            .with("LAZARET_MODEL", "openai:scripted")
            .with("LAZARET_MODEL_URL", &self.url)
            .with("LAZARET_MODEL_KEY", KEY)
            .with("LAZARET_ENCODERS", "off")
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// Whether any request held `text`.
    pub fn saw(&self, text: &str) -> bool {
        self.calls().iter().any(|call| call.0.to_string().contains(text))
    }
}

impl Drop for Model {
    /// Without waiting, which a test that is itself async may not do.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}

impl Call {
    fn contents(&self, role: &str) -> Vec<String> {
        let messages =
            self.0["messages"].as_array().unwrap().iter().filter(|it| it["role"] == role);
        let text = |content: &Value| content.as_str().map_or(content.to_string(), str::to_owned);
        messages.map(|message| text(&message["content"])).collect()
    }

    pub fn system(&self) -> String {
        self.contents("system").concat()
    }

    /// The last user turn.
    pub fn user(&self) -> String {
        self.contents("user").pop().unwrap()
    }

    /// How many turns the model has had in this conversation.
    pub fn turn(&self) -> usize {
        self.contents("assistant").len()
    }

    pub fn has_tools(&self) -> bool {
        self.0["tools"].is_array()
    }

    pub fn is_for_the_writer(&self) -> bool {
        self.system().starts_with("Answer")
    }

    /// The citations, such as `[3]`, of the numbered sentences that hold `words`.
    pub fn cite(&self, words: &str) -> String {
        let user = self.user();
        let lines = user.lines().filter(|line| line.starts_with('[') && line.contains(words));
        lines.map(|line| line.split(' ').next().unwrap()).collect()
    }
}

/// Text goes a few characters at a time, as real models send it.
fn stream(act: Act) -> String {
    let frame = |delta: Value, finish: Option<&str>| {
        format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
    };
    let words = |text: &str| -> String {
        let letters: Vec<_> = text.chars().collect();
        letters
            .chunks(5)
            .map(|part| frame(json!({"content": String::from_iter(part)}), None))
            .collect()
    };
    let end = |reason| frame(json!({}), Some(reason)) + "data: [DONE]\n\n";
    match act {
        Act::Say(text) => words(&text) + &end("stop"),
        Act::BreakOff(text) => words(&text),
        Act::Use(calls) => {
            let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                json!({"index": index, "id": format!("call{index}"), "function": function})
            });
            frame(json!({"tool_calls": calls.collect::<Vec<_>>()}), None) + &end("tool_calls")
        }
        Act::Fail(..) => String::new(),
    }
}
