//! From the paths that a command names to files, or to a scope.

use std::path::PathBuf;

use lazaret_engine::store::{CollectionId, Principal};
use lazaret_engine::{Engine, LocalFiles, Scope};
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
