//! Looking at a revision, and the inbox of those that wait for a look.

use aide::axum::routing::{get_with, post_with};
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, NoContent, Response};
use lazaret_engine::inbox::InboxItem;
use lazaret_engine::store::Topic;
use lazaret_engine::viewer::{Content, Whereabouts};
use lazaret_guard::RevisionId;
use lazaret_read::{Spot, View};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Done, Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Given, Id, Path, Query};
use crate::paging::{Listing, Page, Paging};

pub(super) fn routes() -> Routes {
    let drawn =
        "A PNG that the server drew. `X-Page-Size` is the page's width and height in points.";
    Routes::new()
        .api_route(
            "/revisions/{id}/content",
            get_with(content, doc("Read a revision, with hidden and flagged text in place")),
        )
        .api_route("/revisions/{id}/locate", post_with(locate, doc("Find where a citation is")))
        .api_route(
            "/revisions/{id}/pages/{page}",
            get_with(page, |op| {
                op.with(doc("See a PDF's page, or an image"))
                    .description(drawn)
                    .response::<200, Bytes>()
            }),
        )
        .api_route("/inbox", get_with(inbox, doc("List held sources and doubtful tables")))
        .api_route("/inbox/dismissals", post_with(dismiss, doc("Clear an item from your inbox")))
}

/// The fields of these names in a citation.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Cited {
    spot: Spot,
    range: std::ops::Range<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct PageOf {
    id: RevisionId,
    /// From 1.
    page: u32,
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    topic: Option<Topic>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Dismissal {
    revision: RevisionId,
    topic: Topic,
}

async fn content(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
    Query(paging): Query<Paging>,
) -> Reply<Content> {
    let _turn = app.limits.turn(principal.user())?;
    Ok(Json(app.engine().await?.content(principal, id, paging.offset(), paging.limit()).await?))
}

async fn locate(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<RevisionId>,
    Given(cited): Given<Cited>,
) -> Reply<Whereabouts> {
    let _turn = app.limits.turn(principal.user())?;
    Ok(Json(app.engine().await?.locate(principal, id, cited.spot, cited.range).await?))
}

async fn page(
    Reads(principal): Reads,
    State(app): State<App>,
    Path(wanted): Path<PageOf>,
) -> Result<Response, ApiError> {
    let _turn = app.limits.turn(principal.user())?;
    let View { png, size: (width, height) } =
        app.engine().await?.page(principal, wanted.id, wanted.page).await?;
    let headers =
        [("content-type", "image/png".into()), ("x-page-size", format!("{width} {height}"))];
    Ok((headers, png).into_response())
}

async fn inbox(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Listing<InboxItem> {
    let _turn = app.limits.turn(principal.user())?;
    let Page { items: waiting, total } =
        paging.of(app.engine().await?.inbox(principal, filter.topic).await?);
    let mut items = Vec::new();
    for item in waiting {
        items.push(app.base.inbox_item(principal, item).await?);
    }
    Ok(Json(Page { items, total }))
}

async fn dismiss(
    Writes(principal): Writes,
    State(app): State<App>,
    Given(dismissal): Given<Dismissal>,
) -> Done {
    app.store().dismiss(principal, dismissal.revision, dismissal.topic).await?;
    Ok(NoContent)
}
