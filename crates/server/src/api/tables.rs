//! A collection's tables, and SQL over them.

use aide::axum::routing::{get_with, post_with};
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use lazaret_engine::store::{CollectionId, Principal};
use lazaret_engine::tables::{Audience, QueryResult, TableSet, TableSummary};
use lazaret_guard::Untrusted;
use schemars::JsonSchema;
use serde::Deserialize;

use super::ask::scope_of;
use super::sources::download;
use super::{Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::Reads;
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Paging};

const MOST_ROWS_SHOWN: usize = 10_000;

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/collections/{id}/tables", get_with(list, doc("List a collection's tables")))
        .api_route("/sql", post_with(query, doc("Query tables")))
        .api_route(
            "/sql/export",
            post_with(export, |op| {
                op.with(doc("Get all rows of a query as CSV")).response::<200, Bytes>()
            }),
        )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Statement {
    /// One SELECT, in SQLite's dialect.
    sql: String,
    collections: Vec<CollectionId>,
}

async fn tables(
    app: &App,
    principal: Principal,
    collections: &[CollectionId],
) -> Result<TableSet, ApiError> {
    let engine = app.engine().await?;
    let scope = scope_of(&engine, principal, collections).await?;
    Ok(engine.tables(&scope, Audience::Person).await?)
}

async fn run(
    app: &App,
    principal: Principal,
    statement: Statement,
    most_rows: usize,
) -> Result<QueryResult, ApiError> {
    let _turn = app.limits.turn(principal.user())?;
    let tables = tables(app, principal, &statement.collections).await?;
    let result =
        app.engine().await?.sql(&tables, &Untrusted::new(statement.sql, []), most_rows).await?;
    result.map_err(|error| {
        ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "bad_query", error.to_string())
    })
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(collection): Id<CollectionId>,
    Query(paging): Query<Paging>,
) -> Listing<TableSummary> {
    let _turn = app.limits.turn(principal.user())?;
    let tables = tables(&app, principal, &[collection]).await?;
    let summaries = tokio::task::spawn_blocking(move || tables.summaries());
    paging.reply(summaries.await.map_err(|_| ApiError::internal())?)
}

async fn query(
    Reads(principal): Reads,
    State(app): State<App>,
    Given(statement): Given<Statement>,
) -> Reply<QueryResult> {
    run(&app, principal, statement, MOST_ROWS_SHOWN).await.map(Json)
}

async fn export(
    Reads(principal): Reads,
    State(app): State<App>,
    Given(statement): Given<Statement>,
) -> Result<Response, ApiError> {
    let result = run(&app, principal, statement, usize::MAX).await?;
    let csv = tokio::task::spawn_blocking(move || result.to_csv());
    Ok(download("query.csv", csv.await.map_err(|_| ApiError::internal())?))
}
