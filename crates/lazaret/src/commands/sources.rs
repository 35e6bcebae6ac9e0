use std::io::Write;
use std::path::PathBuf;

use indicatif::DecimalBytes;
use lazaret_engine::store::{CollectionId, Principal, Standing};
use lazaret_engine::{Engine, Settings, SourceSummary};

use crate::failure::Failure;
use crate::terminal;

/// List what is kept in the data folder
#[derive(clap::Args)]
pub struct Sources {
    /// Only what is at or under these
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a line of JSON for each source
    #[arg(long)]
    json: bool,
}

impl Sources {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let mut rows = Vec::new();
        for source in
            engine.sources_under(Principal::LOCAL, CollectionId::LOCAL, &self.paths).await?
        {
            let summary = engine.summarise(Principal::LOCAL, &source).await?;
            if self.json {
                terminal::json(&summary)?;
            } else {
                rows.push([
                    terminal::line(&summary.source),
                    summary.revision.to_string(),
                    if source.member.is_empty() {
                        DecimalBytes(summary.bytes).to_string()
                    } else {
                        String::new()
                    },
                    summary.added_at.strftime("%F %R").to_string(),
                    standing(&summary),
                ]);
            }
        }
        match (self.json, rows.is_empty()) {
            (true, _) => {}
            (false, true) => terminal::aside("Nothing is kept."),
            (false, false) => {
                let headings = ["Source", "Revision", "Size", "Added (UTC)", "Standing"];
                writeln!(terminal::out(), "{}", terminal::listing(headings, rows))?;
            }
        }
        Ok(())
    }
}

fn standing(summary: &SourceSummary) -> String {
    match (summary.standing, &summary.released_by, summary.released_at) {
        (Standing::Clean, ..) => "clean".into(),
        (Standing::Quarantined, ..) => "quarantined".into(),
        (Standing::Unchecked, ..) => "unchecked scan".into(),
        (Standing::Released, Some(by), Some(at)) => {
            format!("released by {} on {}", terminal::line(by), at.strftime("%F"))
        }
        (Standing::Released, ..) => "released".into(),
    }
}
