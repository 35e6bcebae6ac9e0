//! What each user has cleared from their inbox. A new revision comes back.

use std::collections::HashSet;

use lazaret_guard::RevisionId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sql::{from_word, word};
use crate::{Principal, Store, StoreError};

/// Why a source is in the inbox.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// No model may see it until it is released.
    Held,
    /// A table in it is ambiguous or flawed.
    Tables,
}

impl Store {
    pub async fn dismissals(
        &self,
        principal: Principal,
    ) -> Result<HashSet<(RevisionId, Topic)>, StoreError> {
        let select = sqlx::query_as("SELECT revision_id, topic FROM dismissals WHERE user_id = $1");
        let rows =
            select.bind(principal.user.0).fetch_all(&mut *self.connect(principal).await?).await?;
        rows.into_iter().map(|(id, topic)| Ok((RevisionId(id), from_word(topic)?))).collect()
    }

    /// It changes nothing about the source: a held one stays held.
    pub async fn dismiss(
        &self,
        principal: Principal,
        revision: RevisionId,
        topic: Topic,
    ) -> Result<(), StoreError> {
        self.revision(principal, revision).await?;
        sqlx::query("INSERT INTO dismissals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(principal.user.0)
            .bind(revision.0)
            .bind(word(topic)?)
            .execute(&mut *self.connect(principal).await?)
            .await?;
        Ok(())
    }
}
