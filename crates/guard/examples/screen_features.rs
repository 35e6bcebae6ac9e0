//! Prints the learned scorer's features for each JSON string on standard input, for training.

use std::error::Error;
use std::io::{Write, stdin, stdout};

use lazaret_guard::screen::features;

fn main() -> Result<(), Box<dyn Error>> {
    for line in stdin().lines() {
        let text: String = serde_json::from_str(&line?)?;
        writeln!(stdout(), "{}", serde_json::to_string(&features(&text))?)?;
    }
    Ok(())
}
