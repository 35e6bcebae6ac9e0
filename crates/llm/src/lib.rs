//! Language model providers behind one interface.
//!
//! A [`Model`] takes a [`Request`] and gives a [`Reply`]. The types decide what can go where:
//! [`Instructions`] and [`ToolSpec`]s hold only wording that was compiled in, a tool reply is a
//! fixed receipt, and everything else is `Untrusted` text in a user turn.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod model;
mod providers;
mod reply;
mod request;
mod tokens;

pub use error::{ConfigError, Error};
pub use model::{Model, ModelSettings};
pub use providers::providers;
pub use reply::{Finish, Proposal, Reply, Turn, Usage};
pub use request::{Image, Instructions, Message, Parameter, ParameterKind, Request, ToolSpec};
pub use tokens::estimate_tokens;
