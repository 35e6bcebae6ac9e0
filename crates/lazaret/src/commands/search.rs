use std::io::Write;

use lazaret_engine::find::{Found, Patience};
use lazaret_engine::inspect::Location;
use lazaret_engine::{Engine, Notice, Scope, Settings, Shown};
use serde::Serialize;

use super::inputs::Inputs;
use crate::batch::{Asked, Questions, QuestionsAndPaths, Reply};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::{self, ACCENT};

/// List the passages that best match a query
#[derive(clap::Args)]
#[command(override_usage = "lazaret search [OPTIONS] QUERY PATH...\n       \
                            lazaret search [OPTIONS] --batch FILE PATH...")]
pub struct Search {
    #[command(flatten)]
    arguments: QuestionsAndPaths,
    /// How many passages
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    top: u16,
    /// Don't wait for files to be indexed by meaning
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Serialize)]
struct Results {
    hits: Vec<Hit>,
    notices: Vec<Notice>,
}

#[derive(Serialize)]
struct Hit {
    source: Shown,
    #[serde(flatten)]
    at: Location,
    text: Shown,
}

impl Search {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let (questions, paths) = self.arguments.split()?;
        let engine = Engine::open(settings).await?;
        let scope = self.inputs.scope(&engine, &paths).await?;
        let patience = if self.quick { Patience::Quick } else { Patience::Wait };
        let progress = progress::bar();
        let search = async |query: String| {
            let found = engine.find(&scope, &query, self.top.into(), patience, &progress).await;
            found.map(|found| Results::new(&scope, found))
        };
        match questions {
            Questions::One(query) => {
                let results = search(query).await?;
                if self.json {
                    terminal::json(&results)?
                } else {
                    results.print()?
                }
                terminal::notices(&results.notices);
            }
            Questions::Batch(batch) => {
                terminal::notices(&scope.notices());
                for Asked { id, question } in batch {
                    terminal::json(&Reply { id, result: search(question).await? })?;
                }
            }
        }
        Ok(())
    }
}

impl Results {
    fn new(scope: &Scope, found: Found) -> Self {
        let hits = found.hits.into_iter().filter_map(|hit| {
            Some(Hit {
                source: (&scope.source(hit.passage.revision)?.label).into(),
                at: (&hit.passage.sentences.first()?.place).into(),
                text: hit.passage.text.into(),
            })
        });
        Self { hits: hits.collect(), notices: [scope.notices(), found.notices].concat() }
    }

    fn print(&self) -> Result<(), Failure> {
        let mut out = terminal::out();
        if self.hits.is_empty() {
            writeln!(out, "Nothing matches.")?;
        }
        for hit in &self.hits {
            writeln!(out, "{ACCENT}{}{ACCENT:#}", terminal::place_in(&hit.source, &hit.at))?;
            writeln!(out, "{}\n", terminal::wrapped(&terminal::text(&hit.text), "  ", "  "))?;
        }
        Ok(())
    }
}
