//! The HTTP clients, and the limits that every request shares.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lazaret_guard::address::{AddressRules, Reach};
use reqwest::header::{CONTENT_ENCODING, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use url::Url;

use crate::FetchError;
use crate::resolve::{CheckedResolver, Network, SystemNetwork};

const MB: u64 = 1_000_000;
const USUAL_PAUSE_SECONDS: u64 = 5;
const LONGEST_PAUSE_SECONDS: u64 = 3600;

/// What one fetch or search may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct FetchLimits {
    /// From the first lookup to the last byte, redirects included.
    pub seconds: u64,
    /// After decompression.
    pub page_mb: u64,
    /// The same, for a PDF.
    pub pdf_mb: u64,
    /// How many are followed.
    pub redirects: u32,
}

impl Default for FetchLimits {
    fn default() -> Self {
        Self { seconds: 8, page_mb: 2, pdf_mb: 20, redirects: 3 }
    }
}

/// How requests leave. All of it is the operator's choice.
#[derive(Clone, Default)]
pub struct Egress {
    /// Which addresses may be fetched.
    pub rules: AddressRules,
    /// The limits on each request.
    pub limits: FetchLimits,
    /// A proxy for all that goes to the public web.
    pub proxy: Option<Url>,
    /// The proxy refuses private addresses itself, so names are not looked up here first.
    pub proxy_checks_addresses: bool,
    /// A URL or e-mail address for the `User-Agent`.
    pub contact: Option<String>,
}

/// How a connection is made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Route {
    /// To addresses that have been checked.
    Checked(Reach),
    Proxy,
    /// To a service that the operator named, wherever it is.
    Service,
}

/// Searches and fetches.
pub struct Fetcher {
    pub(crate) egress: Egress,
    network: Arc<dyn Network>,
    /// By route and by whether they speak TLS, as loading the root certificates takes a while.
    clients: Mutex<HashMap<(Route, bool), Client>>,
    /// Search services that have asked for a pause, and when each ends.
    pauses: Mutex<HashMap<&'static str, Instant>>,
}

impl Fetcher {
    /// Contacts nothing until it is used.
    pub fn new(egress: Egress) -> Self {
        Self::on(Arc::new(SystemNetwork), egress)
    }

    pub(crate) fn on(network: Arc<dyn Network>, egress: Egress) -> Self {
        Self { egress, network, clients: Mutex::default(), pauses: Mutex::default() }
    }

    /// The rules that make an address for [`Fetcher::fetch`].
    pub fn rules(&self) -> &AddressRules {
        &self.egress.rules
    }

    pub(crate) fn resolver(&self, reach: Reach) -> CheckedResolver {
        CheckedResolver { network: self.network.clone(), reach }
    }

    pub(crate) fn client(&self, route: Route, url: &Url) -> Result<Client, FetchError> {
        let proxy_scheme = self.egress.proxy.as_ref().map(Url::scheme);
        let tls = url.scheme() == "https" || proxy_scheme == Some("https");
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.get(&(route, tls)) {
            return Ok(client.clone());
        }
        let client = self.build(route, tls).map_err(|_| FetchError::NoClient)?;
        Ok(clients.entry((route, tls)).or_insert(client).clone())
    }

    fn build(&self, route: Route, tls: bool) -> reqwest::Result<Client> {
        let contact = self.egress.contact.as_deref().unwrap_or("a self-hosted research assistant");
        #[expect(
            clippy::disallowed_methods,
            reason = "`in_time` puts one deadline on all of a fetch"
        )]
        let builder = Client::builder()
            .user_agent(format!("Lazaret/{} ({contact})", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy();
        let builder = match (route, &self.egress.proxy) {
            (Route::Checked(reach), _) => builder.dns_resolver(self.resolver(reach)),
            (Route::Proxy, Some(proxy)) => builder.proxy(reqwest::Proxy::all(proxy.clone())?),
            (Route::Proxy, None) | (Route::Service, _) => builder,
        };
        if tls { builder } else { builder.tls_certs_only([]) }.build()
    }

    pub(crate) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, FetchError>>,
    ) -> Result<T, FetchError> {
        let seconds = self.egress.limits.seconds;
        tokio::time::timeout(Duration::from_secs(seconds), work)
            .await
            .unwrap_or(Err(FetchError::Time(seconds)))
    }

    /// Sends a request to a search service, unless that has asked for a pause which is not over.
    pub(crate) async fn send_politely(
        &self,
        service: &'static str,
        request: RequestBuilder,
    ) -> Result<Response, FetchError> {
        let pauses = || self.pauses.lock().unwrap_or_else(PoisonError::into_inner);
        if pauses().get(service).is_some_and(|end| *end > Instant::now()) {
            return Err(FetchError::RateLimited);
        }
        let response = request.send().await?;
        if response.status() != StatusCode::TOO_MANY_REQUESTS {
            return Ok(response);
        }
        let asked =
            response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let seconds = asked.unwrap_or(USUAL_PAUSE_SECONDS).min(LONGEST_PAUSE_SECONDS);
        pauses().insert(service, Instant::now() + Duration::from_secs(seconds));
        Err(FetchError::RateLimited)
    }
}

/// Reads a body as it is decompressed, and stops as soon as it passes the limit.
pub(crate) async fn body_within(
    mut response: Response,
    mb: u64,
    setting: &'static str,
) -> Result<Vec<u8>, FetchError> {
    // The header is gone once the client has undone an encoding that it offered.
    if response.headers().get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(FetchError::Broken);
    }
    let check = |bytes: u64| {
        if bytes > mb.saturating_mul(MB) {
            Err(FetchError::TooLarge { mb, setting })
        } else {
            Ok(())
        }
    };
    check(response.content_length().unwrap_or(0))?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        check((body.len() + chunk.len()) as u64)?;
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
