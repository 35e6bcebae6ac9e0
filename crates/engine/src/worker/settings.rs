//! What an operator can set about confined processes.

use std::path::PathBuf;

use lazaret_sandbox::PythonLimits;
use serde::Deserialize;

/// What reading one file may take.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct ParserSettings {
    /// Time spent on OCR does not count.
    pub seconds: u64,
    pub memory_mb: u64,
}

impl Default for ParserSettings {
    fn default() -> Self {
        Self { seconds: 120, memory_mb: 4000 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct OcrSettings {
    pub enabled: bool,
    /// As tesseract names them, such as `eng+deu`. By default, those that are installed.
    pub languages: Option<String>,
    /// For one picture.
    pub seconds: u64,
    pub memory_mb: u64,
}

impl Default for OcrSettings {
    fn default() -> Self {
        Self { enabled: true, languages: None, seconds: 120, memory_mb: 2000 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct PythonSettings {
    pub enabled: bool,
    /// By default, `python3` on the `PATH`.
    pub program: Option<PathBuf>,
    pub limits: PythonLimits,
}

impl Default for PythonSettings {
    fn default() -> Self {
        Self { enabled: true, program: None, limits: PythonLimits::default() }
    }
}
