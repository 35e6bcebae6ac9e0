//! Text, HTML, Markdown, mail and archives, through the crate's public door.

#![cfg(test)]

mod containers;
mod formats;
mod html;
mod invisible;
mod mail;
mod markdown;
mod notebook;
mod text;

use lazaret_read::{Document, HiddenReason, ReadError};
use proptest::test_runner::{Config, RngSeed};

fn try_read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document, ReadError> {
    lazaret_read::read(name, bytes.as_ref(), &Default::default())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Document {
    try_read(name, bytes).unwrap()
}

fn hidden(document: &Document) -> Vec<(HiddenReason, &str)> {
    document.hidden.iter().map(|hidden| (hidden.reason, hidden.text.as_str())).collect()
}

/// Each member's name, with its text or its error.
fn members(document: &Document) -> Vec<(&str, String)> {
    let outcome = |read: &Result<Document, ReadError>| {
        read.as_ref().map_or_else(ToString::to_string, Document::visible_text)
    };
    document
        .members
        .iter()
        .map(|member| (member.name.as_str(), outcome(&member.document)))
        .collect()
}

fn seeded() -> Config {
    Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}
