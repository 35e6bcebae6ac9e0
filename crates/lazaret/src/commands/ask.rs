use std::io::Write;

use lazaret_engine::answer::{Answer, Question};
use lazaret_engine::find::Patience;
use lazaret_engine::{Engine, Settings};

use super::inputs::Inputs;
use crate::batch::{Questions, QuestionsAndPaths, reply_to_each};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::{self, ACCENT};

/// Answer a question from files and folders, with exact quotes
#[derive(clap::Args)]
#[command(override_usage = "lazaret ask [OPTIONS] QUESTION PATH...\n       \
                            lazaret ask [OPTIONS] --batch FILE PATH...")]
pub struct Ask {
    #[command(flatten)]
    arguments: QuestionsAndPaths,
    /// Don't wait for files to be indexed by meaning
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Ask {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let (questions, paths) = self.arguments.split()?;
        let engine = Engine::open(settings).await?;
        let scope = self.inputs.scope(&engine, &paths).await?;
        let patience = if self.quick { Patience::Quick } else { Patience::Wait };
        let progress = progress::bar();
        let ask = async |text| engine.ask(&scope, &Question { text, patience }, &progress).await;
        match questions {
            Questions::One(text) => {
                let answer = ask(text).await?;
                if self.json {
                    terminal::json(&answer)?
                } else {
                    print(&answer)?
                }
                terminal::notices(&answer.notices);
            }
            Questions::Batch(batch) => {
                terminal::notices(&scope.notices());
                reply_to_each(batch, ask).await?;
            }
        }
        Ok(())
    }
}

fn print(answer: &Answer) -> Result<(), Failure> {
    let mut out = terminal::out();
    if answer.abstained {
        writeln!(out, "{}", terminal::text(&answer.answer))?;
    }
    for citation in &answer.citations {
        for line in citation.header.iter().chain([&citation.quote]) {
            writeln!(out, "{}", terminal::wrapped(&terminal::line(line), "", ""))?;
        }
        writeln!(
            out,
            "  {ACCENT}{}{ACCENT:#}\n",
            terminal::place_in(&citation.source, &citation.at)
        )?;
    }
    Ok(())
}
