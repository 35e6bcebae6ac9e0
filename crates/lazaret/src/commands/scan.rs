use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;
use std::process::ExitCode;

use futures::StreamExt;
use lazaret_engine::inspect::{self, Finding, Inspected, Inspector, Verdict};
use lazaret_engine::{Settings, Shown, counted};

use super::inputs::Inputs;
use crate::failure::Failure;
use crate::terminal::{self, ACCENT, ALARM, FAINT, GOOD, WARNING};

/// Screen files for planted instructions, and exit with 1 if any has one. Nothing is stored
#[derive(clap::Args)]
pub struct Scan {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Scan {
    pub async fn run(self, settings: Settings) -> Result<ExitCode, Failure> {
        let files = self.inputs.files(&self.paths);
        terminal::notices(&files.skipped());
        let inspector = Inspector::new(settings);
        let mut scans = pin!(inspector.each(files, Inspected::scan));
        let mut verdicts = Vec::new();
        while let Some(scan) = scans.next().await.transpose()? {
            if self.json {
                terminal::json(&scan)?
            } else {
                print(&scan)?
            }
            terminal::notices(&scan.notices);
            verdicts.push(scan.verdict);
        }
        let [clean, quarantined, refused] =
            [Verdict::Clean, Verdict::Quarantined, Verdict::Refused]
                .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
        if !self.json {
            let files = counted(verdicts.len(), "file");
            let tally =
                format!("{files}: {clean} clean, {quarantined} quarantined, {refused} refused");
            writeln!(
                terminal::out(),
                "{}{tally}",
                if quarantined + refused == 0 { GOOD } else { FAINT }
            )?;
            write!(terminal::out(), "{GOOD:#}")?;
        }
        match (quarantined, clean) {
            (1.., _) => Ok(ExitCode::from(1)),
            (0, 1..) => Ok(ExitCode::SUCCESS),
            (0, 0) => Err(Failure::NothingRead),
        }
    }
}

fn print(scan: &inspect::Scan) -> Result<(), Failure> {
    if let Some(error) = &scan.error {
        writeln!(
            terminal::out(),
            "{WARNING}refused{WARNING:#} {}: {error}\n",
            terminal::line(&scan.source)
        )?;
    }
    print_findings(&format!("{ALARM}quarantined{ALARM:#}"), &scan.source, &scan.findings)?;
    print_findings(&format!("{FAINT}quoted example{FAINT:#}"), &scan.source, &scan.notes)
}

pub(super) fn print_findings(
    word: &str,
    source: &Shown,
    findings: &[Finding],
) -> Result<(), Failure> {
    let mut out = terminal::out();
    for finding in findings {
        let within =
            finding.found_in.as_ref().map(|within| format!(" ({within})")).unwrap_or_default();
        let place = terminal::place_in(source, &finding.at);
        writeln!(out, "{word} {ACCENT}{place}{ACCENT:#}{FAINT}{within}{FAINT:#}")?;
        writeln!(out, "  {}", finding.reason)?;
        writeln!(out, "{}\n", terminal::wrapped(&terminal::line(&finding.text), "  > ", "  > "))?;
    }
    Ok(())
}
