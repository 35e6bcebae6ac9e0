//! Properties that Lazaret's own parsers must keep on any input. A check panics where one fails.
//!
//! `cargo test` runs each target on its seeds and on the inputs in `found/`, which once broke it.
//! The `run` script hands one to libFuzzer.

#![forbid(unsafe_code)]
#![expect(
    clippy::unwrap_used,
    clippy::disallowed_methods,
    reason = "a check fails by panicking, and reads the text that it made up"
)]

mod documents;
mod html;
mod normaliser;
mod office;
mod pdf;
mod stream;
mod tables;
mod verifier;

use std::fs;
use std::path::Path;

pub const TARGETS: &[Target] = &[
    documents::TARGET,
    html::TARGET,
    normaliser::TARGET,
    office::TARGET,
    pdf::TARGET,
    stream::TARGET,
    tables::TARGET,
    verifier::TARGET,
];

/// A word that a target plants, and then looks for.
const MARKER: &str = "QZXJVK";

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]),
    seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    /// Its seeds, and all that ever broke it.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        let found = Path::new(env!("CARGO_MANIFEST_DIR")).join("found").join(self.name);
        let files = fs::read_dir(found).into_iter().flatten();
        files.map(|file| fs::read(file.unwrap().path()).unwrap()).chain((self.seeds)()).collect()
    }
}

/// The input as text, unless it holds the marker, which only a target may write.
fn text_of(input: &[u8]) -> Option<&str> {
    str::from_utf8(input).ok().filter(|text| !text.to_uppercase().contains(MARKER))
}

/// One seed for each line.
fn lines_of(text: &str) -> Vec<Vec<u8>> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Vec::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_target_holds_on_its_seeds_and_on_what_once_broke_it() {
        for target in super::TARGETS {
            let inputs = target.inputs();
            assert!(!inputs.is_empty(), "{}", target.name);
            for input in inputs {
                let held = std::panic::catch_unwind(|| (target.check)(&input)).is_ok();
                assert!(held, "{}: {}", target.name, input.escape_ascii());
            }
        }
    }
}
