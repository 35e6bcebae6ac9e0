//! Runs the parsers.

use lazaret_read::{Document, Limits, Options, ReadError};
use secrecy::{ExposeSecret, SecretString};

use crate::Settings;

pub struct Workers {
    limits: Limits,
}

/// Why a job gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkerError {
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl Workers {
    pub fn new(settings: &Settings) -> Self {
        Self { limits: settings.limits }
    }

    /// Whether scans and images can be read.
    pub fn has_ocr(&self) -> bool {
        false
    }

    /// Parses one file. It blocks, and may be called from several threads.
    pub fn read(
        &self,
        name: &str,
        bytes: &[u8],
        password: Option<&SecretString>,
    ) -> Result<Document, WorkerError> {
        let password = password.map(ExposeSecret::expose_secret);
        Ok(lazaret_read::read(name, bytes, &Options { limits: self.limits, password, ocr: None })?)
    }
}
