//! Anthropic's messages API.

use genai::adapter::AdapterKind;

use super::Provider;
use super::genai_wire::{self, Dialect};

pub(super) const PROVIDER: Provider = Provider {
    name: "anthropic",
    title: "Anthropic",
    url: "https://api.anthropic.com/v1",
    needs_key: true,
    window: |_| 200_000,
    reply_tokens: 8192,
    connect: |connection| genai_wire::connect(connection, DIALECT),
};

const DIALECT: Dialect = Dialect::of(AdapterKind::Anthropic);
