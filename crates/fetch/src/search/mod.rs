//! Asks a search service, and vets what it returns. A new service is a file with a [`Service`].

mod searxng;
mod tavily;
mod wikipedia;

use std::sync::Arc;

use lazaret_guard::Untrusted;
use lazaret_guard::address::{Address, AddressRules, Chooser};
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use url::Url;

use crate::client::{Route, body_within};
use crate::{FetchError, Fetcher};

const MOST_HITS: usize = 8;

/// A search service, at the base URL that the operator gave. It may be local.
#[derive(Clone)]
pub struct Provider {
    base: Url,
    service: Arc<dyn Service>,
}

/// One service's format.
trait Service: Send + Sync {
    /// What people call it.
    fn name(&self) -> &'static str;

    fn request(&self, client: &Client, base: &Url, query: &str) -> RequestBuilder;

    fn listing(&self, _base: &Url, reply: &[u8]) -> Result<Listing, FetchError> {
        parse(reply)
    }

    /// What a status other than 200 means.
    fn refusal(&self, status: u16) -> FetchError {
        FetchError::Status(status)
    }
}

/// What a search found.
pub struct Results {
    /// Those that may be fetched, best first.
    pub hits: Vec<Hit>,
    /// How many of the service's own engines gave no answer.
    pub silent_engines: usize,
}

/// One result.
#[derive(Clone, Debug)]
pub struct Hit {
    /// The page.
    pub address: Address,
    /// What the service calls it.
    pub title: Untrusted,
    /// What the service quotes from it.
    pub snippet: Untrusted,
}

impl Fetcher {
    /// Sends `query`, as plain words.
    pub async fn search(&self, provider: &Provider, query: &str) -> Result<Results, FetchError> {
        let Provider { base, service } = provider;
        let is_public = AddressRules::default().vet(base.as_str(), Chooser::Stranger).is_ok();
        let route =
            if is_public && self.egress.proxy.is_some() { Route::Proxy } else { Route::Service };
        let request = service.request(&self.client(route, base)?, base, query);
        let reply = self.in_time(async {
            let response = self.send_politely(provider.name(), request).await?;
            match response.status().as_u16() {
                200 => body_within(response, self.egress.limits.page_mb, "page_mb").await,
                status => Err(service.refusal(status)),
            }
        });
        let Listing { results, unresponsive_engines } = service.listing(base, &reply.await?)?;
        let hit = |entry: Entry| {
            let address = self.rules().vet(&entry.url?, Chooser::Stranger).ok()?;
            let [title, snippet] = [entry.title, entry.content]
                .map(|text| Untrusted::new(text.unwrap_or_default(), []));
            Some(Hit { address, title, snippet })
        };
        let hits = results.into_iter().filter_map(hit).take(MOST_HITS).collect();
        Ok(Results { hits, silent_engines: unresponsive_engines.len() })
    }
}

impl Provider {
    /// What people call it.
    pub fn name(&self) -> &'static str {
        self.service.name()
    }
}

fn at<'a>(base: &Url, path: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    // People paste the address of the search page as often as that of the site.
    url.set_path(base.path().trim_end_matches('/').trim_end_matches("/search"));
    url.set_query(None);
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

/// As many whole words as a service takes.
fn joined<'a>(words: impl Iterator<Item = &'a str>, most_characters: usize) -> String {
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.chars().count() + 1;
        length <= most_characters
    };
    words.filter(|word| !word.is_empty()).take_while(fits).collect::<Vec<_>>().join(" ")
}

fn parse<T: DeserializeOwned>(reply: &[u8]) -> Result<T, FetchError> {
    serde_json::from_slice(reply).map_err(|_| FetchError::NotResults)
}

/// SearXNG and Tavily answer in the same shape.
#[derive(Deserialize)]
struct Listing {
    results: Vec<Entry>,
    #[serde(default)]
    unresponsive_engines: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Entry {
    url: Option<String>,
    title: Option<String>,
    content: Option<String>,
}
