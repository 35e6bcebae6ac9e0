//! OpenAI, and any server that speaks its chat completions: llama.cpp, vLLM, Groq, OpenRouter.

use genai::adapter::AdapterKind;

use super::Provider;
use super::genai_wire::{self, Dialect};

/// Ollama's compatible API cuts a prompt to its default window without a word.
const OLLAMA_PORT: u16 = 11434;

pub(super) const PROVIDER: Provider = Provider {
    name: "openai",
    title: "OpenAI, or a server that speaks its API",
    url: "https://api.openai.com/v1",
    needs_key: true,
    window: |url| if url.port() == Some(OLLAMA_PORT) { 4096 } else { 128_000 },
    reply_tokens: 8192,
    connect: |connection| genai_wire::connect(connection, DIALECT),
};

const DIALECT: Dialect =
    Dialect { strict_tools: true, may_not_stream: true, ..Dialect::of(AdapterKind::OpenAI) };
