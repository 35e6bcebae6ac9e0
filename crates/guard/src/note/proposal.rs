//! The shape that a proposal must have.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Refusal;
use crate::normalise::draws_nothing;

/// The only action that there is.
pub const ACTION: &str = "save_note";
/// In characters.
pub const LONGEST_TITLE: usize = 120;
/// In characters.
pub const LONGEST_BODY: usize = 20_000;
/// How many sources a proposal may name.
pub const MOST_SOURCES: usize = 50;

/// How a writer names a part of its evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Handle {
    /// A source, written `1`.
    Source(u64),
    /// What a query gave, written `"R1"`.
    Result(u64),
}

/// A well-formed proposal to save a note. It has no `Debug`, as its words are untrusted.
#[derive(Clone, PartialEq, Eq)]
pub struct Proposal {
    /// Where the writer says that it goes.
    pub notebook: String,
    /// Not blank, and within [`LONGEST_TITLE`].
    pub title: String,
    /// Not blank, and within [`LONGEST_BODY`].
    pub body: String,
    /// What the writer says that it rests on.
    pub sources: BTreeSet<Handle>,
}

impl Proposal {
    /// Reads one JSON object that has exactly the fields of a proposal.
    pub fn parse(json: &str) -> Result<Self, Refusal> {
        let mut fields: Map<String, Value> =
            serde_json::from_str(json).map_err(|_| Refusal::Malformed)?;
        let taken =
            ["action", "notebook", "title", "body", "sources"].map(|name| fields.remove(name));
        let [Some(action), Some(notebook), Some(title), Some(body), Some(sources)] = taken else {
            return Err(Refusal::MissingField);
        };
        if !fields.is_empty() {
            return Err(Refusal::ExtraField);
        }
        if action != ACTION {
            return Err(Refusal::OtherAction);
        }
        let (Value::String(notebook), Value::String(title), Value::String(body)) =
            (notebook, title, body)
        else {
            return Err(Refusal::Malformed);
        };
        check_text(&title, &body)?;
        Ok(Self { notebook, title, body, sources: handles(&sources)? })
    }
}

/// The rule for any note's title and body, whoever wrote them.
pub fn check_text(title: &str, body: &str) -> Result<(), Refusal> {
    for (text, longest, blank, long) in [
        (title, LONGEST_TITLE, Refusal::BlankTitle, Refusal::LongTitle),
        (body, LONGEST_BODY, Refusal::BlankBody, Refusal::LongBody),
    ] {
        if text.chars().all(|c| c.is_whitespace() || draws_nothing(c)) {
            return Err(blank);
        }
        if text.chars().count() > longest {
            return Err(long);
        }
    }
    Ok(())
}

fn handles(sources: &Value) -> Result<BTreeSet<Handle>, Refusal> {
    let listed = sources.as_array().ok_or(Refusal::SourceWrongType)?;
    let handle = |id: &Value| match id {
        Value::String(name) => name.strip_prefix('R')?.parse().ok().map(Handle::Result),
        _ => id.as_u64().map(Handle::Source),
    };
    let handles: BTreeSet<_> =
        listed.iter().map(handle).collect::<Option<_>>().ok_or(Refusal::SourceWrongType)?;
    match handles.len() {
        0 => Err(Refusal::NoSources),
        count if count < listed.len() => Err(Refusal::SourceRepeated),
        count if count > MOST_SOURCES => Err(Refusal::TooManySources),
        _ => Ok(handles),
    }
}
