//! The history of what operators have set in the running server.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::Reach;
use crate::sql::{now, rows_of, time};
use crate::{Operator, Store, StoreError, UserId};

#[derive(Clone, Debug)]
pub struct SettingsVersion<T> {
    /// From 1.
    pub number: u32,
    pub changed_by: UserId,
    pub changed_at: Timestamp,
    pub body: T,
}

impl Store {
    /// The latest `most` versions, the newest first.
    pub async fn settings_versions<T: DeserializeOwned>(
        &self,
        most: u32,
    ) -> Result<Vec<SettingsVersion<T>>, StoreError> {
        let select =
            rows_of("SELECT * FROM settings_versions ORDER BY number DESC LIMIT $1".into());
        let version = |(number, by, at, body): (i64, i64, i64, String)| {
            let body = serde_json::from_str(&body)?;
            Ok(SettingsVersion {
                number: number as u32,
                changed_by: UserId(by),
                changed_at: time(at),
                body,
            })
        };
        select
            .bind(i64::from(most))
            .fetch_all(&mut *self.connect(Reach::Installation).await?)
            .await?
            .into_iter()
            .map(version)
            .collect()
    }

    /// Fails with `Conflict` if someone else has added version `number` first.
    pub async fn add_settings_version(
        &self,
        operator: Operator,
        number: u32,
        body: &impl Serialize,
    ) -> Result<(), StoreError> {
        let insert = sqlx::query("INSERT INTO settings_versions VALUES ($1, $2, $3, $4)")
            .bind(i64::from(number));
        let insert = insert.bind(operator.0.user.0).bind(now()).bind(serde_json::to_string(body)?);
        insert.execute(&mut *self.connect(operator).await?).await?;
        Ok(())
    }
}
