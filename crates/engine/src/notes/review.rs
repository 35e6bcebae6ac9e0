//! What a person needs to know, besides its words, to approve a note.

use lazaret_guard::RevisionId;
use lazaret_guard::note::{Refusal, objections};
use lazaret_store::{
    ApprovalId, ApprovalStatus, Collection, Member, NoteId, NoteState, Principal, Role, SourceId,
    StoreError,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::ProposedNote;
use crate::controls::Stage;
use crate::{Engine, EngineError, Shown};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoteReview {
    pub state: NoteState,
    pub saved_as: Option<NoteId>,
    pub notebook: Option<Collection>,
    /// Who will be able to read it.
    pub readers: Vec<Member>,
    pub sources: Vec<NoteSource>,
    /// What now stands in the way of saving it. With any, it cannot be approved.
    pub changes: Vec<Change>,
}

/// A source that the writer saw.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoteSource {
    pub id: SourceId,
    pub source: Shown,
    pub revision_id: RevisionId,
    pub revision: u32,
    /// The note names or cites it.
    pub cited: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    pub code: Refusal,
    pub detail: String,
    pub source: Option<Shown>,
    /// For a source with a new revision: the first sentences that differ, in the order of the text.
    pub diff: Vec<ChangedLine>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ChangedLine {
    /// It is in the newest revision. Otherwise it was in the one that the note rests on.
    pub added: bool,
    pub text: Shown,
}

impl NoteReview {
    fn bare(state: NoteState, saved_as: Option<NoteId>) -> Self {
        let (notebook, readers, sources, changes) = Default::default();
        Self { state, saved_as, notebook, readers, sources, changes }
    }
}

impl Engine {
    /// Runs the gate again on a note that it let through.
    pub(crate) async fn objections_to(
        &self,
        principal: Principal,
        note: &ProposedNote<String>,
    ) -> Result<Vec<(Refusal, Option<RevisionId>)>, EngineError> {
        let catalogue = self.store.note_catalogue(principal, note.terms()).await?;
        let mut found = objections(principal.tenant().0, &note.sources, &catalogue);
        found.extend(
            (!self.has_reached(Stage::Notes, principal)).then_some((Refusal::NotesOff, None)),
        );
        Ok(found)
    }

    /// For a note whose approval is still open.
    pub(crate) async fn review_note(
        &self,
        principal: Principal,
        note: &ProposedNote<String>,
        status: ApprovalStatus,
    ) -> Result<NoteReview, EngineError> {
        let awaits = status == ApprovalStatus::Pending && self.has_reached(Stage::Notes, principal);
        let mut review = NoteReview::bare(
            if awaits { NoteState::AwaitingReview } else { NoteState::Prepared },
            None,
        );
        review.notebook =
            if_readable(self.store.notebook(principal, note.notebook, Role::Reader).await)?;
        review.readers =
            if_readable(self.store.members(principal, note.notebook).await)?.unwrap_or_default();
        for &revision in &note.sources {
            let source = if_readable(self.store.revision(principal, revision).await)?;
            review.sources.extend(source.map(|source| NoteSource {
                id: source.id,
                source: source.label.into(),
                revision_id: revision,
                revision: source.number,
                cited: note.cited.contains(&revision),
            }));
        }
        for (code, about) in self.objections_to(principal, note).await? {
            let source = review.sources.iter().find(|source| Some(source.revision_id) == about);
            let diff = match source.filter(|_| code == Refusal::SourceChanged) {
                Some(source) => self.changes_since(principal, source).await?,
                None => Vec::new(),
            };
            let source = source.map(|source| source.source.clone());
            review.changes.push(Change { code, detail: code.to_string(), source, diff });
        }
        Ok(review)
    }

    async fn changes_since(
        &self,
        principal: Principal,
        seen: &NoteSource,
    ) -> Result<Vec<ChangedLine>, EngineError> {
        let old = self.store.revision(principal, seen.revision_id).await?;
        let new = self.store.source(principal, seen.id).await?;
        let sentences = self.revised_sentences(principal, &old, &new).await?.into_iter();
        Ok(sentences.map(|(added, text)| ChangedLine { added, text: text.into() }).collect())
    }

    /// For a note whose approval has ended, in whichever way.
    pub(crate) async fn fate_of_note(
        &self,
        principal: Principal,
        approval: ApprovalId,
        status: ApprovalStatus,
    ) -> Result<NoteReview, EngineError> {
        Ok(match self.store.note_approved_by(principal, approval).await? {
            Some(record) => {
                let record = self.reconcile(principal, record).await?;
                NoteReview::bare(record.state, Some(record.id))
            }
            // It has been deleted since.
            None if status == ApprovalStatus::Used => NoteReview::bare(NoteState::Committed, None),
            None => NoteReview::bare(NoteState::Rejected, None),
        })
    }
}

pub(super) fn if_readable<T>(result: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
    match result {
        Err(StoreError::NotFound) => Ok(None),
        result => result.map(Some),
    }
}
