//! Policy for untrusted text, with no I/O.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod address;
#[doc(hidden)]
pub mod id;
pub mod normalise;
pub mod note;
pub mod outbound;
pub mod screen;
mod secrets;
mod untrusted;

pub use secrets::Secrets;
pub use untrusted::{Origins, RevisionId, Untrusted};

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests run each")]
fn compile(pattern: &str) -> regex::Regex {
    regex::Regex::new(pattern).expect("a valid pattern")
}
