//! From the paths that a command names to files, or to a scope.

use std::io::Read;
use std::path::PathBuf;

use lazaret_engine::store::{CollectionId, Origin, Principal};
use lazaret_engine::{Engine, Incoming, LocalFiles, Scope, Settings};
use secrecy::SecretString;

use crate::failure::Failure;
use crate::{progress, terminal};

#[derive(clap::Args)]
pub struct Inputs {
    /// Opens encrypted PDFs. The variable keeps it out of your shell's history
    #[arg(long, env = "LAZARET_PDF_PASSWORD", hide_env_values = true)]
    password: Option<SecretString>,
}

impl Inputs {
    pub fn files(&self, paths: &[PathBuf]) -> LocalFiles {
        LocalFiles::find(paths, self.password.clone())
    }

    /// Standard input as a file. A byte past the limit is enough to have it refused.
    pub fn piped(&self, name: &str, settings: &Settings) -> Result<Incoming, Failure> {
        let most = settings.limits.file_mb.saturating_mul(1_000_000).saturating_add(1);
        let mut bytes = Vec::new();
        std::io::stdin().take(most).read_to_end(&mut bytes)?;
        let (key, password) = (name.into(), self.password.clone());
        Ok(Incoming { key, bytes, origin: Origin::File, password, content_type: None })
    }

    /// Takes the files in. It fails, saying why for each, if not one of them can be read.
    pub async fn scope(&self, engine: &Engine, paths: &[PathBuf]) -> Result<Scope, Failure> {
        if paths.is_empty() {
            return Err(Failure::Usage("name at least one file or folder".into()));
        }
        let (files, progress) = (self.files(paths), progress::bar());
        let scope = engine.take_in(Principal::LOCAL, CollectionId::LOCAL, files, &progress).await?;
        if scope.sources().is_empty() {
            terminal::notices(&scope.notices());
            return Err(Failure::NothingRead);
        }
        Ok(scope)
    }
}
