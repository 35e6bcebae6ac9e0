//! A notebook that is a folder of Markdown files. Code names the folder and every file in it.

use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use lazaret_store::{Collection, CollectionId, Principal};
use tempfile::NamedTempFile;

use crate::engine::blocking;
use crate::{Engine, EngineError};

/// Far more than any note, in case a file has grown since.
const MOST_BYTES_READ: u64 = 1 << 20;

pub(super) struct Folder(PathBuf);

impl Engine {
    /// The command line's notebooks are named by their paths. No other user's name is ever a path.
    pub(super) fn folder_of(
        &self,
        principal: Principal,
        notebook: &Collection,
    ) -> Result<Folder, EngineError> {
        if principal == Principal::LOCAL {
            return Ok(Folder(PathBuf::from(&notebook.name)));
        }
        let root = self.settings.notes_root.as_ref().ok_or(EngineError::NoNotesRoot)?;
        Ok(Folder(root.join(notebook.id.to_string())))
    }

    /// Deletes a collection and its sources. A notebook under `notes_root` takes its files along.
    pub async fn delete_collection(
        &self,
        principal: Principal,
        id: CollectionId,
    ) -> Result<(), EngineError> {
        self.store.delete_collection(principal, id).await?;
        self.remove_notebook_folders(vec![id]).await
    }

    /// Deletes an account and all that it owns, the files of its notebooks included.
    pub async fn delete_account(&self, principal: Principal) -> Result<(), EngineError> {
        let collections = self.store.delete_account(principal).await?;
        self.remove_notebook_folders(collections).await
    }

    async fn remove_notebook_folders(&self, ids: Vec<CollectionId>) -> Result<(), EngineError> {
        let Some(root) = self.settings.notes_root.clone() else { return Ok(()) };
        let folders = ids.into_iter().map(move |id| root.join(id.to_string()));
        let remove =
            move || folders.filter(|folder| folder.is_dir()).try_for_each(std::fs::remove_dir_all);
        blocking(remove).await?.map_err(|error| EngineError::NoteFile(error.kind()))
    }
}

impl Folder {
    /// The file appears whole or not at all, and never in the place of another.
    pub async fn create(&self, name: &str, text: String) -> Result<(), EngineError> {
        self.at(name, move |folder, path| {
            draft(folder, &text)?.persist_noclobber(path)?;
            File::open(folder)?.sync_all()
        })
        .await
    }

    pub async fn replace(&self, name: &str, text: String) -> Result<(), EngineError> {
        self.at(name, move |folder, path| {
            draft(folder, &text)?.persist(path)?;
            File::open(folder)?.sync_all()
        })
        .await
    }

    pub async fn holds(&self, name: &str) -> Result<bool, EngineError> {
        self.at(name, |_, path| path.try_exists()).await
    }

    pub async fn read(&self, name: &str) -> Result<Vec<u8>, EngineError> {
        self.at(name, |_, path| {
            let mut bytes = Vec::new();
            File::open(path)?.take(MOST_BYTES_READ).read_to_end(&mut bytes)?;
            Ok(bytes)
        })
        .await
    }

    pub async fn remove(&self, name: &str) -> Result<(), EngineError> {
        match self.at(name, |_, path| std::fs::remove_file(path)).await {
            Err(EngineError::NoteFile(io::ErrorKind::NotFound)) => Ok(()),
            outcome => outcome,
        }
    }

    async fn at<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Path, &Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, EngineError> {
        let (folder, path) = (self.0.clone(), self.0.join(name));
        blocking(move || work(&folder, &path))
            .await?
            .map_err(|error| EngineError::NoteFile(error.kind()))
    }
}

/// `text` on the disk, under a passing name, where only this account can read it.
fn draft(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let folder = &std::path::absolute(folder)?;
    let made = folder.ancestors().take_while(|each| !each.exists()).count();
    builder.recursive(true).create(folder)?;
    // A new folder outlives a power cut only once the one that holds it is synced.
    for holder in folder.ancestors().skip(1).take(made) {
        File::open(holder)?.sync_all()?;
    }
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}
