//! Screens each JSON string on standard input, prints its findings, and reports the speed.

use std::error::Error;
use std::io::{Write, stderr, stdin, stdout};
use std::time::{Duration, Instant};

use lazaret_guard::screen::{Exposure, screen};

fn main() -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    screen("The first call reads the rules.", Exposure::Visible);
    let start_up = start.elapsed();
    let (mut bytes, mut spent) = (0, Duration::ZERO);
    for line in stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let start = Instant::now();
        let findings = screen(&text, Exposure::Visible);
        spent += start.elapsed();
        bytes += text.len();
        writeln!(stdout(), "{}", serde_json::to_string(&findings)?)?;
    }
    let speed = bytes as f64 / 1e6 / spent.as_secs_f64();
    Ok(writeln!(stderr(), "start-up {start_up:.1?}, then {speed:.1} MB/s over {bytes} bytes")?)
}
