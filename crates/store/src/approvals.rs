//! Actions that a model proposed, which wait for their user's word and then run at most once.

use jiff::Timestamp;
use lazaret_guard::Origins;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;

use crate::sql::{list, readable_revisions, statement};
use crate::{ApprovalId, Principal, Store, StoreError};

/// One proposed action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approval<A> {
    pub id: ApprovalId,
    pub action: A,
    /// A hash of the action. A decision names it, and so covers exactly what was shown.
    pub fingerprint: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Approve,
    Deny,
}

/// The user's own approvals that are in `state`, have not expired, and came from nothing that the
/// user has since lost the right to read.
fn open(principal: Principal, state: &'static str) -> String {
    format!(
        "tenant_id = {} AND user_id = {} AND state = '{state}' AND action IS NOT NULL AND expires_at > {}
         AND NOT EXISTS (SELECT 1 FROM approval_origins o WHERE o.approval_id = approvals.id AND NOT EXISTS (
             SELECT 1 FROM revisions r JOIN sources s ON s.id = r.source_id
             WHERE r.id = o.revision_id AND s.collection_id IN {}))",
        principal.tenant.0,
        principal.user.0,
        Timestamp::now().as_millisecond(),
        crate::sql::readable(principal),
    )
}

impl Store {
    /// Records an action as pending. `origins` are the revisions that its words came from.
    pub async fn propose<A: Serialize>(
        &self,
        principal: Principal,
        action: A,
        origins: &Origins,
        expires_at: Timestamp,
    ) -> Result<Approval<A>, StoreError> {
        let (id, json) = (ApprovalId::random(), serde_json::to_string(&action)?);
        let fingerprint = blake3::hash(format!("{id} {json}").as_bytes()).to_string();
        let mut transaction = self.write().await?;
        sqlx::query(
            "UPDATE approvals SET action = NULL WHERE action IS NOT NULL AND expires_at <= $1",
        )
        .bind(Timestamp::now().as_millisecond())
        .execute(&mut *transaction)
        .await?;
        sqlx::query("INSERT INTO approvals VALUES ($1, $2, $3, $4, $5, 'pending', $6, NULL, NULL)")
            .bind(id.0)
            .bind(principal.tenant.0)
            .bind(principal.user.0)
            .bind(json)
            .bind(&fingerprint)
            .bind(expires_at.as_millisecond())
            .execute(&mut *transaction)
            .await?;
        let readable = readable_revisions(principal, origins.iter().copied());
        let sql =
            format!("INSERT INTO approval_origins SELECT {}, id FROM {readable} AS readable", id.0);
        if statement(sql).execute(&mut *transaction).await?.rows_affected() != origins.len() as u64
        {
            return Err(StoreError::NotFound);
        }
        transaction.commit().await?;
        Ok(Approval { id, action, fingerprint, expires_at })
    }

    /// What waits for the user's decision, oldest first.
    pub async fn pending<A: DeserializeOwned>(
        &self,
        principal: Principal,
    ) -> Result<Vec<Approval<A>>, StoreError> {
        let sql = format!(
            "SELECT id, action, fingerprint, expires_at FROM approvals WHERE {} ORDER BY expires_at",
            open(principal, "pending")
        );
        let rows = statement(sql).persistent(false).fetch_all(&self.pool).await?;
        rows.iter()
            .map(|row| {
                Ok(Approval {
                    id: ApprovalId(row.try_get(0)?),
                    action: serde_json::from_str(row.try_get(1)?)?,
                    fingerprint: row.try_get(2)?,
                    expires_at: Timestamp::from_millisecond(row.try_get(3)?)
                        .map_err(|_| StoreError::Damaged)?,
                })
            })
            .collect()
    }

