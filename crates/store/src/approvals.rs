//! Actions that a model proposed, which wait for their user's word and then run at most once.

use jiff::Timestamp;
use lazaret_guard::Origins;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::sql::{
    found, from_word, list, now, readable, readable_revisions, rows_of, statement, time,
};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Denied,
    Used,
    /// It expired, lost a source, or was refused at its commit.
    Lapsed,
}

/// An approval as it stands now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApprovalRecord<A> {
    pub kind: String,
    pub status: ApprovalStatus,
    /// It is there for as long as the approval is pending or approved.
    pub action: Option<A>,
    /// The user may still read all that the action's words came from.
    pub may_be_shown: bool,
    pub fingerprint: String,
    pub expires_at: Timestamp,
    pub reviewed_at: Option<Timestamp>,
}

type ApprovalRow = (String, String, Option<String>, i64, String, i64, Option<i64>);

/// Binds who acts, and for which tenant, to every field of the action.
fn fingerprint(Principal { tenant, user }: Principal, id: ApprovalId, action: &str) -> String {
    blake3::hash(format!("{tenant} {user} {id} {action}").as_bytes()).to_string()
}

fn own(principal: Principal) -> String {
    format!("tenant_id = {} AND user_id = {}", principal.tenant.0, principal.user.0)
}

/// How many of an approval's origins the user has since lost the right to read, as a subquery.
fn origins_lost(principal: Principal) -> String {
    format!(
        "(SELECT COUNT(*) FROM approval_origins o WHERE o.approval_id = approvals.id AND NOT EXISTS (
            SELECT 1 FROM revisions r JOIN sources s ON s.id = r.source_id
            WHERE r.id = o.revision_id AND s.collection_id IN {}))",
        readable(principal)
    )
}

/// The user's own approvals that are in one of `states`, have not expired and have lost no origin.
fn open(principal: Principal, states: &'static str) -> String {
    format!(
        "{} AND state IN ({states}) AND action IS NOT NULL AND expires_at > {} AND {} = 0",
        own(principal),
        now(),
        origins_lost(principal)
    )
}

impl Store {
    /// Records an action as pending. `origins` are the revisions that its words came from.
    pub async fn propose<A: Serialize>(
        &self,
        principal: Principal,
        kind: &str,
        action: A,
        origins: &Origins,
        expires_at: Timestamp,
    ) -> Result<Approval<A>, StoreError> {
        let (id, json) = (ApprovalId::random(), serde_json::to_string(&action)?);
        let fingerprint = fingerprint(principal, id, &json);
        let mut transaction = self.write_to(principal, id.0).await?;
        sqlx::query(
            "UPDATE approvals SET action = NULL WHERE action IS NOT NULL AND expires_at <= $1",
        )
        .bind(Timestamp::now().as_millisecond())
        .execute(&mut *transaction)
        .await?;
        sqlx::query(
            "INSERT INTO approvals VALUES ($1, $2, $3, $4, $5, $6, 'pending', $7, NULL, NULL)",
        )
        .bind(id.0)
        .bind(principal.tenant.0)
        .bind(principal.user.0)
        .bind(kind)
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

    /// What waits to be decided or carried out, oldest first.
    pub async fn open_approvals(
        &self,
        principal: Principal,
    ) -> Result<Vec<ApprovalId>, StoreError> {
        let open = open(principal, "'pending', 'approved'");
        let select =
            rows_of(format!("SELECT id FROM approvals WHERE {open} ORDER BY expires_at, id"));
        let rows: Vec<(i64,)> =
            select.persistent(false).fetch_all(&mut *self.connect(principal).await?).await?;
        Ok(rows.into_iter().map(|(id,)| ApprovalId(id)).collect())
    }

    /// One of the user's own approvals. An action that does not match its fingerprint has lapsed.
    pub async fn approval<A: DeserializeOwned>(
        &self,
        principal: Principal,
        id: ApprovalId,
    ) -> Result<ApprovalRecord<A>, StoreError> {
        let sql = format!(
            "SELECT kind, state, action, {}, fingerprint, expires_at, reviewed_at FROM approvals
             WHERE id = $1 AND {}",
            origins_lost(principal),
            own(principal)
        );
        let row: ApprovalRow =
            rows_of(sql).bind(id.0).fetch_one(&mut *self.connect(principal).await?).await?;
        let (kind, state, action, lost, stored, expires_at, reviewed_at) = row;
        let action =
            action.filter(|json| expires_at > now() && fingerprint(principal, id, json) == stored);
        let status = match from_word(state)? {
            ApprovalStatus::Pending | ApprovalStatus::Approved if action.is_none() => {
                ApprovalStatus::Lapsed
            }
            status => status,
        };
        Ok(ApprovalRecord {
            kind,
            status,
            action: action.map(|json| serde_json::from_str(&json)).transpose()?,
            may_be_shown: lost == 0,
            fingerprint: stored,
            expires_at: time(expires_at),
            reviewed_at: reviewed_at.map(time),
        })
    }

    /// Records the user's decision on the open action with this fingerprint.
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
            open(principal, "'pending', 'approved'")
        );
        let query = statement(sql)
            .persistent(false)
            .bind(principal.user.0)
            .bind(Timestamp::now().as_millisecond());
        let changed = query
            .bind(id.0)
            .bind(fingerprint)
            .execute(&mut *self.connect(principal).await?)
            .await?
            .rows_affected();
        if changed == 1 { Ok(()) } else { Err(StoreError::NotFound) }
    }

    /// Uses up the approved action with this fingerprint. One caller succeeds, once.
    pub async fn redeem(
        &self,
        principal: Principal,
        id: ApprovalId,
        fingerprint: &str,
    ) -> Result<(), StoreError> {
        use_up(&mut *self.connect(principal).await?, principal, id, fingerprint).await
    }
}

