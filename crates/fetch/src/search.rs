//! Asks a search service, and vets what it returns.

use lazaret_guard::Untrusted;
use lazaret_guard::address::{Address, AddressRules, Chooser};
use lazaret_guard::outbound::is_stop_word;
use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use url::Url;

use crate::client::{Route, body_within};
use crate::{FetchError, Fetcher};

const MOST_HITS: usize = 8;

/// A search service, at the base URL that the operator gave. It may be local.
#[derive(Clone)]
pub enum Provider {
    /// A SearXNG instance.
    Searxng(Url),
    /// Tavily's API, and a key for it.
    Tavily(Url, SecretString),
    /// A Wikipedia, such as `https://en.wikipedia.org`.
    Wikipedia(Url),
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
        let base = provider.base();
        let is_public = AddressRules::default().vet(base.as_str(), Chooser::Stranger).is_ok();
        let route =
            if is_public && self.egress.proxy.is_some() { Route::Proxy } else { Route::Service };
        let request = provider.request(&self.client(route, base)?, query);
        let reply = self.in_time(async {
            let response = self.send_politely(provider.name(), request).await?;
            match (provider, response.status().as_u16()) {
                (_, 200) => body_within(response, self.egress.limits.page_mb, "page_mb").await,
                (Provider::Searxng(_), 403) => Err(FetchError::JsonOff),
                (Provider::Tavily(..), 401) => Err(FetchError::Key),
                (_, status) => Err(FetchError::Status(status)),
            }
        });
        let Listing { results, unresponsive_engines } = provider.listing(&reply.await?)?;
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
        match self {
            Self::Searxng(_) => "SearXNG",
            Self::Tavily(..) => "Tavily",
            Self::Wikipedia(_) => "Wikipedia",
        }
    }

    fn base(&self) -> &Url {
        let (Self::Searxng(base) | Self::Tavily(base, _) | Self::Wikipedia(base)) = self;
        base
    }

    fn at<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base().clone();
        // People paste the address of the search page as often as that of the site.
        let root = url.path().trim_end_matches('/').trim_end_matches("/search").to_owned();
        url.set_path(&root);
        url.set_query(None);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }

    fn request(&self, client: &Client, query: &str) -> RequestBuilder {
        match self {
            Self::Searxng(_) => {
                // At the start of a word these pick engines, a language or a time limit.
                let words =
                    query.split_whitespace().map(|word| word.trim_start_matches(['!', ':', '<']));
                client
                    .get(self.at(["search"]))
                    .query(&[("q", joined(words, 400).as_str()), ("format", "json")])
            }
            Self::Tavily(_, key) => {
                let query = joined(query.split_whitespace(), 400);
                let body = serde_json::json!({"query": query, "max_results": MOST_HITS, "search_depth": "basic"});
                client.post(self.at(["search"])).bearer_auth(key.expose_secret()).json(&body)
            }
            Self::Wikipedia(base) => {
                // It finds only pages with every word, and reads punctuation as operators.
                let language =
                    base.domain().and_then(|name| name.split('.').next()).unwrap_or_default();
                let words = query.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
                let words =
                    words.filter(|word| !is_stop_word(word, "en") && !is_stop_word(word, language));
                client
                    .get(self.at(["w", "api.php"]))
                    .query(&[
                        ("action", "query"),
                        ("list", "search"),
                        ("format", "json"),
                        ("srprop", "snippet"),
                    ])
                    .query(&[("srlimit", MOST_HITS.to_string()), ("srsearch", joined(words, 300))])
            }
        }
    }

    fn listing(&self, reply: &[u8]) -> Result<Listing, FetchError> {
        let Self::Wikipedia(_) = self else { return parse(reply) };
        let entry = |article: Article| Entry {
            url: Some(
                self.at(["wiki"].into_iter().chain(article.title.replace(' ', "_").split('/')))
                    .into(),
            ),
            content: Some(plain_snippet(&article.snippet)),
            title: Some(article.title),
        };
        let results = parse::<WikipediaReply>(reply)?.query.search.into_iter().map(entry).collect();
        Ok(Listing { results, unresponsive_engines: Vec::new() })
    }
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

/// MediaWiki escapes a snippet and wraps each match in one tag.
fn plain_snippet(html: &str) -> String {
    let markup = [
        (r#"<span class="searchmatch">"#, ""),
        ("</span>", ""),
        ("&quot;", "\""),
        ("&#039;", "'"),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
    ];
    markup.iter().fold(html.into(), |text: String, (from, to)| text.replace(from, to))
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

#[derive(Deserialize)]
struct WikipediaReply {
    query: WikipediaQuery,
}

#[derive(Deserialize)]
struct WikipediaQuery {
    search: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    title: String,
    #[serde(default)]
    snippet: String,
}
