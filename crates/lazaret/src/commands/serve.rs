use std::io::Write;
use std::net::SocketAddr;

use lazaret_engine::{Engine, Settings};
use lazaret_server::{Server, ServerSettings};

use crate::failure::Failure;
use crate::terminal::{self, ACCENT};

/// Serve the web app and the API
#[derive(clap::Args)]
pub struct Serve {
    /// The address and port to listen on [default: 127.0.0.1:8470]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Where users reach the server, such as https://lazaret.example.org
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Leave reading and embedding uploads to `lazaret worker`
    #[arg(long)]
    no_jobs: bool,
}

impl Serve {
    pub async fn run(self, settings: Settings, mut server: ServerSettings) -> Result<(), Failure> {
        server.listen = self.listen.unwrap_or(server.listen);
        server.public_url = self.public_url.or(server.public_url);
        server.jobs &= !self.no_jobs;
        lazaret_server::start_logging(&server)?;
        let stop = told_to_stop()?;
        let engine = Engine::open(settings).await?;
        engine.join_installation().await?;
        let server = Server::bind(engine, server).await?;
        let setup_link = server.setup_link().await?;
        let mut out = terminal::out();
        writeln!(out, "Lazaret is at {ACCENT}{}{ACCENT:#}", server.url())?;
        if let Some(link) = setup_link {
            writeln!(
                out,
                "Open this link to make the first account. It works once:\n{ACCENT}{link}{ACCENT:#}"
            )?;
        }
        server.run(stop).await;
        Ok(())
    }
}

/// Ends at Ctrl-C, or when a service manager says so.
pub(super) fn told_to_stop() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
