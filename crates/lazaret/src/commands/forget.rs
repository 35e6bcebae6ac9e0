use std::path::PathBuf;

use lazaret_engine::store::{CollectionId, Principal};
use lazaret_engine::{Engine, Settings, counted};

use crate::failure::Failure;
use crate::terminal;

/// Erase what is kept of files. The files themselves are not touched
#[derive(clap::Args)]
pub struct Forget {
    /// Files and folders, whether or not they still exist
    #[arg(value_name = "PATH", required_unless_present = "all")]
    paths: Vec<PathBuf>,
    /// Erase everything that was taken in from the command line
    #[arg(long, conflicts_with = "paths")]
    all: bool,
    /// Print how many sources were erased, as JSON
    #[arg(long)]
    json: bool,
}

impl Forget {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let mut sources = Vec::new();
        for collection in [CollectionId::LOCAL, CollectionId::web_pages_of(Principal::LOCAL)] {
            sources.extend(engine.sources_under(Principal::LOCAL, collection, &self.paths).await?);
        }
        if sources.is_empty() && !self.all {
            return Err(Failure::Usage(
                "nothing is kept of that; `lazaret sources` lists what is".into(),
            ));
        }
        let ids: Vec<_> = sources.iter().map(|source| source.id).collect();
        engine.forget(Principal::LOCAL, &ids).await?;
        engine.store().remove_orphans().await?;
        if self.json {
            return terminal::json(&serde_json::json!({ "forgotten": ids.len() }));
        }
        terminal::aside(format_args!("Erased {}.", counted(ids.len(), "source")));
        Ok(())
    }
}
