//! Starts the server, and stops it cleanly.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;
use lazaret_engine::Engine;
use lazaret_engine::store::{Operator, StoreError, TenantId};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use secrecy::ExposeSecret;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::app::{App, Shared};
use crate::limits::Limits;
use crate::mcp::{RootError, Roots};
use crate::settings::items;
use crate::telemetry::Metrics;
use crate::{ServerSettings, api, do_jobs};

/// How long running requests get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);
const TIDYING_INTERVAL: Duration = Duration::from_secs(60);
/// How long a change on another replica takes to reach the requests that are running here.
const KEEPING_UP_INTERVAL: Duration = Duration::from_secs(1);
/// Past this many connections that wait to be accepted, a caller gets no reply at all.
const BACKLOG: u32 = 4096;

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
        let mcp_roots =
            Roots::new(items(&settings.mcp_roots), &engine.settings().private_folders())?;
        let cannot_listen = |error: io::Error| StartError::Listen(wanted, error.kind());
        let listener = listen(wanted).map_err(cannot_listen)?;
        let own_url = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
        let url = site_url(settings.public_url.as_ref().unwrap_or(&own_url))?;
        let (limits, metrics) = (Limits::new(&settings), Metrics::new());
        let app = Arc::new(Shared {
            base: engine.taking_turns(),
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
        let jobs = async {
            if app.settings.jobs {
                do_jobs(&app.base, &app.settings, stopping.clone().cancelled_owned()).await;
            }
        };
        tokio::select! {
            _ = async { tokio::join!(serving.into_future(), jobs) } => {}
            () = deadline => {}
            () = keep_tidy(&app) => {}
            () = keep_up(&app) => {}
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    // An answer holds two connections, and most systems start a program with room for 1,024 files.
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).is_err() {
        tracing::debug!(open_files = current, "the limit on open files was not raised");
    }
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn keep_tidy(app: &App) {
    loop {
        tokio::time::sleep(TIDYING_INTERVAL).await;
        app.limits.tidy();
    }
}

/// So that a tool which another process switches off stops in the answers that run here, and so
/// that the replicas count requests together.
async fn keep_up(app: &App) {
    loop {
        // A store that fails here fails the next request too, which reports it.
        drop(tokio::join!(app.base.under_controls(), app.limits.report(app.store())));
        tokio::time::sleep(KEEPING_UP_INTERVAL).await;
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
