//! SearXNG's JSON API.

use std::sync::Arc;

use reqwest::{Client, RequestBuilder};
use url::Url;

use super::{Provider, Service, at, joined};
use crate::FetchError;

struct Searxng;

impl Provider {
    /// A SearXNG instance.
    pub fn searxng(base: Url) -> Self {
        Self { base, service: Arc::new(Searxng) }
    }
}

impl Service for Searxng {
    fn name(&self) -> &'static str {
        "SearXNG"
    }

    fn request(&self, client: &Client, base: &Url, query: &str) -> RequestBuilder {
        // At the start of a word these pick engines, a language or a time limit.
        let words = query.split_whitespace().map(|word| word.trim_start_matches(['!', ':', '<']));
        client
            .get(at(base, ["search"]))
            .query(&[("q", joined(words, 400).as_str()), ("format", "json")])
    }

    fn refusal(&self, status: u16) -> FetchError {
        if status == 403 { FetchError::JsonOff } else { FetchError::Status(status) }
    }
}
