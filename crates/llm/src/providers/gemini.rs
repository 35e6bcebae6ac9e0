//! Gemini's native API. Its OpenAI-compatible one loses the signatures that tool calls need.

use genai::adapter::AdapterKind;

use super::Provider;
use super::genai_wire::{self, Dialect};

pub(super) const PROVIDER: Provider = Provider {
    name: "gemini",
    title: "Google Gemini",
    url: "https://generativelanguage.googleapis.com/v1beta",
    needs_key: true,
    window: |_| 1_000_000,
    reply_tokens: 16_384,
    connect: |connection| genai_wire::connect(connection, DIALECT),
};

const DIALECT: Dialect = Dialect { ends_with_reason: true, ..Dialect::of(AdapterKind::Gemini) };
