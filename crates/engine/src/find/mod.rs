//! Finds the passages and sentences that answer a question, with no language model.

mod passages;
mod search;
mod terms;

pub(crate) use passages::passages;
pub use search::{Found, Hit, Patience, Quote};

/// Changes whenever the same document may give other passages or terms, so that they are made again.
pub(crate) const INDEX_VERSION: u32 = 1;
