use std::io::Write;

use lazaret_engine::Settings;
use lazaret_engine::doctor::{self, Check, Health};

use crate::failure::Failure;
use crate::terminal::{self, ALARM, FAINT, GOOD, STRONG, WARNING};

/// Check this installation, and say how to fix what is missing
#[derive(clap::Args)]
pub struct Doctor {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let checks = doctor::examine(&settings).await?;
        if self.json {
            terminal::json(&serde_json::json!({ "checks": checks }))?;
        } else {
            checks.iter().try_for_each(print)?;
        }
        match checks.iter().find(|check| check.finding.health == Health::Broken) {
            Some(check) => Err(Failure::Usage(format!("the {} needs fixing", check.name))),
            None => Ok(()),
        }
    }
}

fn print(Check { name, finding }: &Check) -> Result<(), Failure> {
    let (style, word) = match finding.health {
        Health::Ok => (GOOD, "ok"),
        Health::Off => (FAINT, "off"),
        Health::Limited => (WARNING, "limited"),
        Health::Broken => (ALARM, "broken"),
    };
    let mut out = terminal::out();
    writeln!(out, "{style}{word:8}{style:#}{STRONG}{name:13}{STRONG:#}{}", finding.detail)?;
    if let Some(fix) = &finding.fix {
        writeln!(out, "{:21}{FAINT}{fix}{FAINT:#}", "")?;
    }
    Ok(())
}
