use std::io::Write;
use std::path::PathBuf;

use lazaret_engine::{Engine, Settings, counted};
use serde_json::json;

use super::inputs::Inputs;
use crate::failure::Failure;
use crate::{progress, terminal};

/// Index files by meaning now, so that no question has to wait for it
#[derive(clap::Args)]
pub struct Index {
    /// Files and folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Index {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let scope = self.inputs.scope(&engine, &self.paths).await?;
        let notices = scope.notices();
        terminal::notices(&notices);
        let indexed = engine.index(&scope, &progress::bar()).await?;
        let (sources, passages, vectors) =
            (scope.sources().len(), indexed.passages, indexed.vectors);
        if self.json {
            return terminal::json(&json!({
                "sources": sources, "passages": passages, "vectors": vectors, "notices": notices
            }));
        }
        let (sources, passages) = (counted(sources, "source"), counted(passages, "passage"));
        writeln!(terminal::out(), "{sources}: {passages} indexed by words, {vectors} by meaning.")?;
        Ok(())
    }
}
