//! What a child may use, and the ways that it can fail.

use std::io;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// What one child may use. No child can start another process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Time by the clock.
    pub time: Duration,
    /// Address space.
    pub memory_bytes: u64,
    /// One message from a worker, or all that a program prints.
    pub output_bytes: u64,
}

/// Why a child did not finish its work. Nothing here comes from the child's own messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum Stop {
    #[error("could not be started ({0})")]
    NotStarted(io::ErrorKind),
    #[error("ran out of time")]
    Time,
    #[error("ran out of memory")]
    Memory,
    #[error("gave too much output")]
    Output,
    #[error("wrote too much to disk")]
    Disk,
    #[error("started too many threads")]
    Threads,
    #[error("met a fault in its own code")]
    Panicked,
    #[error("crashed")]
    Crashed,
    #[error("exited with status {0}")]
    Failed(i32),
}

impl Stop {
    pub(crate) fn not_started(error: io::Error) -> Self {
        Self::NotStarted(error.kind())
    }
}

/// The limits that the kernel keeps. None of these functions allocates, so they can follow a fork.
pub(crate) fn limit_files(file_bytes: u64) -> io::Result<()> {
    // A core file would hold the document.
    lower(Resource::Core, 0)?;
    lower(Resource::Nofile, 256)?;
    lower(Resource::Fsize, file_bytes)
}

pub(crate) fn limit_memory(bytes: u64) -> io::Result<()> {
    // macOS maps hundreds of gigabytes into every process, and refuses a limit below that.
    lower(Resource::As, bytes).or_else(|e| if cfg!(target_os = "macos") { Ok(()) } else { Err(e) })
}

fn lower(resource: Resource, to: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(to, |maximum| maximum.min(to)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
