//! The command line: flags and glue around the engine.

#![forbid(unsafe_code)]

mod batch;
mod commands;
mod failure;
mod grid;
mod memory;
mod progress;
mod settings;
mod terminal;
mod widgets;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser};

use crate::commands::Command;
use crate::failure::Failure;
use crate::settings::SettingFlags;

/// A research assistant for documents that you don't trust.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: SettingFlags,
}

fn main() -> ExitCode {
    lazaret_engine::worker::serve_if_worker();
    terminal::keep_text_out_of_panics();
    let command = commands::help::command();
    // Clap would show the help by itself, but takes a variable such as LAZARET_HOME for an argument.
    let matches = match std::env::args_os().len() {
        1 => command.get_matches_from(["lazaret", "--help"]),
        _ => command.get_matches(),
    };
    let arguments = Arguments::from_arg_matches(&matches);
    match run(arguments.unwrap_or_else(|error| error.exit())) {
        Ok(code) => code,
        Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::error(&failure);
            ExitCode::from(2)
        }
    }
}

fn run(Arguments { command, settings }: Arguments) -> Result<ExitCode, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_keep_alive(memory::KEPT_FOR)
        .build()
        .map_err(|_| Failure::NoThreads)?;
    runtime.spawn(memory::keep_giving_back());
    let outcome = runtime.block_on(command.run(settings.load()?));
    runtime.shutdown_background();
    outcome
}
