//! Measures what the sandbox adds to Python's start.

use std::error::Error;
use std::io::{Write, stdout};
use std::process::Command;
use std::time::{Duration, Instant};

use lazaret_sandbox::{Python, PythonLimits};

const ROUNDS: usize = 41;

fn main() -> Result<(), Box<dyn Error>> {
    let python = Python::find(None, &[])?;
    let (mut bare, mut confined) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        Command::new(python.executable()).args(["-c", "pass"]).output()?;
        bare.push(start.elapsed());

        let start = Instant::now();
        python.run("pass", &[], PythonLimits::default())?.ending?;
        confined.push(start.elapsed());
    }
    let (bare, confined) = (median(bare), median(confined));
    let added = confined.saturating_sub(bare);
    Ok(writeln!(
        stdout(),
        "bare {bare:.1?}, confined {confined:.1?}: the sandbox adds {added:.1?}"
    )?)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() / 2).copied().unwrap_or_default()
}
