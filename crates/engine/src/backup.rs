//! Backs an installation up and restores it, with the checks that need its settings.

use std::io::Write;
use std::path::PathBuf;

use lazaret_store::{Backup, BackupManifest, Moved, Operator, RestoreOptions};

use crate::seal::Key;
use crate::{Engine, EngineError, Settings};

impl Engine {
    pub async fn back_up(
        &self,
        operator: Operator,
        out: impl Write,
    ) -> Result<(BackupManifest, Moved), EngineError> {
        Ok(self.store.back_up(operator, out, self.settings.notes_root.as_deref()).await?)
    }

    /// The file that holds the secret key, unless a setting does.
    pub fn key_file(&self) -> Option<PathBuf> {
        self.settings.secret_key.is_none().then(|| Key::file(&self.settings))
    }

    /// Makes the installation that `settings` name what `backup` holds. Without the backup's key
    /// it is refused before anything is opened. Only with `replace` is any data erased.
    pub async fn restore(
        settings: Settings,
        backup: &Backup,
        replace: bool,
    ) -> Result<Moved, EngineError> {
        if let Some(fingerprint) = &backup.manifest.key_fingerprint {
            Key::matching(&settings, fingerprint)?;
        }
        let Self { settings, store, .. } = Self::open(settings).await?;
        let (notes_root, scratch) = (settings.notes_root.as_deref(), &settings.home);
        let options = RestoreOptions { replace, notes_root, scratch };
        Ok(store.restore(Operator::LOCAL, backup, options).await?)
    }
}
