//! The one way in which something that a model proposed gets done: its user approves the exact words.

#![expect(clippy::disallowed_methods, reason = "a proposal is stored, to be shown to its user")]

use jiff::{SignedDuration, Timestamp};
use lazaret_guard::Untrusted;
use lazaret_guard::normalise::draws_nothing;
use lazaret_store::{Approval, ApprovalId, Decision, Principal, StoreError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Engine, EngineError, Shown};

const LIFETIME: SignedDuration = SignedDuration::from_mins(15);

/// Short enough to read before saying yes, and for every search service to take whole.
const LONGEST_QUERY: usize = 200;

/// What is done if the user agrees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action<Text = Shown> {
    WebQuery { words: Text },
}

/// An action that waits for its user.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pending {
    #[serde(serialize_with = "as_text")]
    #[schemars(with = "String")]
    pub id: ApprovalId,
    #[serde(flatten)]
    pub action: Action,
    pub fingerprint: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

fn as_text<S: serde::Serializer>(id: &ApprovalId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(id)
}

impl From<Approval<Action<String>>> for Pending {
    fn from(Approval { id, action, fingerprint, expires_at }: Approval<Action<String>>) -> Self {
        let action = match action {
            Action::WebQuery { words } => Action::WebQuery { words: Shown::plain(words) },
        };
        Self { id, action, fingerprint, expires_at }
    }
}

impl Engine {
    /// Puts the writer's suggestion to the user, as one line with nothing in it that cannot be seen.
    pub(crate) async fn propose_web_query(
        &self,
        principal: Principal,
        suggestion: &Untrusted,
    ) -> Result<Option<Pending>, EngineError> {
        let is_seen = |c: &char| c.is_whitespace() || !(c.is_control() || draws_nothing(*c));
        let seen: String = suggestion.expose().chars().filter(is_seen).collect();
        let words = seen.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=LONGEST_QUERY).contains(&words.chars().count()) {
            return Ok(None);
        }
        let (action, expiry) = (Action::WebQuery { words }, Timestamp::now() + LIFETIME);
        Ok(Some(self.store.propose(principal, action, suggestion.origins(), expiry).await?.into()))
    }

    pub async fn pending(&self, principal: Principal) -> Result<Vec<Pending>, EngineError> {
        Ok(self.store.pending(principal).await?.into_iter().map(Pending::from).collect())
    }

    /// `fingerprint` is that of the action which the user was shown.
    pub async fn decide(
        &self,
        principal: Principal,
        id: ApprovalId,
        fingerprint: &str,
        decision: Decision,
    ) -> Result<(), EngineError> {
        self.store.decide(principal, id, fingerprint, decision).await.map_err(lapsed)
    }

    /// Uses up an approval. The action comes from the store, so it is the one that was approved.
    pub(crate) async fn redeem(
        &self,
        principal: Principal,
        id: ApprovalId,
    ) -> Result<Action<String>, EngineError> {
        self.store.redeem(principal, id).await.map_err(lapsed)
    }
}

fn lapsed(error: StoreError) -> EngineError {
    match error {
        StoreError::NotFound => EngineError::NoApproval,
        error => error.into(),
    }
}
