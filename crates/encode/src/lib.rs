//! Sentence embeddings and reranking on the CPU.
