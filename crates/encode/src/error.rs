//! Why an encoder is not available.

use std::io;

/// Why an encoder could not be downloaded, loaded or run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum EncodeError {
    #[error("they are not downloaded, and HF_HUB_OFFLINE is set")]
    Offline,
    #[error("the model hub could not be reached")]
    Unreachable,
    #[error("the model hub answered with status {0}")]
    Refused(u16),
    #[error("the download was cut off")]
    CutOff,
    #[error("the download does not match its checksum")]
    Checksum,
    #[error("there is no folder to keep them in; set HF_HOME")]
    NoCache,
    #[error("their cache could not be written ({0})")]
    Cache(io::ErrorKind),
    #[error("{0} could not be read ({1})")]
    Unreadable(&'static str, io::ErrorKind),
    #[error("{0} is damaged, or is not that of a BERT encoder with 32-bit weights")]
    Unsupported(&'static str),
}
