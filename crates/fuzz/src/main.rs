//! libFuzzer's entry. `FUZZ_TARGET` names the target, whose inputs are written to `FUZZ_SEEDS`.

#![no_main]
#![expect(clippy::expect_used, reason = "the `run` script sets these up")]

use std::sync::LazyLock;
use std::{env, fs};

use lazaret_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("the name of a file in src/")
});

fn write_seeds() {
    let Ok(folder) = env::var("FUZZ_SEEDS") else { return };
    for (index, input) in TARGET.inputs().iter().enumerate() {
        fs::write(format!("{folder}/seed-{index}"), input).expect("a folder for the corpus");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| (TARGET.check)(input));
