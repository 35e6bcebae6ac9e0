//! The HTTP API. It decides who is asking, and leaves the rest to the engine.

#![forbid(unsafe_code)]

pub mod accounts;
mod api;
mod app;
mod audit;
mod background;
mod caller;
mod door;
mod error;
mod extract;
mod fields;
mod limits;
pub mod mcp;
mod oidc;
mod openai;
mod paging;
mod rates;
mod serve;
mod settings;
mod telemetry;
mod web;

pub use background::do_jobs;
pub use error::ApiError;
pub use fields::{Email, Name};
pub use serve::{Server, StartError};
pub use settings::ServerSettings;
pub use telemetry::start_logging;
