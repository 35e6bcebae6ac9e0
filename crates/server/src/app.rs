//! What every handler can reach.

use std::sync::Arc;

use ipnet::IpNet;
use lazaret_engine::Engine;
use lazaret_engine::store::Store;
use url::Url;

use crate::limits::Limits;
use crate::telemetry::Metrics;
use crate::{ApiError, ServerSettings};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    /// Without the operator's controls. Handlers that read or answer use [`Shared::engine`].
    pub base: Engine,
    pub settings: ServerSettings,
    /// Where users reach this server.
    pub url: Url,
    pub trusted_proxies: Vec<IpNet>,
    pub mcp_roots: crate::mcp::Roots,
    pub limits: Limits,
    pub metrics: Metrics,
}

impl Shared {
    pub fn store(&self) -> &Store {
        self.base.store()
    }

    /// The engine under the latest controls.
    pub async fn engine(&self) -> Result<Engine, ApiError> {
        Ok(self.base.under_controls().await?)
    }

    /// The page that takes an invitation. Its secret is in the fragment, which no proxy logs.
    pub fn invitation_link(&self, secret: &str) -> String {
        format!("{}#/join/{secret}", self.url)
    }
}
