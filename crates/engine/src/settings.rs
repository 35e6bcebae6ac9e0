//! All that an operator can set. docs/settings.md describes each.

use std::num::NonZeroU32;
use std::path::PathBuf;

use lazaret_guard::Secrets;
use lazaret_read::Limits;
use lazaret_store::{PostgresSettings, S3Settings, StorageSettings};
use secrecy::SecretString;
use serde::Deserialize;

use crate::answer::AnswerSettings;
use crate::find::EncoderChoice;
use crate::queues::QueueSettings;
use crate::tables::TableSettings;
use crate::web::{ServiceKey, ServiceUrl, WebSettings};
use crate::worker::{OcrSettings, ParserSettings, PythonSettings};

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The data folder.
    pub home: PathBuf,
    /// A PostgreSQL database, in place of SQLite in the data folder.
    pub database_url: Option<SecretString>,
    /// The most connections to it that one process opens.
    pub database_connections: NonZeroU32,
    /// A shared folder or a bucket, in place of `files` in the data folder.
    pub storage: Option<String>,
    pub s3: S3Settings,
    /// Whether sources are screened for planted instructions. No promise depends on it.
    pub screen: bool,
    pub encoders: EncoderChoice,
    /// Holds `embedder` and `reranker` folders, to use in place of a download.
    pub encoder_folder: Option<PathBuf>,
    /// How much of the indexes a process keeps in memory between searches.
    pub index_memory_mb: usize,
    /// Encrypts stored secrets, in place of `secret.key` in the data folder.
    pub secret_key: Option<SecretString>,
    /// `PROVIDER:NAME`. With none, answers are quotes.
    pub model: Option<String>,
    pub model_url: Option<String>,
    pub model_key: Option<SecretString>,
    /// The model runs on the operator's own machines, though its URL is not loopback.
    pub model_is_local: bool,
    /// In tokens.
    pub model_window: Option<usize>,
    /// Seconds for one call, retries included.
    pub model_timeout: u64,
    /// A cheaper model to read sources with.
    pub extractor_model: Option<String>,
    pub extractor_url: Option<String>,
    pub extractor_key: Option<SecretString>,
    pub answer: AnswerSettings,
    /// The server may keep notebooks as folders under this one.
    pub notes_root: Option<PathBuf>,
    /// How long a proposed note or web query stays open.
    pub approval_seconds: u32,
    pub limits: Limits,
    pub queues: QueueSettings,
    pub parser: ParserSettings,
    pub ocr: OcrSettings,
    pub python: PythonSettings,
    pub searxng_url: Option<ServiceUrl>,
    pub tavily_key: Option<ServiceKey>,
    pub web: WebSettings,
    pub tables: TableSettings,
}

impl Settings {
    /// The same settings, with nothing stored anywhere but in `folder`.
    pub fn kept_only_in(self, folder: PathBuf) -> Self {
        Self { home: folder, database_url: None, storage: None, ..self }
    }

    pub(crate) fn postgres(&self) -> Option<PostgresSettings<'_>> {
        let connections = self.database_connections;
        self.database_url.as_ref().map(|url| PostgresSettings { url, connections })
    }

    pub(crate) fn storage(&self) -> Option<StorageSettings<'_>> {
        self.storage.as_deref().map(|location| StorageSettings { location, s3: &self.s3 })
    }

    /// The folders that hold every user's files, which no tool or host may be let into.
    pub fn private_folders(&self) -> Vec<PathBuf> {
        let shared = self.storage.iter().map(PathBuf::from).filter(|path| path.is_absolute());
        shared.chain([self.home.clone()]).collect()
    }

    /// Every secret here, to keep out of prompts and errors.
    pub fn secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        let all = [&self.model_key, &self.extractor_key, &self.secret_key, &self.database_url];
        let all = all.into_iter().chain([&self.s3.access_key_id, &self.s3.secret_access_key]);
        all.flatten().for_each(|secret| secrets.add(secret));
        self.tavily_key.iter().for_each(|key| secrets.add(&key.0));
        let services = [&self.searxng_url, &self.web.wikipedia_url, &self.web.proxy];
        for url in services.into_iter().flatten().filter(|url| url.0.password().is_some()) {
            secrets.add(&url.0.as_str().into());
        }
        secrets
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            home: PathBuf::new(),
            database_url: None,
            database_connections: NonZeroU32::MIN.saturating_add(9),
            storage: None,
            s3: S3Settings::default(),
            screen: true,
            encoders: EncoderChoice::default(),
            encoder_folder: None,
            index_memory_mb: 1024,
            secret_key: None,
            model: None,
            model_url: None,
            model_key: None,
            model_is_local: false,
            model_window: None,
            model_timeout: 300,
            extractor_model: None,
            extractor_url: None,
            extractor_key: None,
            answer: AnswerSettings::default(),
            notes_root: None,
            approval_seconds: 15 * 60,
            limits: Limits::default(),
            queues: QueueSettings::default(),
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
