//! Sentence embeddings and reranking on the CPU.
//!
//! An [`Embedder`] and a [`Reranker`] share one BERT forward pass in 8-bit integers. Each loads
//! from a folder with `config.json`, `tokenizer.json` and `model.safetensors`, which [`Hub`] can
//! download.

mod attention;
mod bert;
mod catalogue;
mod embedder;
mod error;
mod hub;
mod kernels;
mod linear;
mod reranker;
mod tokens;
mod weights;

pub use catalogue::{Model, ModelFile, Suite};
pub use embedder::Embedder;
pub use error::EncodeError;
pub use hub::Hub;
pub use reranker::Reranker;
pub use tokens::Vocabulary;
pub use weights::fingerprint;
