//! Counts of attempts and usage that every replica shares.

use std::time::Duration;

use crate::database::Reach;
use crate::sql::{now, statement};
use crate::{Store, StoreError};

/// A stretch of time in which something is counted. A day's starts at midnight UTC.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    ends_at: i64,
}

impl Window {
    /// The window of this length that holds the present moment.
    pub fn present(length: Duration) -> Self {
        let length = (length.as_millis() as i64).max(1);
        Self { ends_at: (now() / length + 1) * length }
    }

    pub fn remaining(self) -> Duration {
        Duration::from_millis(u64::try_from(self.ends_at - now()).unwrap_or_default())
    }
}

impl Store {
    /// Adds `amount` to a counter, unless that would take it past `cap`. Returns whether it did.
    pub async fn count(
        &self,
        name: &str,
        window: Window,
        amount: u32,
        cap: Option<u32>,
    ) -> Result<bool, StoreError> {
        let (amount, cap) = (i64::from(amount), cap.map_or(i64::MAX, i64::from));
        if amount > cap {
            return Ok(false);
        }
        let upsert = sqlx::query(
            "INSERT INTO counters VALUES ($1, $2, $3) ON CONFLICT (name, ends_at)
             DO UPDATE SET count = counters.count + $3 WHERE counters.count + $3 <= $4",
        );
        let upsert = upsert.bind(name).bind(window.ends_at).bind(amount).bind(cap);
        Ok(upsert.execute(&mut *self.connect(Reach::Installation).await?).await?.rows_affected()
            > 0)
    }

    pub async fn counted(&self, name: &str, window: Window) -> Result<u64, StoreError> {
        let select =
            sqlx::query_scalar("SELECT count FROM counters WHERE name = $1 AND ends_at = $2");
        let count: Option<i64> = select
            .bind(name)
            .bind(window.ends_at)
            .fetch_optional(&mut *self.connect(Reach::Installation).await?)
            .await?;
        Ok(count.unwrap_or_default().unsigned_abs())
    }

    pub async fn reset_count(&self, name: &str) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM counters WHERE name = $1")
            .bind(name)
            .execute(&mut *self.connect(Reach::Installation).await?)
            .await?;
        Ok(())
    }

    /// Removes rows whose time is over. None of them has any effect by then.
    pub async fn remove_expired(&self) -> Result<(), StoreError> {
        const HOUR: i64 = 60 * 60 * 1000;
        const WEEK: i64 = 7 * 24 * HOUR;
        for (table, condition, moment) in [
            ("counters", "ends_at < $1", now()),
            ("tokens", "expires_at < $1", now()),
            ("kept_prompts", "expires_at < $1", now()),
            ("invitations", "expires_at < $1", now()),
            ("uploads", "stage IN ('ready', 'failed') AND created_at < $1", now() - WEEK),
        ] {
            let delete = statement(format!("DELETE FROM {table} WHERE {condition}"));
            delete.bind(moment).execute(&mut *self.connect(Reach::Installation).await?).await?;
        }
        self.remove_scratch_chats_before(now() - HOUR).await
    }
}
