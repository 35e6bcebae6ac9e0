//! Sees through disguises, for matching only: quotes keep the original text.
//!
//! Encoded runs are decoded in place, the result is cut into words, each word is folded to one
//! alphabet, and words that were spelt letter by letter are joined again.

pub(crate) mod decode;
pub(crate) mod fold;
pub(crate) mod gap;
mod invisible;
pub(crate) mod rejoin;
mod template;
pub(crate) mod words;

pub use invisible::draws_nothing;
pub use template::template_tokens;
