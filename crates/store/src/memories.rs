//! What a user asked to keep, in their exact words. Nothing that a model wrote comes here.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::sql::{self, found, now, owned_by, rows_of, statement, time};
use crate::{MemoryId, Principal, Store, StoreError};

#[derive(Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Memory {
    pub id: MemoryId,
    pub text: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
}

impl Store {
    pub async fn memories(&self, principal: Principal) -> Result<Vec<Memory>, StoreError> {
        let sql = format!(
            "SELECT id, text, created_at FROM memories WHERE {} ORDER BY created_at, id",
            owned_by(principal)
        );
        let rows = rows_of(sql).fetch_all(&mut *self.connect(principal).await?).await?.into_iter();
        Ok(rows
            .map(|(id, text, at)| Memory { id: MemoryId(id), text, created_at: time(at) })
            .collect())
    }

    pub async fn remember(&self, principal: Principal, text: &str) -> Result<Memory, StoreError> {
        let (id, at) = (MemoryId::random(), now());
        let insert = sqlx::query("INSERT INTO memories VALUES ($1, $2, $3, $4, $5)").bind(id.0);
        insert
            .bind(principal.tenant.0)
            .bind(principal.user.0)
            .bind(sql::text(text))
            .bind(at)
            .execute(&mut *self.connect(principal).await?)
            .await?;
        Ok(Memory { id, text: text.into(), created_at: time(at) })
    }

    pub async fn edit_memory(
        &self,
        principal: Principal,
        id: MemoryId,
        text: &str,
    ) -> Result<(), StoreError> {
        let sql =
            format!("UPDATE memories SET text = $2 WHERE id = $1 AND {}", owned_by(principal));
        found(
            statement(sql)
                .bind(id.0)
                .bind(sql::text(text))
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// Erases one memory, or with `None` all of them.
    pub async fn forget_memory(
        &self,
        principal: Principal,
        id: Option<MemoryId>,
    ) -> Result<(), StoreError> {
        let sql =
            format!("DELETE FROM memories WHERE id = COALESCE($1, id) AND {}", owned_by(principal));
        let deleted = statement(sql)
            .bind(id.map(|id| id.0))
            .execute(&mut *self.connect(principal).await?)
            .await?;
        self.purge_journal().await?;
        if id.is_some() { found(deleted) } else { Ok(()) }
    }
}
