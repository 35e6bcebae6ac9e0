use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;

use futures::StreamExt;
use lazaret_engine::inspect::{HiddenText, Inspector, Reading, TextFormat};
use lazaret_engine::{Notice, NoticeKind, Settings, Shown, counted};

use super::inputs::Inputs;
use crate::failure::Failure;
use crate::terminal::{self, ACCENT, FAINT, STRONG};

/// Print what a person sees in files. Nothing is stored
#[derive(clap::Args)]
pub struct Read {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the hidden text instead, with its reason and place
    #[arg(long)]
    hidden: bool,
    /// Print a line of JSON for each file, with both visible and hidden text
    #[arg(long)]
    json: bool,
    /// How to write the visible text
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Paragraphs, and a line for each table row
    #[default]
    Text,
    /// With headings, lists and tables, and no links, images or HTML
    Markdown,
}

impl Read {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let files = self.inputs.files(&self.paths);
        terminal::notices(&files.skipped());
        let several = self.paths.len() > 1 || self.paths.iter().any(|path| path.is_dir());
        let inspector = Inspector::new(settings);
        let format = match self.format {
            Format::Text => TextFormat::Text,
            Format::Markdown => TextFormat::Markdown,
        };
        let mut readings = pin!(inspector.each(files, move |file| file.reading(format)));
        let mut any_read = false;
        while let Some(reading) = readings.next().await.transpose()? {
            if self.json {
                terminal::json(&reading)?;
            }
            match reading {
                Reading::Refused { source, error } => {
                    terminal::notices(&[Notice::new(NoticeKind::Unread, error).about(source)]);
                }
                Reading::Read { source, text, hidden, notices, .. } => {
                    any_read = true;
                    match (self.json, self.hidden) {
                        (true, _) => {}
                        (false, true) => print_hidden(&source, &hidden)?,
                        (false, false) => print_visible(&source, &text, hidden.len(), several)?,
                    }
                    terminal::notices(&notices);
                }
            }
        }
        if any_read { Ok(()) } else { Err(Failure::NothingRead) }
    }
}

fn print_visible(source: &Shown, text: &Shown, hidden: usize, titled: bool) -> Result<(), Failure> {
    let mut out = terminal::out();
    if titled {
        writeln!(out, "{STRONG}==> {} <=={STRONG:#}", terminal::line(source))?;
    }
    writeln!(out, "{}", terminal::text(text))?;
    if titled {
        writeln!(out)?;
    }
    if hidden > 0 {
        let detail = format!("set aside {}; --hidden shows hidden text", counted(hidden, "span"));
        terminal::notices(&[Notice::new(NoticeKind::Withheld, detail).about(source.clone())]);
    }
    Ok(())
}

pub(super) fn print_hidden(source: &Shown, hidden: &[HiddenText]) -> Result<(), Failure> {
    let mut out = terminal::out();
    if hidden.is_empty() {
        writeln!(out, "{FAINT}{}: no hidden text{FAINT:#}", terminal::line(source))?;
    }
    for span in hidden {
        let by = span.author.iter().chain(&span.date).map(|by| format!(", {}", terminal::line(by)));
        let (place, by) = (terminal::place_in(source, &span.at), by.collect::<String>());
        writeln!(out, "{ACCENT}{place}{ACCENT:#} {FAINT}({}{by}){FAINT:#}", span.reason)?;
        writeln!(out, "{}", terminal::wrapped(&terminal::text(&span.text), "  ", "  "))?;
    }
    Ok(())
}
