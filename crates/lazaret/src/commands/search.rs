use std::io::Write;

use lazaret_engine::find::{Explanation, Found, Patience, SearchResults, Signals};
use lazaret_engine::{Engine, Scope, Settings, Shown};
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
    #[serde(flatten)]
    found: SearchResults,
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

impl Search {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let (questions, paths) = self.arguments.split()?;
        let engine = Engine::open(settings).await?;
        let scope = self.inputs.scope(&engine, &paths).await?;
        let patience = Patience::unless_quick(self.quick);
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
                terminal::notices(&results.found.notices);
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
    fn new(scope: &Scope, mut found: Found, explain: bool) -> Self {
        let Explanation { cover, sentences, .. } = std::mem::take(&mut found.explanation);
        let sentences = sentences
            .into_iter()
            .map(|(quote, signals)| Contender { text: quote.text.into(), signals });
        Self {
            found: SearchResults::new(scope, found),
            explained: explain.then(|| Explained { cover, sentences: sentences.collect() }),
        }
    }

    fn print(&self) -> Result<(), Failure> {
        let mut out = terminal::out();
        if self.found.hits.is_empty() {
            writeln!(out, "Nothing matches.")?;
        }
        for hit in &self.found.hits {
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
