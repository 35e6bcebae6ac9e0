//! The `server` table of the settings. docs/settings.md describes each.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::time::Duration;

use lazaret_engine::store::Lifetimes;
use secrecy::SecretString;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct ServerSettings {
    pub listen: SocketAddr,
    /// Where users reach the server. It is needed to listen anywhere but on loopback.
    pub public_url: Option<String>,
    /// Whether anyone may make an account, with no invitation.
    pub open_signup: bool,
    /// Addresses and networks, with commas between, whose `X-Forwarded-For` is believed.
    pub trusted_proxies: String,
    /// Folders, with commas between, that every account of the first tenant may read at `/mcp`.
    pub mcp_roots: String,
    pub access_token_seconds: u32,
    pub refresh_token_seconds: u32,
    pub requests_a_minute: NonZeroU32,
    pub sign_ins_a_minute: u32,
    pub answers_at_once: usize,
    pub answers_at_once_for_a_user: usize,
    /// Whether this replica reads and embeds uploads, as a worker does.
    pub jobs: bool,
    pub audit_days: u16,
    /// `error`, `warn`, `info`, `debug` or `trace`.
    pub log: String,
    pub oidc: BTreeMap<String, OidcSettings>,
}

/// An OpenID Connect provider.
#[derive(Clone, Debug, Deserialize)]
pub struct OidcSettings {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    /// The e-mail domains that may sign in, with commas between.
    pub domains: String,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8470).into(),
            public_url: None,
            open_signup: false,
            trusted_proxies: String::new(),
            mcp_roots: String::new(),
            access_token_seconds: 60 * 60,
            refresh_token_seconds: 24 * 60 * 60,
            requests_a_minute: NonZeroU32::MIN.saturating_add(5999),
            sign_ins_a_minute: 30,
            answers_at_once: 1024,
            answers_at_once_for_a_user: 64,
            jobs: true,
            audit_days: 90,
            log: "info".into(),
            oidc: BTreeMap::new(),
        }
    }
}

impl ServerSettings {
    pub(crate) fn lifetimes(&self) -> Lifetimes {
        Lifetimes {
            access: Duration::from_secs(self.access_token_seconds.into()),
            refresh: Duration::from_secs(self.refresh_token_seconds.into()),
        }
    }
}

/// The items of a setting that lists them with commas between.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}