pub(crate) async fn use_up(
    connection: &mut AnyConnection,
    principal: Principal,
    id: ApprovalId,
    fingerprint: &str,
) -> Result<(), StoreError> {
    let sql = format!(
        "UPDATE approvals SET state = 'used', action = NULL WHERE id = $1 AND fingerprint = $2 AND {}",
        open(principal, "'approved'")
    );
    found(statement(sql).persistent(false).bind(id.0).bind(fingerprint).execute(connection).await?)
}

/// Makes an approval lapse.
pub(crate) async fn withdraw(
    connection: &mut AnyConnection,
    principal: Principal,
    id: ApprovalId,
) -> Result<(), StoreError> {
    let sql = format!("UPDATE approvals SET action = NULL WHERE id = $1 AND {}", own(principal));
    found(statement(sql).bind(id.0).execute(connection).await?)
}

/// Erases the words that came from revisions which are being forgotten.
pub(crate) async fn erase_from(
    connection: &mut AnyConnection,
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
    use crate::database::tests::Scratch;

    const USER: Principal = Principal::LOCAL;
    const GONE: StoreError = StoreError::NotFound;

    async fn proposed(minutes: i64) -> (Scratch, Store, Approval<String>) {
        let scratch = Scratch::new().await;
        let store = scratch.store.clone();
        let expiry = Timestamp::now() + SignedDuration::from_mins(minutes);
        let approval = store
            .propose(USER, "query", "tide tables".into(), &Origins::new(), expiry)
            .await
            .unwrap();
        (scratch, store, approval)
    }

    #[tokio::test]
    async fn an_action_runs_once_and_only_after_its_own_user_approves_its_words() {
        let (_scratch, store, Approval { id, fingerprint, .. }) = proposed(15).await;
        let other = Principal { user: UserId(2), ..USER };
        assert_eq!(store.open_approvals(USER).await, Ok(vec![id]));
        assert_eq!(store.open_approvals(other).await, Ok(vec![]));
        assert_eq!(store.approval::<String>(other, id).await, Err(GONE));
        assert_eq!(store.redeem(USER, id, &fingerprint).await, Err(GONE));
        assert_eq!(store.decide(other, id, &fingerprint, Decision::Approve).await, Err(GONE));
        assert_eq!(store.decide(USER, id, "other words", Decision::Approve).await, Err(GONE));

        store.decide(USER, id, &fingerprint, Decision::Approve).await.unwrap();
        assert_eq!(store.redeem(other, id, &fingerprint).await, Err(GONE));
        let (first, second) = tokio::join!(
            store.redeem(USER, id, &fingerprint),
            store.redeem(USER, id, &fingerprint)
        );
        assert!(first.is_ok() != second.is_ok());
    }

    #[tokio::test]
    async fn an_approved_action_lapses_when_it_expires_or_its_words_change() {
        for change in ["expires_at = 0", r#"action = '"other words"'"#] {
            let (_scratch, store, Approval { id, fingerprint, .. }) = proposed(15).await;
            store.decide(USER, id, &fingerprint, Decision::Approve).await.unwrap();
            statement(format!("UPDATE approvals SET {change}"))
                .execute(&mut *store.connect(USER).await.unwrap())
                .await
                .unwrap();
            let record = store.approval::<String>(USER, id).await.unwrap();
            assert_eq!((record.status, record.action), (ApprovalStatus::Lapsed, None));
        }
    }

    #[tokio::test]
    async fn a_denied_or_expired_action_cannot_be_approved() {
        let (_scratch, store, denied) = proposed(15).await;
        store.decide(USER, denied.id, &denied.fingerprint, Decision::Deny).await.unwrap();
        assert_eq!(
            store.decide(USER, denied.id, &denied.fingerprint, Decision::Approve).await,
            Err(GONE)
        );

        let (_scratch, store, old) = proposed(-1).await;
        assert_eq!(
            store.decide(USER, old.id, &old.fingerprint, Decision::Approve).await,
            Err(GONE)
        );
    }
}
