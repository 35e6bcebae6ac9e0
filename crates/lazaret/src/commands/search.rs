use std::io::Write;

use lazaret_engine::find::{Explanation, Found, Patience, Signals};
use lazaret_engine::inspect::Location;
use lazaret_engine::{Engine, Notice, Scope, Settings, Shown};
use serde::Serialize;

use super::inputs::Inputs;
use crate::batch::{Questions, QuestionsAndPaths, reply_to_each};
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
    /// Add to the JSON what the sentences to quote are chosen by
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Serialize)]
struct Results {
    hits: Vec<Hit>,
    notices: Vec<Notice>,
    #[serde(flatten)]
    explained: Option<Explained>,
}

#[derive(Serialize)]
struct Explained {
    cover: Signals,
    sentences: Vec<Contender>,
}

#[derive(Serialize)]
struct Contender {
    text: Shown,
    signals: Signals,
}

#[derive(Serialize)]
struct Hit {
    source: Shown,
    #[serde(flatten)]
    at: Location,
    text: Shown,
    heading: Option<Shown>,
    /// For rows of a table, its header.
    header: Option<Shown>,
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
            found.map(|found| Results::new(&scope, found, self.explain))
        };
        match questions {
            Questions::One(query) => {
                let results = search(query).await?;
                if self.json || self.explain {
                    terminal::json(&results)?
                } else {
                    results.print()?
                }
                terminal::notices(&results.notices);
            }
            Questions::Batch(batch) => {
                terminal::notices(&scope.notices());
                reply_to_each(batch, search).await?;
            }
        }
        Ok(())
    }
}

impl Results {
    fn new(scope: &Scope, found: Found, explain: bool) -> Self {
        let if_any = |text| Some(Shown(text)).filter(|text| !text.0.is_empty());
        let hits = found.hits.into_iter().filter_map(|hit| {
            Some(Hit {
                source: (&scope.source(hit.passage.revision)?.label).into(),
                at: (&hit.passage.sentences.first()?.place).into(),
                text: hit.passage.text.into(),
                heading: if_any(hit.passage.heading),
                header: if_any(hit.passage.header),
            })
        });
        let Explanation { cover, sentences } = found.explanation;
        let sentences = sentences
            .into_iter()
            .map(|(quote, signals)| Contender { text: quote.text.into(), signals });
        Self {
            hits: hits.collect(),
            notices: [scope.notices(), found.notices].concat(),
            explained: explain.then(|| Explained { cover, sentences: sentences.collect() }),
        }
    }

    fn print(&self) -> Result<(), Failure> {
        let mut out = terminal::out();
        if self.hits.is_empty() {
            writeln!(out, "Nothing matches.")?;
        }
        for hit in &self.hits {
            writeln!(out, "{ACCENT}{}{ACCENT:#}", terminal::place_in(&hit.source, &hit.at))?;
            let text = terminal::text(&hit.text);
            let header = hit.header.as_ref().map(terminal::text);
            let header = header.filter(|header| !text.starts_with(&**header));
            for part in header.iter().chain([&text]) {
                writeln!(out, "{}", terminal::wrapped(&part.replace('\t', " | "), "  ", "  "))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
