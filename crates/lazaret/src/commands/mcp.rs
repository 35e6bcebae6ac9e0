use std::path::PathBuf;

use lazaret_engine::{Engine, Settings};
use lazaret_server::mcp::{Roots, serve_stdio};

use crate::failure::Failure;

/// Serve folders to an MCP host, on standard input and output
#[derive(clap::Args)]
pub struct Mcp {
    /// The folders that the host may read. Nothing outside them can be named
    #[arg(required = true, value_name = "ROOT")]
    roots: Vec<PathBuf>,
}

impl Mcp {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let roots = Roots::new(&self.roots, &engine.settings().private_folders());
        let roots = roots.map_err(|error| Failure::Usage(error.to_string()))?;
        serve_stdio(engine, roots).await.map_err(|error| Failure::Usage(error.to_string()))
    }
}
