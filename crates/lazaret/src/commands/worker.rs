use std::io::Write;

use lazaret_engine::{Engine, Settings};
use lazaret_server::ServerSettings;

use super::serve::told_to_stop;
use crate::failure::Failure;
use crate::terminal;

/// Read and embed the files that are uploaded to a server
#[derive(clap::Args)]
pub struct Worker {}

impl Worker {
    pub async fn run(self, settings: Settings, server: ServerSettings) -> Result<(), Failure> {
        lazaret_server::start_logging(&server)?;
        let stop = told_to_stop()?;
        let engine = Engine::open(settings).await?;
        engine.join_installation().await?;
        writeln!(terminal::out(), "Lazaret is waiting for uploads")?;
        lazaret_server::do_jobs(&engine, &server, stop).await;
        Ok(())
    }
}
