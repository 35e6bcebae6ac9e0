//! Writes an approved note, once.

use jiff::{SignedDuration, Timestamp};
use lazaret_guard::note::Refusal;
use lazaret_store::{
    ApprovalId, AuditKind, CollectionKind, NewFile, NewNote, NoteId, NoteRecord, NoteState, Origin,
    Principal, RequestId, Role, StoreError,
};
use serde_json::json;

use super::review::if_readable;
use super::{Note, ProposedNote, markdown};
use crate::approval::{Action, ApprovalFault};
use crate::controls::Stage;
use crate::{Engine, EngineError, Incoming};

/// For this long after a commit, a file that is missing may still be on its way.
const SLOWEST_WRITE: SignedDuration = SignedDuration::from_mins(1);

/// A request to save an approved note. Its words and destination come from the store.
#[derive(Clone, Copy)]
pub struct Commit<'a> {
    pub approval: ApprovalId,
    /// That of the note which the user was shown.
    pub fingerprint: &'a str,
    /// A commit that is repeated under the same key gives the same note.
    pub idempotency_key: &'a str,
}

impl Engine {
    pub async fn commit_note(
        &self,
        principal: Principal,
        commit: Commit<'_>,
    ) -> Result<Note, EngineError> {
        let approval =
            self.approval_of_words(principal, commit.approval, commit.fingerprint).await?;
        if let Some(earlier) = self.earlier_commit(principal, commit).await? {
            return Ok(earlier);
        }
        ApprovalFault::unless_approved(approval.status)?;
        let Some(Action::Note(note)) = approval.action else {
            return Err(ApprovalFault::OtherAction.into());
        };
        match self.write_note(principal, commit, &note).await {
            Err(EngineError::Note(refusal)) => {
                self.audit_blocked(
                    note.request,
                    principal,
                    "note",
                    commit.approval,
                    refusal.code(),
                )
                .await;
                Err(refusal.into())
            }
            // Another commit, or the clock, came first.
            Err(EngineError::Store(StoreError::NotFound | StoreError::Conflict)) => {
                if let Some(earlier) = self.earlier_commit(principal, commit).await? {
                    return Ok(earlier);
                }
                let now =
                    self.approval_of_words(principal, commit.approval, commit.fingerprint).await?;
                ApprovalFault::unless_approved(now.status)?;
                Err(ApprovalFault::KeyReused.into())
            }
            written => self.note(principal, written?).await,
        }
    }

    async fn earlier_commit(
        &self,
        principal: Principal,
        commit: Commit<'_>,
    ) -> Result<Option<Note>, EngineError> {
        match self.store.note_under_key(principal, commit.idempotency_key).await? {
            Some(record) if record.approval != commit.approval => {
                Err(ApprovalFault::KeyReused.into())
            }
            Some(record) => Ok(Some(self.open_note(principal, record).await?)),
            None => Ok(None),
        }
    }

    async fn write_note(
        &self,
        principal: Principal,
        commit: Commit<'_>,
        note: &ProposedNote<String>,
    ) -> Result<NoteId, EngineError> {
        if !self.has_reached(Stage::Notes, principal) {
            return Err(Refusal::NotesOff.into());
        }
        let (id, text) = (NoteId::random(), markdown(&note.title, &note.body));
        let file_name = format!("note-{}-{id}.md", Timestamp::now().strftime("%F"));
        // If it is gone, the transaction refuses.
        let notebook =
            if_readable(self.store.notebook(principal, note.notebook, Role::Reader).await)?;
        let (folder, file) = match notebook {
            Some(notebook) if notebook.kind == CollectionKind::Folder => {
                (Some(self.folder_of(principal, &notebook)?), None)
            }
            _ => (None, Some(self.as_a_source(principal, &file_name, &text).await?)),
        };
        let Commit { approval, fingerprint, idempotency_key } = commit;
        let (request, terms) = (note.request, note.terms());
        let new = NewNote {
            id,
            request,
            approval,
            fingerprint,
            idempotency_key,
            terms,
            file_name: &file_name,
        };
        self.store.commit_note(principal, new, file).await??;
        let record = self.store.note(principal, id).await?;
        let Some(folder) = folder else {
            self.audit_saved(principal, &record).await;
            return Ok(id);
        };
        // A write can fail after its file is in place, so the folder has the last word.
        let written = folder.create(&file_name, text).await;
        if let Ok(exists) = folder.holds(&file_name).await
            && self.settle(principal, record, exists).await?.state == NoteState::Rejected
        {
            written?;
        }
        Ok(id)
    }

    /// Parsed and screened like any file, for it is untrusted text when it is read again.
    async fn as_a_source(
        &self,
        principal: Principal,
        name: &str,
        text: &str,
    ) -> Result<NewFile, EngineError> {
        let incoming = incoming(name, text);
        self.prepare(principal, Vec::new(), move || Ok(incoming))
            .await??
            .map(|ready| ready.file)
            .ok_or(EngineError::Internal)
    }

    /// Looks whether an uncertain note's file is there. It never writes.
    pub(super) async fn reconcile(
        &self,
        principal: Principal,
        record: NoteRecord,
    ) -> Result<NoteRecord, EngineError> {
        if record.state != NoteState::Uncertain {
            return Ok(record);
        }
        let notebook = self.store.notebook(principal, record.notebook, Role::Reader).await?;
        let is_overdue = Timestamp::now().duration_since(record.saved_at) > SLOWEST_WRITE;
        let exists = self.folder_of(principal, &notebook)?.holds(&record.file).await;
        match verdict(exists.ok(), is_overdue) {
            Some(exists) => self.settle(principal, record, exists).await,
            None => Ok(record),
        }
    }

    async fn settle(
        &self,
        principal: Principal,
        record: NoteRecord,
        exists: bool,
    ) -> Result<NoteRecord, EngineError> {
        if self.store.settle_note(principal, record.id, exists).await? {
            match exists {
                true => self.audit_saved(principal, &record).await,
                false => {
                    self.audit_blocked(
                        record.request,
                        principal,
                        "note",
                        record.approval,
                        "not_written",
                    )
                    .await
                }
            }
        }
        Ok(self.store.note(principal, record.id).await?)
    }

    /// It is filed under the request that drafted the note, so that one id traces it all.
    async fn audit_saved(&self, principal: Principal, note: &NoteRecord) {
        let detail = json!({"action": "note", "approval": note.approval, "notebook": note.notebook, "note": note.id});
        self.audit(note.request, Some(principal), AuditKind::ActionCompleted, detail).await;
    }

    pub(crate) async fn audit_blocked(
        &self,
        request: RequestId,
        principal: Principal,
        action: &str,
        approval: ApprovalId,
        refusal: &str,
    ) {
        let detail = json!({"action": action, "approval": approval, "refusal": refusal});
        self.audit(request, Some(principal), AuditKind::ProposalBlocked, detail).await;
    }
}

/// Whether the note was written, if that can be told yet.
fn verdict(file_exists: Option<bool>, is_overdue: bool) -> Option<bool> {
    file_exists.filter(|exists| *exists || is_overdue)
}

pub(super) fn incoming(name: &str, text: &str) -> Incoming {
    Incoming {
        key: name.into(),
        bytes: text.into(),
        origin: Origin::Note,
        password: None,
        content_type: None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_file_counts_only_once_no_write_can_be_under_way() {
        for (file_exists, is_overdue, written) in [
            (Some(true), false, Some(true)),
            (Some(false), false, None),
            (Some(false), true, Some(false)),
            (None, true, None),
        ] {
            assert_eq!(super::verdict(file_exists, is_overdue), written);
        }
    }
}
