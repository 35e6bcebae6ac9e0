//! Tavily's search API.

use std::sync::Arc;

use reqwest::{Client, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use url::Url;

use super::{MOST_HITS, Provider, Service, at, joined};
use crate::FetchError;

struct Tavily {
    key: SecretString,
}

impl Provider {
    /// Tavily's API, and a key for it.
    pub fn tavily(base: Url, key: SecretString) -> Self {
        Self { base, service: Arc::new(Tavily { key }) }
    }
}

impl Service for Tavily {
    fn name(&self) -> &'static str {
        "Tavily"
    }

    fn request(&self, client: &Client, base: &Url, query: &str) -> RequestBuilder {
        let query = joined(query.split_whitespace(), 400);
        let body = json!({"query": query, "max_results": MOST_HITS, "search_depth": "basic"});
        client.post(at(base, ["search"])).bearer_auth(self.key.expose_secret()).json(&body)
    }

    fn refusal(&self, status: u16) -> FetchError {
        if status == 401 { FetchError::Key } else { FetchError::Status(status) }
    }
}
