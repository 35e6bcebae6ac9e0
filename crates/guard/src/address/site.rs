//! A host as an operator writes it in a list.

use std::str::FromStr;

use serde::Deserialize;
use url::Url;

/// A host name or IP address, perhaps with a port.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Site {
    host: String,
    port: Option<u16>,
}

/// An entry that names no host, or more than one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a host such as example.org, with no path")]
pub struct NotASite;

impl FromStr for Site {
    type Err = NotASite;

    /// Takes `example.org`, `*.example.org` and `https://example.org/` alike.
    fn from_str(entry: &str) -> Result<Self, NotASite> {
        let (scheme, rest) = entry.trim().split_once("://").unwrap_or(("http", entry.trim()));
        let url = format!("{scheme}://{}", rest.trim_start_matches(['*', '.']));
        let url = Url::parse(&url).map_err(|_| NotASite)?;
        let host = host_of(&url);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        if url.path() != "/"
            || url.query().is_some()
            || host.is_empty()
            || !host.chars().all(is_plain)
        {
            return Err(NotASite);
        }
        Ok(Self { host: host.into(), port: url.port() })
    }
}

impl TryFrom<String> for Site {
    type Error = NotASite;

    fn try_from(entry: String) -> Result<Self, NotASite> {
        entry.parse()
    }
}

impl Site {
    /// Whether `url` is on this host or a subdomain of it, at any port.
    pub(super) fn covers(&self, url: &Url) -> bool {
        host_of(url)
            .strip_suffix(&self.host)
            .is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
    }

    pub(super) fn is_exactly(&self, url: &Url) -> bool {
        host_of(url) == self.host
            && (url.port() == self.port || url.port_or_known_default() == self.port)
    }
}

/// `example.org.` is the same host as `example.org`.
fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}
