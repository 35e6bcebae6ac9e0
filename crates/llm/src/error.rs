//! Why a call failed, in our own words. A provider's message can echo a key or the prompt, so
//! only its status and its short error code are kept.

use std::time::Duration;

use lazaret_guard::Secrets;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// A model setting that cannot work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum ConfigError {
    #[error("a model is written PROVIDER:NAME, such as ollama:qwen3; the providers are {0}")]
    Name(String),
    #[error(
        "the model's URL must start with http:// or https://, and hold no user name or password"
    )]
    Url,
    #[error("{0} needs a key: set LAZARET_MODEL_KEY")]
    MissingKey(&'static str),
    #[error("the model's key holds characters that no key has")]
    MalformedKey,
    #[error("the model's window must be at least {0} tokens")]
    Window(usize),
    #[error("the HTTP client could not start; check the system's certificates")]
    Client,
}

/// A call that gave no usable reply.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("the model's server could not be reached")]
    Unreachable,
    #[error("the model did not finish within {0} seconds (model_timeout raises the limit)")]
    TimedOut(u64),
    #[error("the provider refused the key (HTTP {0})")]
    Key(u16),
    #[error("the provider's account is out of credit")]
    Billing,
    #[error("the provider knows no such model or path (HTTP 404); check the model's name and URL")]
    NotFound,
    #[error("the provider is limiting requests (HTTP 429)")]
    RateLimited { wait: Option<Duration> },
    #[error("the provider is unavailable (HTTP {status})")]
    Unavailable { status: u16, wait: Option<Duration> },
    #[error("the prompt does not fit the model's window")]
    Overflow { window: Option<usize> },
    #[error("the model cannot call tools")]
    NoTools,
    #[error("the provider rejected the request (HTTP {status}, {code})")]
    Rejected { status: u16, code: String },
    #[error("the reply broke off before its end")]
    Cut,
    #[error("the reply was not in the provider's format")]
    Malformed,
}

/// How providers say that a prompt is too long.
const OVERFLOW: &[&str] = &[
    "context_length",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "maximum number of tokens",
    "request_too_large",
];
const NO_TOOLS: &[&str] =
    &["does not support tools", "support tool use", "tool choice requires", "tools param requires"];
const NO_CREDIT: &[&str] = &["insufficient_quota", "credit balance"];

impl Error {
    /// Names the cause of an error response.
    pub(crate) fn from_response(
        status: u16,
        headers: &HeaderMap,
        body: &str,
        secrets: &Secrets,
    ) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let lowered = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lowered.contains(phrase));
        match status {
            401 | 403 => Self::Key(status),
            400 if says(&["api_key_invalid"]) => Self::Key(status),
            _ if status == 402 || says(NO_CREDIT) => Self::Billing,
            429 => Self::RateLimited { wait: retry_after(headers) },
            _ if status == 413 || says(OVERFLOW) => {
                let window = json.pointer("/error/n_ctx").and_then(Value::as_u64);
                Self::Overflow { window: window.and_then(|window| usize::try_from(window).ok()) }
            }
            _ if says(NO_TOOLS) => Self::NoTools,
            404 => Self::NotFound,
            408 | 500.. => Self::Unavailable { status, wait: retry_after(headers) },
            _ => Self::Rejected { status, code: code(&json, secrets).unwrap_or("no code".into()) },
        }
    }

    /// Names the cause of an error that followed a 200.
    pub(crate) fn from_event(body: &Value, secrets: &Secrets) -> Self {
        Self::from_response(500, &HeaderMap::new(), &body.to_string(), secrets)
    }

    pub(crate) fn from_transport(error: &reqwest::Error) -> Self {
        if error.is_connect() { Self::Unreachable } else { Self::Cut }
    }

    /// How long to wait before another try, if one could help.
    pub(crate) fn pause(&self, backoff: Duration) -> Option<Duration> {
        match self {
            Self::RateLimited { wait } | Self::Unavailable { wait, .. } => {
                Some(wait.unwrap_or(backoff))
            }
            Self::Unreachable | Self::Cut => Some(backoff),
            _ => None,
        }
    }
}

/// The provider's name for the error, if it is only a name.
fn code(body: &Value, secrets: &Secrets) -> Option<String> {
    let fields = ["/error/code", "/error/type", "/error/status"];
    let code = secrets.blank(fields.iter().find_map(|field| body.pointer(field)?.as_str())?);
    (code.len() <= 40 && code.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_'))
        .then_some(code)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    if let Some(wait) = header("retry-after-ms").and_then(seconds) {
        return Some(wait / 1000);
    }
    let value = header("retry-after")?;
    seconds(value).or_else(|| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(then.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}
