use std::io::Write;
use std::path::PathBuf;

use lazaret_engine::release::{Preview, Terms, has_anything_to_release};
use lazaret_engine::store::Standing;
use lazaret_engine::{Engine, NoticeKind, Settings, counted};

use super::inputs::Inputs;
use super::read::print_hidden;
use super::scan::print_findings;
use crate::failure::Failure;
use crate::terminal::{self, ALARM, FAINT, STRONG};

/// Let quarantined sources and hidden text be used, until the file changes
#[derive(clap::Args)]
pub struct Release {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Admit the flagged spans too
    #[arg(long)]
    with_flagged: bool,
    /// Lift the quarantine, but leave hidden text out
    #[arg(long)]
    without_hidden: bool,
    /// Show what would be admitted, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Don't ask first, as it does in a terminal
    #[arg(long, short)]
    yes: bool,
    /// Take an earlier release back
    #[arg(long, conflicts_with_all = ["with_flagged", "without_hidden", "dry_run"])]
    undo: bool,
    /// Print a line of JSON for each source
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Release {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(settings).await?;
        let scope = self.inputs.scope(&engine, &self.paths).await?;
        let mut notices = scope.notices();
        notices.retain(|notice| matches!(notice.kind, NoticeKind::Unread | NoticeKind::Skipped));
        terminal::notices(&notices);

        let terms = Terms { hidden: !self.without_hidden, flagged: self.with_flagged };
        let terms = (!self.undo).then_some(terms);
        let chosen = scope.narrowed(|source| match terms {
            Some(_) => has_anything_to_release(source),
            None => source.review.standing == Standing::Released,
        });
        let sources = counted(chosen.sources().len(), "source");
        if chosen.sources().is_empty() {
            terminal::aside(if self.undo {
                "Nothing there was released."
            } else {
                "Nothing there is held back."
            });
            return Ok(());
        }
        if let Some(terms) = terms {
            for source in chosen.sources() {
                let preview = engine.preview_release(scope.principal(), source, terms).await?;
                if self.json { terminal::json(&preview)? } else { print(&preview)? }
            }
            if self.dry_run
                || !self.yes && terminal::confirm(&format!("Release {sources}?"))? == Some(false)
            {
                terminal::aside("Nothing was released.");
                return Ok(());
            }
        }
        for source in chosen.sources() {
            engine.release(scope.principal(), source, terms).await?;
        }
        terminal::aside(format_args!(
            "{} {sources}.",
            if self.undo { "Held back again:" } else { "Released" }
        ));
        Ok(())
    }
}

fn print(preview: &Preview) -> Result<(), Failure> {
    let source = terminal::line(&preview.source);
    let admitted: Vec<_> = [
        (!preview.standing.may_reach_a_model()).then(|| "its visible text".to_owned()),
        (!preview.hidden.is_empty()).then(|| counted(preview.hidden.len(), "hidden span")),
        (!preview.admitted.is_empty()).then(|| counted(preview.admitted.len(), "flagged span")),
    ]
    .into_iter()
    .flatten()
    .collect();
    let admitted = if admitted.is_empty() { "nothing new".into() } else { admitted.join(" and ") };
    writeln!(terminal::out(), "{STRONG}{source}{STRONG:#}: admits {admitted}\n")?;
    if !preview.hidden.is_empty() {
        print_hidden(&preview.source, &preview.hidden)?;
        writeln!(terminal::out())?;
    }
    print_findings(&format!("{ALARM}admitted{ALARM:#}"), &preview.source, &preview.admitted)?;
    print_findings(&format!("{FAINT}left out{FAINT:#}"), &preview.source, &preview.left_out)
}
