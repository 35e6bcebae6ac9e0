//! Finds the passages and sentences that answer a question, with no language model.
//!
//! A document becomes `passages`. A question scores them by `words` and by `vectors`, the best of
//! both get their `ranking` from the cross-encoder, and the sentences of the first few compete to
//! be `quotes`.

#![expect(
    clippy::disallowed_methods,
    reason = "ranking reads text, and nothing here generates any"
)]

mod contender;
mod corpus;
mod cover;
mod encoders;
mod expectation;
mod glossary;
mod language;
mod passages;
mod query;
mod quotes;
mod ranking;
mod results;
mod search;
mod sentences;
mod signals;
mod terms;
mod vectors;
mod wording;
mod words;

pub use encoders::EncoderChoice;
pub(crate) use encoders::Encoders;
pub(crate) use passages::passages;
pub use results::{SearchResults, ShownHit};
pub use search::{Explanation, Found, Hit, Patience, Quote};
pub use signals::Signals;
pub use vectors::Indexed;

/// The sentences of a text that is in no index.
pub(crate) fn sentences_of(text: &str) -> Vec<std::ops::Range<usize>> {
    sentences::split(text, language::Language::ENGLISH)
}

/// Changes whenever the same document may give other passages or terms, so that they are made again.
pub(crate) const INDEX_VERSION: u32 = 3;
