//! The audit log, and the prompts that may be kept beside it.

use std::time::Duration;

use jiff::Timestamp;
use lazaret_guard::Origins;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::database::Reach;
use crate::sql::{from_word, now, readable_revisions, rows_of, statement, time, word};
use crate::{EventId, Operator, Principal, RequestId, Store, StoreError, TenantId, UserId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditKind {
    /// A request was refused or failed.
    Stopped,
    /// A request changed something.
    Changed,
    /// A question was answered. Its detail is the trace, without any text.
    Answered,
    /// A question ended with no answer.
    Unanswered,
    /// Something that a model proposed waits for its user.
    ProposalMade,
    /// Something that a model proposed was refused, by code or by its user, and did not run.
    ProposalBlocked,
    /// Something that a model proposed was approved, and done.
    ActionCompleted,
    /// An operator read a request's kept prompts.
    PromptsRead,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AuditEvent {
    pub id: EventId,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub request: RequestId,
    pub tenant: Option<TenantId>,
    pub user: Option<UserId>,
    pub kind: AuditKind,
    /// The policy version at the time.
    pub policy: String,
    /// Ids, counts and codes.
    pub detail: serde_json::Value,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct AuditFilter {
    pub request: Option<RequestId>,
    pub user: Option<UserId>,
    pub kind: Option<AuditKind>,
}

type EventRow = (i64, i64, i64, Option<i64>, Option<i64>, String, String, String);

impl AuditEvent {
    /// An event of this moment. `actor` is `None` for someone who has not signed in.
    pub fn new(
        request: RequestId,
        actor: Option<Principal>,
        kind: AuditKind,
        policy: String,
        detail: serde_json::Value,
    ) -> Self {
        let (tenant, user) = actor.map(|actor| (actor.tenant, actor.user)).unzip();
        Self {
            id: EventId::random(),
            at: Timestamp::now(),
            request,
            tenant,
            user,
            kind,
            policy,
            detail,
        }
    }

    pub(crate) async fn insert(&self, connection: &mut AnyConnection) -> Result<(), StoreError> {
        sqlx::query("INSERT INTO audit_events VALUES ($1, $2, $3, $4, $5, $6, $7, $8)")
            .bind(self.id.0)
            .bind(self.at.as_microsecond())
            .bind(self.request.0)
            .bind(self.tenant.map(|id| id.0))
            .bind(self.user.map(|id| id.0))
            .bind(word(self.kind)?)
            .bind(&self.policy)
            .bind(self.detail.to_string())
            .execute(connection)
            .await?;
        Ok(())
    }

    fn from_row(
        (id, at, request, tenant, user, kind, policy, detail): EventRow,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            id: EventId(id),
            at: time(at / 1000),
            request: RequestId(request),
            tenant: tenant.map(TenantId),
            user: user.map(UserId),
            kind: from_word(kind)?,
            policy,
            detail: serde_json::from_str(&detail)?,
        })
    }
}

impl Store {
    pub async fn record(&self, event: &AuditEvent) -> Result<(), StoreError> {
        event.insert(&mut *self.connect(Reach::Installation).await?).await
    }

    /// One page of events, the latest first, and how many there are in all.
    pub async fn audit_events(
        &self,
        by: Operator,
        filter: AuditFilter,
        offset: usize,
        limit: usize,
    ) -> Result<(Vec<AuditEvent>, usize), StoreError> {
        let mut matching = "FROM audit_events WHERE 1 = 1".to_owned();
        matching.extend(filter.request.map(|id| format!(" AND request_id = {}", id.0)));
        matching.extend(filter.user.map(|id| format!(" AND user_id = {}", id.0)));
        matching
            .extend(filter.kind.map(word).transpose()?.map(|kind| format!(" AND kind = '{kind}'")));
        let (total,): (i64,) = rows_of(format!("SELECT COUNT(*) {matching}"))
            .fetch_one(&mut *self.connect(by).await?)
            .await?;
        let page = rows_of(format!(
            "SELECT * {matching} ORDER BY at DESC, id LIMIT {limit} OFFSET {offset}"
        ));
        let events = page
            .fetch_all(&mut *self.connect(by).await?)
            .await?
            .into_iter()
            .map(AuditEvent::from_row);
        Ok((events.collect::<Result<_, _>>()?, total as usize))
    }

    pub async fn remove_audit_events_older_than(&self, age: Duration) -> Result<(), StoreError> {
        let oldest = Timestamp::now().saturating_sub(age).unwrap_or(Timestamp::MIN);
        let delete =
            sqlx::query("DELETE FROM audit_events WHERE at < $1").bind(oldest.as_microsecond());
        delete.execute(&mut *self.connect(Reach::Installation).await?).await?;
        Ok(())
    }

    /// Keeps a request's encrypted prompts until they expire, or one of their sources is deleted.
    pub async fn keep_prompts(
        &self,
        principal: Principal,
        request: RequestId,
        sealed: Vec<u8>,
        origins: &Origins,
        lifetime: Duration,
    ) -> Result<(), StoreError> {
        let mut transaction = self.write_to(principal, request.0).await?;
        let insert =
            sqlx::query("INSERT INTO kept_prompts VALUES ($1, $2, $3, $4)").bind(request.0);
        let insert =
            insert.bind(principal.user.0).bind(sealed).bind(now() + lifetime.as_millis() as i64);
        insert.execute(&mut *transaction).await?;
        let readable = readable_revisions(principal, origins.iter().copied());
        let link = statement(format!(
            "INSERT INTO kept_prompt_origins SELECT {}, id FROM {readable} AS r",
            request.0
        ));
        // A source that went meanwhile could never take these prompts with it, so they are not kept.
        if link.persistent(false).execute(&mut *transaction).await?.rows_affected()
            == origins.len() as u64
        {
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Gives a request's encrypted prompts, but only once `reading` is in the log.
    pub async fn kept_prompts(
        &self,
        by: Operator,
        request: RequestId,
        reading: &AuditEvent,
    ) -> Result<Vec<u8>, StoreError> {
        let select = sqlx::query_scalar(
            "SELECT sealed FROM kept_prompts WHERE request_id = $1 AND expires_at > $2",
        );
        let sealed =
            select.bind(request.0).bind(now()).fetch_one(&mut *self.connect(by).await?).await?;
        self.record(reading).await?;
        Ok(sealed)
    }
}
