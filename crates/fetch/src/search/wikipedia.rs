//! MediaWiki's search API.

use std::sync::Arc;

use lazaret_guard::outbound::is_stop_word;
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use url::Url;

use super::{Entry, Listing, MOST_HITS, Provider, Service, at, joined, parse};
use crate::FetchError;

struct Wikipedia;

impl Provider {
    /// A Wikipedia, such as `https://en.wikipedia.org`.
    pub fn wikipedia(base: Url) -> Self {
        Self { base, service: Arc::new(Wikipedia) }
    }

    /// It has a tool and a switch of its own.
    pub fn is_wikipedia(&self) -> bool {
        self.name() == Wikipedia.name()
    }
}

impl Service for Wikipedia {
    fn name(&self) -> &'static str {
        "Wikipedia"
    }

    fn request(&self, client: &Client, base: &Url, query: &str) -> RequestBuilder {
        // It finds only pages with every word, and reads punctuation as operators.
        let language = base.domain().and_then(|name| name.split('.').next()).unwrap_or_default();
        let words = query.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
        let words = words.filter(|word| !is_stop_word(word, "en") && !is_stop_word(word, language));
        client
            .get(at(base, ["w", "api.php"]))
            .query(&[
                ("action", "query"),
                ("list", "search"),
                ("format", "json"),
                ("srprop", "snippet"),
            ])
            .query(&[("srlimit", MOST_HITS.to_string()), ("srsearch", joined(words, 300))])
    }

    fn listing(&self, base: &Url, reply: &[u8]) -> Result<Listing, FetchError> {
        let entry = |Article { title, snippet }| {
            let page = at(base, ["wiki"].into_iter().chain(title.replace(' ', "_").split('/')));
            Entry {
                url: Some(page.into()),
                content: Some(plain_snippet(&snippet)),
                title: Some(title),
            }
        };
        let results = parse::<WikipediaReply>(reply)?.query.search.into_iter().map(entry).collect();
        Ok(Listing { results, unresponsive_engines: Vec::new() })
    }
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
