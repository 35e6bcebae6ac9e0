//! What an operator can set about the web. docs/web.md describes each.

use lazaret_fetch::{Egress, FetchLimits, Fetcher, Provider};
use lazaret_guard::address::{AddressRules, Chooser, Refused, Site};
use secrecy::SecretString;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::Settings;

const TAVILY: &str = "https://api.tavily.com";
const WIKIPEDIA: &str = "https://en.wikipedia.org";

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct WebSettings {
    /// Whether users may turn the web on.
    pub enabled: bool,
    /// By default, only when there is no other search service.
    pub wikipedia: Option<bool>,
    pub wikipedia_url: Option<ServiceUrl>,
    pub contact: Option<String>,
    #[serde(deserialize_with = "list")]
    pub allowed_domains: Vec<Site>,
    #[serde(deserialize_with = "list")]
    pub blocked_domains: Vec<Site>,
    #[serde(deserialize_with = "list")]
    pub intranet: Vec<Site>,
    #[serde(deserialize_with = "list")]
    pub private_names: Vec<String>,
    pub proxy: Option<ServiceUrl>,
    pub proxy_checks_addresses: bool,
    /// How many of a search's results are read.
    pub pages: usize,
    pub keep_days: u16,
    pub limits: FetchLimits,
}

impl Default for WebSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            wikipedia: None,
            wikipedia_url: None,
            contact: None,
            allowed_domains: Vec::new(),
            blocked_domains: Vec::new(),
            intranet: Vec::new(),
            private_names: Vec::new(),
            proxy: None,
            proxy_checks_addresses: false,
            pages: 4,
            keep_days: 30,
            limits: FetchLimits::default(),
        }
    }
}

/// An http or https URL. It may hold a password, so it is never printed.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct ServiceUrl(pub(crate) Url);

impl TryFrom<String> for ServiceUrl {
    type Error = Refused;

    fn try_from(text: String) -> Result<Self, Refused> {
        let url =
            Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or(Refused::Scheme)
    }
}

impl std::fmt::Debug for ServiceUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ServiceUrl")
    }
}

/// A search service's key.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct ServiceKey(pub(crate) SecretString);

impl From<String> for ServiceKey {
    fn from(key: String) -> Self {
        Self(key.trim().into())
    }
}

/// A variable or a flag gives a list as one string with commas.
fn list<'de, D: Deserializer<'de>, T: TryFrom<String>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Many(Vec<String>),
        One(String),
    }
    let entries = match Written::deserialize(deserializer)? {
        Written::Many(entries) => entries,
        Written::One(line) => line.split(',').map(|entry| entry.trim().into()).collect(),
    };
    let entry = |entry| T::try_from(entry).map_err(|_| serde::de::Error::custom("not a host"));
    entries.into_iter().filter(|entry| !entry.is_empty()).map(entry).collect()
}

impl WebSettings {
    fn rules(&self) -> AddressRules {
        AddressRules {
            allowed: self.allowed_domains.clone(),
            blocked: self.blocked_domains.clone(),
            intranet: self.intranet.clone(),
        }
    }

    pub(crate) fn fetcher(&self) -> Fetcher {
        Fetcher::new(Egress {
            rules: self.rules(),
            limits: self.limits,
            proxy: self.proxy.clone().map(|proxy| proxy.0),
            proxy_checks_addresses: self.proxy_checks_addresses,
            contact: self.contact.clone(),
        })
    }
}

/// The search services to ask.
pub(crate) fn providers(settings: &Settings) -> Vec<Provider> {
    let Settings { searxng_url, tavily_key, web, .. } = settings;
    let tavily = |key: &ServiceKey| Some(Provider::tavily(TAVILY.parse().ok()?, key.0.clone()));
    let mut providers = Vec::from_iter(searxng_url.clone().map(|url| Provider::searxng(url.0)));
    providers.extend(tavily_key.as_ref().and_then(tavily));
    if web.wikipedia.unwrap_or(providers.is_empty() || web.wikipedia_url.is_some()) {
        let url = web.wikipedia_url.as_ref().map_or(WIKIPEDIA, |url| url.0.as_str());
        // Its results are its own pages, so it is of no use where those may not be fetched.
        let allowed = web.rules().vet(url, Chooser::Stranger).ok();
        providers.extend(allowed.map(|address| Provider::wikipedia(address.url().clone())));
    }
    providers
}
