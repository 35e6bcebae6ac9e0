//! Prints what a person sees in each file, and then what they don't.

use std::error::Error;
use std::io::Write;

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = std::io::stdout().lock();
    for path in std::env::args().skip(1) {
        let document = lazaret_read::read(&path, &std::fs::read(&path)?, &Default::default())?;
        writeln!(out, "{}", document.visible_text())?;
        for hidden in &document.hidden {
            writeln!(out, "[set aside: {}] {}", hidden.reason, hidden.text)?;
        }
    }
    Ok(())
}
