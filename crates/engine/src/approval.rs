//! The one way in which something that a model proposed gets done: its user approves the exact words.

#![expect(clippy::disallowed_methods, reason = "a proposal is stored, to be shown to its user")]

use jiff::{SignedDuration, Timestamp};
use lazaret_guard::{Origins, Untrusted};
use lazaret_store::{
    Approval, ApprovalId, ApprovalRecord, ApprovalStatus, Decision, Principal, RequestId,
    StoreError, UserId,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::notes::{NoteReview, ProposedNote, one_line};
use crate::{Engine, EngineError, Shown};

/// Short enough to read before saying yes, and for every search service to take whole.
const LONGEST_QUERY: usize = 200;

const NOTE: &str = "note";

/// What is done if the user agrees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action<Text = Shown> {
    WebQuery { words: Text },
    Note(ProposedNote<Text>),
}

/// An action that waits for its user.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pending {
    pub id: ApprovalId,
    #[serde(flatten)]
    pub action: Action,
    pub fingerprint: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

/// All that an approval screen shows.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ApprovalView {
    pub id: ApprovalId,
    pub status: ApprovalStatus,
    /// In whose name it is done. Nobody else can review it.
    pub acting: Actor,
    /// Null once it can no longer be done.
    pub action: Option<Action>,
    /// Null for a web query.
    pub note: Option<NoteReview>,
    pub fingerprint: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub reviewed_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Actor {
    pub user: UserId,
    pub name: String,
}

/// Why an approval does not cover what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ApprovalFault {
    #[error("that fingerprint is for other words, another destination or another request")]
    OtherWords,
    #[error("that approval is for another kind of action")]
    OtherAction,
    #[error("it has not been approved")]
    NotApproved,
    #[error("it was denied")]
    Denied,
    #[error("that approval has been used")]
    Used,
    #[error("that approval has expired, or can no longer be carried out; ask again")]
    Lapsed,
    #[error("that idempotency key was used for another note")]
    KeyReused,
}

impl ApprovalFault {
    pub fn code(self) -> &'static str {
        match self {
            Self::OtherWords => "fingerprint_mismatch",
            Self::OtherAction => "approval_for_other_action",
            Self::NotApproved => "not_approved",
            Self::Denied => "approval_denied",
            Self::Used => "approval_used",
            Self::Lapsed => "approval_lapsed",
            Self::KeyReused => "idempotency_key_reused",
        }
    }

    pub(crate) fn unless_approved(status: ApprovalStatus) -> Result<(), Self> {
        match status {
            ApprovalStatus::Approved => Ok(()),
            ApprovalStatus::Pending => Err(Self::NotApproved),
            ApprovalStatus::Denied => Err(Self::Denied),
            ApprovalStatus::Used => Err(Self::Used),
            ApprovalStatus::Lapsed => Err(Self::Lapsed),
        }
    }
}

impl<Text> Action<Text> {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::WebQuery { .. } => "web_query",
            Self::Note(_) => NOTE,
        }
    }
}

impl From<Action<String>> for Action {
    fn from(action: Action<String>) -> Self {
        match action {
            Action::WebQuery { words } => Self::WebQuery { words: Shown::plain(words) },
            Action::Note(note) => Self::Note(note.into()),
        }
    }
}

impl Engine {
    /// `origins` are the revisions that the action's words came from.
    pub(crate) async fn propose(
        &self,
        principal: Principal,
        action: Action<String>,
        origins: &Origins,
    ) -> Result<Pending, EngineError> {
        let expiry =
            Timestamp::now() + SignedDuration::from_secs(self.settings.approval_seconds.into());
        let Approval { id, action, fingerprint, expires_at } =
            self.store.propose(principal, action.kind(), action, origins, expiry).await?;
        Ok(Pending { id, action: action.into(), fingerprint, expires_at })
    }

    /// Puts the writer's suggestion to the user, as one line with nothing in it that cannot be seen.
    pub(crate) async fn propose_web_query(
        &self,
        principal: Principal,
        suggestion: &Untrusted,
    ) -> Result<Option<Pending>, EngineError> {
        let words = one_line(suggestion.expose());
        if !(1..=LONGEST_QUERY).contains(&words.chars().count()) {
            return Ok(None);
        }
        self.propose(principal, Action::WebQuery { words }, suggestion.origins()).await.map(Some)
    }

    pub async fn approval(
        &self,
        principal: Principal,
        id: ApprovalId,
    ) -> Result<ApprovalView, EngineError> {
        let record = self.store.approval::<Action<String>>(principal, id).await?;
        let note = match &record.action {
            Some(Action::Note(note)) => {
                Some(self.review_note(principal, note, record.status).await?)
            }
            None if record.kind == NOTE => {
                Some(self.fate_of_note(principal, id, record.status).await?)
            }
            _ => None,
        };
        let name = self.store.user_name(principal, principal.user()).await?.unwrap_or_default();
        Ok(ApprovalView {
            id,
            status: record.status,
            acting: Actor { user: principal.user(), name },
            action: record.action.filter(|_| record.may_be_shown).map(Action::from),
            note,
            fingerprint: record.fingerprint,
            expires_at: record.expires_at,
            reviewed_at: record.reviewed_at,
        })
    }

    /// The approval, if `fingerprint`, which is that of what the user was shown, is its own.
    pub(crate) async fn approval_of_words(
        &self,
        principal: Principal,
        id: ApprovalId,
        fingerprint: &str,
    ) -> Result<ApprovalRecord<Action<String>>, EngineError> {
        let record = self.store.approval(principal, id).await?;
        if record.fingerprint == fingerprint {
            Ok(record)
        } else {
            Err(ApprovalFault::OtherWords.into())
        }
    }

    /// What was approved can still be denied, until it is done.
    pub async fn decide(
        &self,
        request: RequestId,
        principal: Principal,
        id: ApprovalId,
        fingerprint: &str,
        decision: Decision,
    ) -> Result<(), EngineError> {
        let record = self.approval_of_words(principal, id, fingerprint).await?;
        let Some(action) = record.action else {
            return Ok(ApprovalFault::unless_approved(record.status)?);
        };
        if let (Action::Note(note), Decision::Approve) = (&action, decision)
            && let Some(&(refusal, _)) = self.objections_to(principal, note).await?.first()
        {
            self.audit_blocked(note.request, principal, NOTE, id, refusal.code()).await;
            return Err(refusal.into());
        }
        self.store.decide(principal, id, fingerprint, decision).await.map_err(lapsed)?;
        if decision == Decision::Deny {
            let request = if let Action::Note(note) = &action { note.request } else { request };
            self.audit_blocked(request, principal, action.kind(), id, ApprovalFault::Denied.code())
                .await;
        }
        Ok(())
    }

    /// Uses up an approval. The words come from the store, so they are the ones that were approved.
    pub(crate) async fn redeem_web_query(
        &self,
        principal: Principal,
        id: ApprovalId,
    ) -> Result<String, EngineError> {
        let record = self.store.approval::<Action<String>>(principal, id).await?;
        ApprovalFault::unless_approved(record.status)?;
        let Some(Action::WebQuery { words }) = record.action else {
            return Err(ApprovalFault::OtherAction.into());
        };
        self.store.redeem(principal, id, &record.fingerprint).await.map_err(lapsed)?;
        Ok(words)
    }
}

/// For an approval that was open a moment ago.
fn lapsed(error: StoreError) -> EngineError {
    match error {
        StoreError::NotFound => ApprovalFault::Lapsed.into(),
        error => error.into(),
    }
}
