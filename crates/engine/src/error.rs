//! Why a request failed. Each cause is our own: none holds a key, a prompt or a source's text.

use std::time::Duration;

use lazaret_store::StoreError;

use crate::memory::{LONGEST_MEMORY, MOST_MEMORIES};
use crate::{Meter, Refusal};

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
    #[error("a question has {} characters at most", crate::answer::LONGEST_QUESTION)]
    LongQuestion,
    #[error(
        "a message has {} characters at most; add it as a file",
        crate::answer::LONGEST_MESSAGE
    )]
    LongMessage,
    #[error(transparent)]
    ModelSetting(#[from] lazaret_llm::ConfigError),
    #[error(transparent)]
    Model(#[from] lazaret_llm::Error),
    #[error("the web is turned off here; web.enabled turns it on")]
    WebOff,
    #[error("a question that admits a held source cannot use the web; release it instead")]
    WebWithAdmitted,
    #[error(transparent)]
    Approval(#[from] crate::approval::ApprovalFault),
    #[error(transparent)]
    Note(#[from] crate::notes::Refusal),
    #[error("the notebook's folder cannot be used: {0}")]
    NoteFile(std::io::ErrorKind),
    #[error("notebooks cannot be folders here; the setting notes_root allows them")]
    NoNotesRoot,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("the upload stopped before its end")]
    Interrupted,
    #[error("too many of your uploads are waiting to be read")]
    QueueFull,
    #[error("the server is busy; try again shortly")]
    Overloaded,
    #[error("your plan's {meter} for today are used up")]
    OverQuota { meter: Meter, renewed_in: Duration },
    #[error("a memory has 1 to {LONGEST_MEMORY} characters")]
    MemoryLength,
    #[error("memory holds {MOST_MEMORIES} entries at most; delete one first")]
    MemoryFull,
    #[error(transparent)]
    Key(#[from] crate::KeyFault),
    #[error(transparent)]
    Backup(#[from] lazaret_store::BackupError),
    #[error("there is no tool of that name")]
    UnknownTool,
    #[error("no model is set")]
    NoModel,
    #[error("something went wrong inside Lazaret")]
    Internal,
}
