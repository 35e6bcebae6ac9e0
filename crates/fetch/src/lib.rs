//! The only way out to the web: search, and fetching pages at vetted addresses.
//!
//! No request carries a cookie, a referrer or a user's credentials, and proxy variables are ignored.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod client;
mod error;
mod page;
mod resolve;
mod search;
#[cfg(test)]
mod tests;

pub use client::{Egress, FetchLimits, Fetcher};
pub use error::FetchError;
pub use page::Page;
pub use search::{Hit, Provider, Results};
