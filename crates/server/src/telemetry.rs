//! Logs and metrics. Both stay on this machine, and hold ids and causes only.

use std::time::Duration;

use axum::http::Method;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::{ServerSettings, StartError};

/// Writes a line of JSON on standard error for each event.
pub fn start_logging(settings: &ServerSettings) -> Result<(), StartError> {
    let level: LevelFilter = settings.log.parse().map_err(|_| StartError::Setting("server.log"))?;
    // Our own events only, at any level: a library's may quote a prompt, a query or a key.
    let ours = Targets::new().with_target("lazaret", level);
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false);
    let logger = tracing_subscriber::registry().with(lines.with_writer(std::io::stderr)).with(ours);
    // A program that embeds the server may have its own logger already.
    drop(logger.try_init());
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    method: &'static str,
    route: String,
    status: u16,
}

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Histogram>,
    answers_running: Gauge,
    uploads_waiting: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let requests: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
        let (answers_running, uploads_waiting) = (Gauge::default(), Gauge::default());
        let mut registry = Registry::with_prefix("lazaret");
        registry.register("request_seconds", "Time until a reply begins", requests.clone());
        registry.register("answers_running", "Questions being answered", answers_running.clone());
        registry.register("uploads_waiting", "Uploads not ready yet", uploads_waiting.clone());
        Self { registry, requests, answers_running, uploads_waiting }
    }

    pub fn observe(&self, method: &'static str, route: String, status: u16, elapsed: Duration) {
        self.requests
            .get_or_create(&Labels { method, route, status })
            .observe(elapsed.as_secs_f64());
    }

    pub fn encode(
        &self,
        answers_running: usize,
        uploads_waiting: u64,
    ) -> Result<String, std::fmt::Error> {
        self.answers_running.set(answers_running as i64);
        self.uploads_waiting.set(uploads_waiting as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}

/// A client can invent methods, and each would be a new series.
pub(crate) fn method_name(method: &Method) -> &'static str {
    let known = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}
