//! Sources: listing, downloading, releasing and deleting them.

use aide::axum::routing::{get_with, put_with};
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, NoContent, Response};
use lazaret_engine::SourceSummary;
use lazaret_engine::release::{Preview, Terms};
use lazaret_engine::store::{CollectionId, Principal, Role, Source, SourceId, Standing};
use lazaret_engine::tables::Conventions;
use lazaret_guard::RevisionId;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Done, Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::{Approves, Reads, Writes};
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Page, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/collections/{id}/sources",
            get_with(list, doc("List the sources in a collection")),
        )
        .api_route(
            "/sources/{id}",
            get_with(get, doc("Get a source"))
                .delete_with(delete, doc("Delete a file with all its members and revisions")),
        )
        .api_route(
            "/sources/{id}/conventions",
            put_with(settle, doc("Settle how dates and numbers are read")),
        )
        .api_route("/sources/{id}/revisions", get_with(revisions, doc("List a source's revisions")))
        .api_route(
            "/revisions/{id}",
            get_with(revision, doc("Get a source as it was at one revision")),
        )
        .api_route(
            "/revisions/{id}/original",
            get_with(original, |op| {
                op.with(doc("Download the file that was given")).response::<200, Bytes>()
            }),
        )
        .api_route(
            "/revisions/{id}/release",
            get_with(preview, doc("See what a release would admit"))
                .put_with(release, doc("Release a source's present revision"))
                .delete_with(take_back, doc("Take a release back")),
        )
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    /// Only sources with this in their name, in any letter case.
    name: Option<String>,
    standing: Option<Standing>,
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(collection): Id<CollectionId>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Listing<SourceSummary> {
    app.store().collection(principal, collection, Role::Reader).await?;
    let name = filter.name.unwrap_or_default();
    let mut sources = app.base.sources_named(principal, collection, &name).await?;
    sources
        .retain(|source| filter.standing.is_none_or(|standing| standing == source.review.standing));
    summaries(&app, principal, paging.of(sources)).await
}

async fn summaries(app: &App, principal: Principal, page: Page<Source>) -> Listing<SourceSummary> {
    let mut items = Vec::new();
    for source in &page.items {
        items.push(app.base.summarise(principal, source).await?);
    }
    Ok(Json(Page { items, total: page.total }))
}

async fn get(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<SourceId>,
) -> Reply<SourceSummary> {
    let source = app.store().source(principal, id).await?;
    Ok(Json(app.base.summarise(principal, &source).await?))
}

async fn delete(Writes(principal): Writes, State(app): State<App>, Id(id): Id<SourceId>) -> Done {
    app.base.forget(principal, &[id]).await?;
    Ok(NoContent)
}

async fn settle(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<SourceId>,
    Given(conventions): Given<Conventions>,
) -> Done {
    app.store().settle(principal, id, conventions).await?;
    Ok(NoContent)
}

async fn revisions(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<SourceId>,
    Query(paging): Query<Paging>,
) -> Listing<SourceSummary> {
    let revisions = app.store().history(principal, id).await?;
    if revisions.is_empty() {
        return Err(ApiError::not_found());
    }
    summaries(&app, principal, paging.of(revisions)).await
}

async fn revision(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
) -> Reply<SourceSummary> {
    let source = app.store().revision(principal, id).await?;
    Ok(Json(app.base.summarise(principal, &source).await?))
}

/// Always a download of plain bytes: a browser must never render a source on this origin.
async fn original(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
) -> Result<Response, ApiError> {
    let (name, bytes) = app.base.original(principal, id).await?;
    Ok(download(&name, bytes))
}

pub(super) fn download(name: &str, bytes: impl Into<Bytes>) -> Response {
    let disposition =
        format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox".to_owned()),
    ];
    (headers, bytes.into()).into_response()
}

async fn preview(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
    Query(terms): Query<Terms>,
) -> Reply<Preview> {
    let source = app.store().revision(principal, id).await?;
    Ok(Json(app.engine().await?.preview_release(principal, &source, terms).await?))
}

async fn release(
    Approves(principal): Approves,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
    Given(terms): Given<Terms>,
) -> Reply<SourceSummary> {
    set_release(&app, principal, id, Some(terms)).await
}

async fn take_back(
    Approves(principal): Approves,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
) -> Reply<SourceSummary> {
    set_release(&app, principal, id, None).await
}

/// It names a revision, so that it cannot admit an upload that arrived after the person looked.
async fn set_release(
    app: &App,
    principal: Principal,
    id: RevisionId,
    terms: Option<Terms>,
) -> Reply<SourceSummary> {
    let source = app.store().revision(principal, id).await?;
    let released = app.engine().await?.release(principal, &source, terms).await?;
    Ok(Json(app.base.summarise(principal, &released).await?))
}
