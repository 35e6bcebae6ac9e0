//! Starts the server, and stops it cleanly.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;
use lazaret_engine::Engine;
use lazaret_engine::store::{Operator, StoreError, TenantId};
use secrecy::ExposeSecret;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::app::{App, Shared};
use crate::limits::Limits;
use crate::mcp::{RootError, Roots};
use crate::settings::items;
use crate::telemetry::Metrics;
use crate::{ServerSettings, api};

/// How long running requests get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);
const TIDYING_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("to listen on {0}, set server.public_url to the address that users will open")]
    NoPublicUrl(SocketAddr),
    #[error("the setting {0} is not valid; docs/settings.md says what it takes")]
    Setting(&'static str),
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::ErrorKind),
    #[error(transparent)]
    Root(#[from] RootError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A server that is listening, and does not answer yet.
pub struct Server {
    app: App,
    listener: TcpListener,
}

impl Server {
    pub async fn bind(engine: Engine, settings: ServerSettings) -> Result<Self, StartError> {
        let wanted = settings.listen;
        if !wanted.ip().is_loopback() && settings.public_url.is_none() {
            return Err(StartError::NoPublicUrl(wanted));
        }
        if settings.oidc.values().any(|provider| items(&provider.domains).next().is_none()) {
            return Err(StartError::Setting("server.oidc.NAME.domains"));
        }
        let trusted_proxies =
            items(&settings.trusted_proxies).map(network).collect::<Result<_, _>>()?;
        let mcp_roots = Roots::new(items(&settings.mcp_roots), &engine.settings().home)?;
        let cannot_listen = |error: io::Error| StartError::Listen(wanted, error.kind());
        let listener = TcpListener::bind(wanted).await.map_err(cannot_listen)?;
        let own_url = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
        let url = site_url(settings.public_url.as_ref().unwrap_or(&own_url))?;
        let (limits, metrics) = (Limits::new(&settings), Metrics::new());
        let app = Arc::new(Shared {
            base: engine,
            settings,
            url,
            trusted_proxies,
            mcp_roots,
            limits,
            metrics,
        });
        Ok(Self { app, listener })
    }

    pub fn url(&self) -> &Url {
        &self.app.url
    }

    /// A one-time link that makes the first operator, while there is none.
    pub async fn setup_link(&self) -> Result<Option<String>, StartError> {
        let store = self.app.store();
        if store.has_operator().await? {
            return Ok(None);
        }
        let (_, secret) = store.invite(Operator::LOCAL, TenantId::DEFAULT, None, true).await?;
        Ok(Some(self.app.invitation_link(secret.expose_secret())))
    }

    /// Serves until `stop` ends, and then lets running requests finish.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self { app, listener } = self;
        let stopping = CancellationToken::new();
        let service = api::router(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
        // Without this, each event of a streamed answer waits for the one before to be acknowledged.
        let listener =
            axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, service)
            .with_graceful_shutdown(stopping.clone().cancelled_owned());
        let deadline = async {
            stop.await;
            tracing::info!("stopping");
            stopping.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            _ = serving.into_future() => {}
            () = deadline => {}
            () = app.base.work_on_uploads() => {}
            () = keep_tidy(&app) => {}
            () = follow_controls(&app) => {}
        }
    }
}

async fn keep_tidy(app: &App) {
    loop {
        tokio::time::sleep(TIDYING_INTERVAL).await;
        app.limits.tidy();
        let audit_age = Duration::from_hours(u64::from(app.settings.audit_days) * 24);
        let removed = app.store().remove_audit_events_older_than(audit_age).await;
        if let Err(error) = removed.and(app.store().remove_expired().await) {
            tracing::warn!(cause = %error, "expired rows were not removed");
        }
    }
}

/// So that a tool which another process switches off stops in the answers that run here.
async fn follow_controls(app: &App) {
    loop {
        // A store that fails here fails the next request too, which reports it.
        drop(app.base.under_controls().await);
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

fn network(text: &str) -> Result<IpNet, StartError> {
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| StartError::Setting("server.trusted_proxies"))
}

/// The server takes a whole origin: cookies and the same-origin rule do not stop at a path.
fn site_url(text: &str) -> Result<Url, StartError> {
    let is_origin = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.as_str() == format!("{}/", url.origin().ascii_serialization())
    };
    Url::parse(text).ok().filter(is_origin).ok_or(StartError::Setting("server.public_url"))
}
