//! The providers. A new one is a file with a [`Provider`], and a line in [`PROVIDERS`].

mod anthropic;
mod deepseek;
mod gemini;
mod genai_wire;
mod ollama;
mod openai;

use std::any::Any;
use std::ops::ControlFlow;
use std::sync::Arc;

use futures::future::BoxFuture;
use lazaret_guard::Secrets;
use secrecy::SecretString;
use serde_json::Value;
use url::Url;

use crate::{ConfigError, Error, Finish, Request, Usage};

const PROVIDERS: &[Provider] = &[
    openai::PROVIDER,
    anthropic::PROVIDER,
    gemini::PROVIDER,
    deepseek::PROVIDER,
    ollama::PROVIDER,
];

/// Each provider's name, as it is written before the colon, and what people call it.
pub fn providers() -> impl Iterator<Item = (&'static str, &'static str)> {
    PROVIDERS.iter().map(|provider| (provider.name, provider.title))
}

/// Splits `PROVIDER:NAME`. The name may hold colons of its own.
pub(crate) fn find(name: &str) -> Result<(&'static Provider, &str), ConfigError> {
    let found = name.trim().split_once(':').filter(|(_, model)| !model.is_empty()).and_then(
        |(prefix, model)| {
            Some((
                PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(prefix))?,
                model,
            ))
        },
    );
    found.ok_or_else(|| {
        ConfigError::Name(PROVIDERS.iter().map(|p| p.name).collect::<Vec<_>>().join(", "))
    })
}

pub(crate) struct Provider {
    /// The part of a model's name before the colon.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    pub url: &'static str,
    /// Whether the provider's own URL needs a key. Another URL never does.
    pub needs_key: bool,
    /// The window to assume at a URL, until a setting or the server says otherwise.
    pub window: fn(&Url) -> usize,
    /// The longest reply to ask for, reasoning included.
    pub reply_tokens: usize,
    pub connect: fn(Connection) -> Result<Box<dyn Wire>, ConfigError>,
}

pub(crate) struct Connection {
    pub http: reqwest::Client,
    /// Ends in a slash.
    pub base: Url,
    pub model: String,
    pub key: Option<SecretString>,
    pub secrets: Secrets,
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub request: &'a Request,
    pub window: usize,
    pub reply_tokens: usize,
}

/// Takes the reply's text piece by piece, and may ask for no more.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(&str) -> ControlFlow<()> + Send);

/// All of a reply but its text.
#[derive(Default)]
pub(crate) struct Ending {
    /// Names and arguments.
    pub calls: Vec<(String, Value)>,
    pub finish: Option<Finish>,
    pub usage: Option<Usage>,
    /// Whatever this wire needs to replay the turn.
    pub turn: Option<Arc<dyn Any + Send + Sync>>,
}

impl Ending {
    /// The ending of a reply that the sink stopped.
    fn unheard() -> Self {
        Self { finish: Some(Finish::CutShort), ..Self::default() }
    }
}

/// One attempt at one call, in one provider's format.
pub(crate) trait Wire: Send + Sync {
    fn send<'a>(&'a self, call: Call<'a>, sink: Sink<'a>) -> BoxFuture<'a, Result<Ending, Error>>;
}
