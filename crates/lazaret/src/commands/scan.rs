use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;
use std::process::ExitCode;

use futures::{StreamExt, stream};
use lazaret_engine::inspect::{self, Finding, Inspected, Inspector, Verdict};
use lazaret_engine::{Settings, Shown, counted};

use super::inputs::Inputs;
use crate::failure::Failure;
use crate::terminal::{self, ACCENT, ALARM, FAINT, GOOD, WARNING};

/// Screen files for planted instructions, and exit with 1 if any has one. Nothing is stored
#[derive(clap::Args)]
pub struct Scan {
    /// Files and folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to call standard input. The ending tells its type
    #[arg(long, value_name = "NAME", default_value = "stdin.txt")]
    stdin_name: String,
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
    /// Print one SARIF log, for code scanning in CI
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Scan {
    pub async fn run(self, settings: Settings) -> Result<ExitCode, Failure> {
        let (dashes, paths): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| path.as_os_str() == "-");
        let piped = dashes.first().map(|_| self.inputs.piped(&self.stdin_name, &settings));
        let files = self.inputs.files(&paths);
        terminal::notices(&files.skipped());
        let inspector = Inspector::new(settings);
        let piped = stream::iter(piped.transpose()?).then(|it| inspector.one(it, Inspected::scan));
        let mut results = pin!(piped.chain(inspector.each(files, Inspected::scan)));
        let mut scans = Vec::new();
        while let Some(scan) = results.next().await.transpose()? {
            if !self.sarif {
                despite_a_closed_pipe(if self.json {
                    terminal::json(&scan)
                } else {
                    print(&scan)
                })?;
            }
            terminal::notices(&scan.notices);
            scans.push(scan);
        }
        let [clean, quarantined, refused] =
            [Verdict::Clean, Verdict::Quarantined, Verdict::Refused]
                .map(|wanted| scans.iter().filter(|scan| scan.verdict == wanted).count());
        if self.sarif {
            despite_a_closed_pipe(terminal::json(&super::sarif::log(&scans)))?;
        } else if !self.json {
            let files = counted(scans.len(), "file");
            let tally =
                format!("{files}: {clean} clean, {quarantined} quarantined, {refused} refused");
            let style = if quarantined + refused == 0 { GOOD } else { FAINT };
            let printed = writeln!(terminal::out(), "{style}{tally}{style:#}");
            despite_a_closed_pipe(printed.map_err(Failure::from))?;
        }
        match (quarantined, clean) {
            (1.., _) => Ok(ExitCode::from(1)),
            (0, 1..) => Ok(ExitCode::SUCCESS),
            (0, 0) => Err(Failure::NothingRead),
        }
    }
}

/// The exit code is the verdict, so the scan goes on when nobody reads its output any more.
fn despite_a_closed_pipe(printed: Result<(), Failure>) -> Result<(), Failure> {
    match printed {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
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
