//! Notes that have been saved, in their users' hands. No model can reach any of this.

use lazaret_guard::note::check_text;
use lazaret_store::{
    Blob, Collection, CollectionId, CollectionKind, NoteId, NoteRecord, NoteState, Principal, Role,
    StoreError,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::commit::incoming;
use super::{markdown, one_line};
use crate::{Engine, EngineError, Shown};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Note {
    #[serde(flatten)]
    pub record: NoteRecord,
    /// Null, like the body, where a folder does not give its file.
    pub title: Option<Shown>,
    /// Markdown, and untrusted.
    pub body: Option<Shown>,
}

impl Engine {
    pub async fn note(&self, principal: Principal, id: NoteId) -> Result<Note, EngineError> {
        self.open_note(principal, self.store.note(principal, id).await?).await
    }

    /// A note with its text. An uncertain one is reconciled first.
    pub async fn open_note(
        &self,
        principal: Principal,
        record: NoteRecord,
    ) -> Result<Note, EngineError> {
        let record = self.reconcile(principal, record).await?;
        let bytes = match record.source {
            Some(source) => {
                let revision = self.store.source(principal, source).await?.revision;
                self.store.blob(principal, revision, Blob::Original).await?
            }
            None => {
                let notebook =
                    self.store.notebook(principal, record.notebook, Role::Reader).await?;
                self.folder_of(principal, &notebook)?.read(&record.file).await.ok()
            }
        };
        let parts = bytes.map(|bytes| {
            let text = String::from_utf8_lossy(&bytes);
            let (title, body) = text
                .strip_prefix("# ")
                .and_then(|rest| rest.split_once('\n'))
                .unwrap_or(("", &text));
            (Shown::plain(title.trim()), Shown::plain(body.trim_matches(['\r', '\n'])))
        });
        let (title, body) = parts.unzip();
        Ok(Note { record, title, body })
    }

    /// Reconciles the notes that were uncertain, and gives them as they are now.
    pub async fn reconcile_notes(
        &self,
        principal: Principal,
        notebook: CollectionId,
    ) -> Result<Vec<NoteRecord>, EngineError> {
        let mut reconciled = Vec::new();
        for record in self.store.notes(principal, notebook).await? {
            if record.state == NoteState::Uncertain {
                reconciled.push(self.reconcile(principal, record).await?);
            }
        }
        Ok(reconciled)
    }

    /// Its author's own words take the place of a note's. They are screened as the first were.
    pub async fn edit_note(
        &self,
        principal: Principal,
        id: NoteId,
        title: &str,
        body: &str,
    ) -> Result<Note, EngineError> {
        let (record, notebook) = self.changeable_note(principal, id).await?;
        if record.author != Some(principal.user()) || record.state != NoteState::Committed {
            return Err(StoreError::NotFound.into());
        }
        let title = one_line(title);
        check_text(&title, body)?;
        let text = markdown(&title, body);
        if notebook.kind == CollectionKind::Folder {
            self.folder_of(principal, &notebook)?.replace(&record.file, text).await?;
        } else {
            self.add(principal, notebook.id, incoming(&record.file, &text)).await??;
        }
        self.open_note(principal, record).await
    }

    pub async fn delete_note(&self, principal: Principal, id: NoteId) -> Result<(), EngineError> {
        let (record, notebook) = self.changeable_note(principal, id).await?;
        if let Some(source) = record.source {
            return self.forget(principal, &[source]).await;
        }
        self.folder_of(principal, &notebook)?.remove(&record.file).await?;
        Ok(self.store.delete_folder_note(principal, id).await?)
    }

    async fn changeable_note(
        &self,
        principal: Principal,
        id: NoteId,
    ) -> Result<(NoteRecord, Collection), EngineError> {
        let record = self.store.note(principal, id).await?;
        let notebook = self.store.notebook(principal, record.notebook, Role::Editor).await?;
        Ok((record, notebook))
    }
}
