//! Why a request failed. Each cause is our own: none holds a key, a prompt or a source's text.

use lazaret_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the encoders are not available: {0}")]
    Encoders(#[from] lazaret_encode::EncodeError),
    #[error("the process that ran the query {0}")]
    Query(lazaret_sandbox::Stop),
    #[error("the question is empty")]
    EmptyQuestion,
    #[error("something went wrong inside Lazaret")]
    Internal,
}
