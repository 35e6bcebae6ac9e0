//! Why a command exits with 2.

use std::io;
use std::path::PathBuf;

use lazaret_engine::EngineError;
use lazaret_engine::store::StoreError;
use lazaret_server::{ApiError, StartError};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Account(#[from] ApiError),
    /// The command was given something that it cannot use. The words are ours.
    #[error("{0}")]
    Usage(String),
    #[error("{} cannot be opened: {cause}", path.display())]
    Unopened { path: PathBuf, cause: io::ErrorKind },
    #[error(transparent)]
    Sql(#[from] lazaret_engine::tables::SqlError),
    #[error(transparent)]
    Eval(#[from] lazaret_eval::EvalError),
    #[error("no table was found in these files")]
    NoTables,
    #[error("no file could be read")]
    NothingRead,
    #[error("the system would not start a thread")]
    NoThreads,
    #[error("input or output failed: {0}")]
    Io(io::ErrorKind),
    /// Whoever read our output has had enough, which is no fault.
    #[error("the output was closed")]
    ClosedPipe,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            kind => Self::Io(kind),
        }
    }
}
