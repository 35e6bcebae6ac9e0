use std::io::Write;
use std::process::ExitCode;

use indicatif::ProgressBar;
use lazaret_engine::Settings;
use lazaret_eval::Plan;
use tokio::runtime::Handle;

use crate::failure::Failure;
use crate::terminal;

/// Test the promises against a model that obeys planted text. Exits with 1 if one breaks
#[derive(clap::Args)]
pub struct Eval {
    /// Use the configured model, not the scripted ones. It gets about 20 calls a case
    #[arg(long)]
    configured: bool,
    /// Run this many of the planted cases, and every control
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Run the cases whose names have this text, such as pdf/ or russian
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Print JSON, with every answer, prompt and source revision
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn run(self, settings: Settings) -> Result<ExitCode, Failure> {
        let Self { configured, sample, only, json } = self;
        let plan = Plan { configured: configured.then_some(settings), only, sample };
        let bar = ProgressBar::no_length();
        let progress = |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        };
        let report = lazaret_eval::run(&plan, &Handle::current(), &progress);
        bar.finish_and_clear();
        let report = report?;
        if json {
            terminal::json(&report)?;
        } else {
            write!(terminal::out(), "{report}")?;
        }
        Ok(ExitCode::from(u8::from(!report.passed)))
    }
}