    /// Records the user's decision on a pending action with this fingerprint.
    pub async fn decide(
        &self,
        principal: Principal,
        id: ApprovalId,
        fingerprint: &str,
        decision: Decision,
    ) -> Result<(), StoreError> {
        let change = match decision {
            Decision::Approve => "state = 'approved'",
            Decision::Deny => "state = 'denied', action = NULL",
        };
        let sql = format!(
            "UPDATE approvals SET {change}, reviewer_id = $1, reviewed_at = $2
             WHERE id = $3 AND fingerprint = $4 AND {}",
            open(principal, "pending")
        );
        let query = statement(sql)
            .persistent(false)
            .bind(principal.user.0)
            .bind(Timestamp::now().as_millisecond());
        let changed = query.bind(id.0).bind(fingerprint).execute(&self.pool).await?.rows_affected();
        if changed == 1 { Ok(()) } else { Err(StoreError::NotFound) }
    }

    /// Gives an approved action to one caller, once.
    pub async fn redeem<A: DeserializeOwned>(
        &self,
        principal: Principal,
        id: ApprovalId,
    ) -> Result<A, StoreError> {
        let mut transaction = self.write().await?;
        let sql = format!(
            "UPDATE approvals SET state = 'used' WHERE id = $1 AND {} RETURNING action",
            open(principal, "approved")
        );
        let row = statement(sql).persistent(false).bind(id.0).fetch_one(&mut *transaction).await?;
        let action = serde_json::from_str(row.try_get(0)?)?;
        let erase = sqlx::query("UPDATE approvals SET action = NULL WHERE id = $1");
        erase.bind(id.0).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(action)
    }
}

/// Erases the words that came from revisions which are being forgotten.
pub(crate) async fn erase_from(
    connection: &mut sqlx::AnyConnection,
    revisions: &[lazaret_guard::RevisionId],
) -> Result<(), StoreError> {
    let sql = format!(
        "UPDATE approvals SET action = NULL WHERE action IS NOT NULL
         AND id IN (SELECT approval_id FROM approval_origins WHERE revision_id IN {})",
        list(revisions.iter().map(|id| id.0))
    );
    statement(sql).persistent(false).execute(connection).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;
    use crate::UserId;

    const USER: Principal = Principal::LOCAL;
    const GONE: StoreError = StoreError::NotFound;

    async fn proposed(minutes: i64) -> (tempfile::TempDir, Store, Approval<String>) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).await.unwrap();
        let expiry = Timestamp::now() + SignedDuration::from_mins(minutes);
        let approval =
            store.propose(USER, "tide tables".into(), &Origins::new(), expiry).await.unwrap();
        (folder, store, approval)
    }

    #[tokio::test]
    async fn an_action_runs_once_and_only_after_its_own_user_approves_its_words() {
        let (_folder, store, Approval { id, fingerprint, .. }) = proposed(15).await;
        let other = Principal { user: UserId(2), ..USER };
        assert_eq!(store.pending::<String>(USER).await.unwrap()[0].action, "tide tables");
        assert_eq!(store.pending::<String>(other).await, Ok(vec![]));
        assert_eq!(store.redeem::<String>(USER, id).await, Err(GONE));
        assert_eq!(store.decide(other, id, &fingerprint, Decision::Approve).await, Err(GONE));
        assert_eq!(store.decide(USER, id, "other words", Decision::Approve).await, Err(GONE));

        store.decide(USER, id, &fingerprint, Decision::Approve).await.unwrap();
        assert_eq!(store.redeem::<String>(other, id).await, Err(GONE));
        let (first, second) =
            tokio::join!(store.redeem::<String>(USER, id), store.redeem::<String>(USER, id));
        assert_eq!(Vec::from_iter(first.into_iter().chain(second)), ["tide tables"]);
    }

    #[tokio::test]
    async fn a_denied_or_expired_action_cannot_be_approved() {
        let (_folder, store, denied) = proposed(15).await;
        store.decide(USER, denied.id, &denied.fingerprint, Decision::Deny).await.unwrap();
        assert_eq!(
            store.decide(USER, denied.id, &denied.fingerprint, Decision::Approve).await,
            Err(GONE)
        );

        let (_folder, store, old) = proposed(-1).await;
        assert_eq!(
            store.decide(USER, old.id, &old.fingerprint, Decision::Approve).await,
            Err(GONE)
        );
    }
}
