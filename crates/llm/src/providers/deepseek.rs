//! DeepSeek, which thinks by default.

use genai::adapter::AdapterKind;

use super::Provider;
use super::genai_wire::{self, Dialect};

pub(super) const PROVIDER: Provider = Provider {
    name: "deepseek",
    title: "DeepSeek",
    // Strict tools exist only under this path.
    url: "https://api.deepseek.com/beta",
    needs_key: true,
    window: |_| 128_000,
    reply_tokens: 32_000,
    connect: |connection| genai_wire::connect(connection, DIALECT),
};

const DIALECT: Dialect =
    Dialect { strict_tools: true, replays_reasoning: true, ..Dialect::of(AdapterKind::DeepSeek) };
