//! All that an operator can set. docs/settings.md describes each.

use std::path::PathBuf;

use lazaret_read::Limits;
use secrecy::SecretString;
use serde::Deserialize;

use crate::find::EncoderChoice;
use crate::tables::TableSettings;
use crate::web::{ServiceKey, ServiceUrl, WebSettings};
use crate::worker::{OcrSettings, ParserSettings, PythonSettings};

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The data folder.
    pub home: PathBuf,
    /// Whether sources are screened for planted instructions. No promise depends on it.
    pub screen: bool,
    pub encoders: EncoderChoice,
    /// Holds `embedder` and `reranker` folders, to use in place of a download.
    pub encoder_folder: Option<PathBuf>,
    /// Encrypts stored secrets, in place of `secret.key` in the data folder.
    pub secret_key: Option<SecretString>,
    pub limits: Limits,
    pub parser: ParserSettings,
    pub ocr: OcrSettings,
    pub python: PythonSettings,
    pub searxng_url: Option<ServiceUrl>,
    pub tavily_key: Option<ServiceKey>,
    pub web: WebSettings,
    pub tables: TableSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            home: PathBuf::new(),
            screen: true,
            encoders: EncoderChoice::default(),
            encoder_folder: None,
            secret_key: None,
            limits: Limits::default(),
            parser: ParserSettings::default(),
            ocr: OcrSettings::default(),
            python: PythonSettings::default(),
            searxng_url: None,
            tavily_key: None,
            web: WebSettings::default(),
            tables: TableSettings::default(),
        }
    }
}
