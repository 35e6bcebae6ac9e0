//! Policy for untrusted text, with no I/O.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod untrusted;

pub use untrusted::{Origins, RevisionId, Untrusted};
