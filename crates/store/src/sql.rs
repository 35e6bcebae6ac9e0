//! Pieces of SQL that mean the same in every database.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyQueryResult, AnyRow};
use sqlx::query::{Query, QueryAs};
use sqlx::{Any, AssertSqlSafe, FromRow};

use crate::{Principal, StoreError};

/// A statement put together from our own SQL and numbers. Text is always bound, never written in.
pub(crate) fn statement(sql: String) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(sql))
}

/// A [`statement`] whose rows are read as tuples.
pub(crate) fn rows_of<T>(sql: String) -> QueryAs<'static, Any, T, AnyArguments>
where
    T: for<'row> FromRow<'row, AnyRow>,
{
    sqlx::query_as(AssertSqlSafe(sql))
}

/// A change that touched no row was aimed at something missing, or someone else's.
pub(crate) fn found(result: AnyQueryResult) -> Result<(), StoreError> {
    if result.rows_affected() == 0 { Err(StoreError::NotFound) } else { Ok(()) }
}

/// A condition that keeps the rows which `principal` owns.
pub(crate) fn owned_by(Principal { tenant, user }: Principal) -> String {
    format!("tenant_id = {} AND owner_id = {}", tenant.0, user.0)
}

pub(crate) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub(crate) fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// The word that a plain enum is stored as: the one that the API shows.
pub(crate) fn word(value: impl Serialize) -> Result<String, StoreError> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}

pub(crate) fn from_word<T: DeserializeOwned>(word: String) -> Result<T, StoreError> {
    Ok(serde_json::from_value(word.into())?)
}

/// The ids of the collections that `principal` may read, as a subquery.
pub(crate) fn readable(principal: Principal) -> String {
    format!("({})", access(principal))
}

/// The ids of the collections that `principal` may change, as a subquery.
pub(crate) fn editable(principal: Principal) -> String {
    format!("({} AND may_edit = 1)", access(principal))
}

fn access(Principal { tenant, user }: Principal) -> String {
    format!(
        "SELECT collection_id FROM access WHERE tenant_id = {} AND user_id = {}",
        tenant.0, user.0
    )
}

/// Those of `revisions` that `principal` may read, as a subquery.
pub(crate) fn readable_revisions(
    principal: Principal,
    revisions: impl IntoIterator<Item = lazaret_guard::RevisionId>,
) -> String {
    format!(
        "(SELECT r.id FROM revisions r JOIN sources s ON s.id = r.source_id
          WHERE r.id IN {} AND s.collection_id IN {})",
        list(revisions.into_iter().map(|id| id.0)),
        readable(principal)
    )
}

/// A list for `IN`. Numbers are written out, since a scope can pass the limit on parameters.
pub(crate) fn list(ids: impl IntoIterator<Item = i64>) -> String {
    let ids: Vec<_> = ids.into_iter().map(|id| id.to_string()).collect();
    if ids.is_empty() { "(NULL)".into() } else { format!("({})", ids.join(",")) }
}

/// `($1,$2),($3,$4)`, for `rows` rows of `columns` values.
pub(crate) fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        let cells: Vec<_> =
            (1..=columns).map(|cell| format!("${}", row * columns + cell)).collect();
        format!("({})", cells.join(","))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(",")
}

/// Text as both databases can hold it: PostgreSQL has no room for a NUL.
pub(crate) fn text(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// What a name is looked up by. PostgreSQL cannot index a long name itself.
pub(crate) fn digest(name: &str) -> String {
    hex::encode(blake3::hash(name.as_bytes()).as_bytes().split_at(16).0)
}
