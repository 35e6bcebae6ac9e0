//! One configured model: its window, its deadline and its retries.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use lazaret_guard::{Origins, Secrets, Untrusted};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, sleep, timeout_at};
use url::{Host, Url};

use crate::providers::{self, Call, Connection, Ending, Provider, Wire};
use crate::{ConfigError, Error, Finish, Proposal, Reply, Request, Turn, Usage, estimate_tokens};

const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A provider that asks for a longer wait gets no retry: the user is better off with the quotes.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SMALLEST_WINDOW: usize = 1024;
const LONGEST_REPLY: usize = 8 << 20;

/// How to reach a model.
#[derive(Clone, Debug)]
pub struct ModelSettings {
    /// `PROVIDER:NAME`.
    pub name: String,
    /// A base URL in place of the provider's own.
    pub url: Option<String>,
    /// The API key.
    pub key: Option<SecretString>,
    /// The context window in tokens, in place of the provider's usual one.
    pub window: Option<usize>,
    /// The deadline of one call, retries included.
    pub timeout: Duration,
}

impl ModelSettings {
    /// The defaults for a model written `PROVIDER:NAME`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            url: None,
            key: None,
            window: None,
            timeout: Duration::from_secs(300),
        }
    }
}

/// A language model. Making one contacts nothing, and dropping a call's future cancels the call.
pub struct Model {
    name: String,
    endpoint: Url,
    provider: &'static Provider,
    wire: Box<dyn Wire>,
    /// Shrinks when the server reports a smaller one.
    window: AtomicUsize,
    timeout: Duration,
}

impl Model {
    /// Checks the settings. `secrets` are the other configured secrets, to blank in errors.
    pub fn new(settings: &ModelSettings, mut secrets: Secrets) -> Result<Self, ConfigError> {
        let (provider, model) = providers::find(&settings.name)?;
        let endpoint = base_url(settings.url.as_deref().unwrap_or(provider.url))?;
        let key = settings
            .key
            .as_ref()
            .map(|key| key.expose_secret().trim())
            .filter(|key| !key.is_empty());
        match key {
            None if provider.needs_key && settings.url.is_none() => {
                return Err(ConfigError::MissingKey(provider.name));
            }
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(ConfigError::MalformedKey);
            }
            Some(key) => secrets.add(&key.into()),
            None => {}
        }
        let window = settings.window.unwrap_or_else(|| (provider.window)(&endpoint));
        if window < SMALLEST_WINDOW {
            return Err(ConfigError::Window(SMALLEST_WINDOW));
        }
        let http = client(&endpoint, settings.timeout)?;
        let key = key.map(SecretString::from);
        let wire = (provider.connect)(Connection {
            http,
            base: endpoint.clone(),
            model: model.into(),
            key,
            secrets,
        })?;
        let name = settings.name.clone();
        Ok(Self {
            name,
            endpoint,
            provider,
            wire,
            window: window.into(),
            timeout: settings.timeout,
        })
    }

    /// `PROVIDER:NAME`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The server's scheme, host and port. Its path and query may hold a secret.
    pub fn endpoint(&self) -> String {
        self.endpoint.origin().ascii_serialization()
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        is_loopback(&self.endpoint)
    }

    /// The tokens that a request may take, with room left for the reply.
    pub fn room(&self) -> usize {
        let window = self.window.load(Ordering::Relaxed);
        window - self.reply_room(window)
    }

    fn reply_room(&self, window: usize) -> usize {
        self.provider.reply_tokens.min(window / 4)
    }

    /// Sends a request, and hands each piece of text to `listen` as it arrives.
    /// Once a piece has been handed over there is no retry, so none is heard twice.
    pub async fn stream(
        &self,
        request: &Request,
        mut listen: impl FnMut(Untrusted) -> ControlFlow<()> + Send,
    ) -> Result<Reply, Error> {
        if request.tokens() > self.room() {
            return Err(Error::Overflow { window: None });
        }
        let window = self.window.load(Ordering::Relaxed);
        let call = Call { request, window, reply_tokens: self.reply_room(window) };
        let origins = request.origins();
        let deadline = Instant::now() + self.timeout;
        let (mut text, mut retries) = (String::new(), 0);
        loop {
            let mut sink = |piece: &str| {
                text.push_str(piece);
                listen(Untrusted::new(piece, origins.clone()))?;
                if text.len() > LONGEST_REPLY {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let error = match timeout_at(deadline, self.wire.send(call, &mut sink)).await {
                Ok(Ok(ending)) => return Ok(reply(request, &origins, text, ending)),
                Ok(Err(error)) if Instant::now() < deadline => error,
                _ => return Err(Error::TimedOut(self.timeout.as_secs())),
            };
            if let Error::Overflow { window: Some(window) } = error {
                self.window.fetch_min(window, Ordering::Relaxed);
            }
            let pause = error.pause(FIRST_BACKOFF * 4u32.pow(retries));
            match pause.filter(|&pause| pause <= LONGEST_WAIT && Instant::now() + pause < deadline)
            {
                Some(pause) if retries < RETRIES && text.is_empty() => sleep(pause).await,
                _ => return Err(error),
            }
            retries += 1;
        }
    }

    /// Sends a request and waits for the whole reply.
    pub async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        self.stream(request, |_| ControlFlow::Continue(())).await
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Model({} at {})", self.name, self.endpoint())
    }
}

fn reply(request: &Request, origins: &Origins, text: String, ending: Ending) -> Reply {
    let untrusted = |text: String| Untrusted::new(text, origins.clone());
    let arguments =
        ending.calls.iter().map(|(_, arguments)| estimate_tokens(&arguments.to_string()));
    let estimate = Usage {
        input: request.tokens(),
        output: estimate_tokens(&text) + arguments.sum::<usize>(),
    };
    let usage = ending.usage.unwrap_or(estimate);
    let proposals = ending.calls.into_iter();
    Reply {
        text: untrusted(text),
        proposals: proposals
            .map(|(name, arguments)| Proposal {
                name: untrusted(name),
                arguments: untrusted(arguments.to_string()),
            })
            .collect(),
        finish: ending.finish.unwrap_or(Finish::Complete),
        usage,
        turn: Turn {
            wire: ending.turn,
            origins: origins.clone(),
            tokens: usage.output.max(estimate.output),
        },
    }
}

/// The URL with one final slash, so that a path can be joined to it.
fn base_url(text: &str) -> Result<Url, ConfigError> {
    let mut url = Url::parse(text.trim()).map_err(|_| ConfigError::Url)?;
    if !matches!(url.scheme(), "http" | "https")
        || !url.username().is_empty()
        || url.password().is_some()
    {
        return Err(ConfigError::Url);
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    url.set_path(&format!("{path}/"));
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn client(endpoint: &Url, timeout: Duration) -> Result<reqwest::Client, ConfigError> {
    #[expect(clippy::disallowed_methods, reason = "the timeout is the model's deadline")]
    let mut builder = reqwest::Client::builder().timeout(timeout).connect_timeout(CONNECT_TIMEOUT);
    // A redirect would carry the prompt and the key to a server that nobody configured.
    builder = builder.redirect(reqwest::redirect::Policy::none());
    if is_loopback(endpoint) {
        builder = builder.no_proxy();
    }
    if endpoint.scheme() == "http" {
        // Loading the system's roots is slow, and fails in an image that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|_| ConfigError::Client)
}
