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
    #[error("the web is turned off here; web.enabled turns it on")]
    WebOff,
    #[error("a question that admits a held source cannot use the web; release it instead")]
    WebWithAdmitted,
    #[error("no such approval is waiting: it has expired, was used, or is for other words")]
    NoApproval,
    #[error("something went wrong inside Lazaret")]
    Internal,
}
