//! Notebooks, and the notes that have been saved in them.

use aide::axum::routing::get_with;
use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use lazaret_engine::notes::Note;
use lazaret_engine::store::{Collection, CollectionId, NoteId, Role};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Done, Reply, Routes, doc};
use crate::Name;
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Page, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/notebooks",
            get_with(notebooks, doc("List notebooks")).post_with(create, doc("Create a notebook")),
        )
        .api_route("/notebooks/{id}/notes", get_with(list, doc("List the notes in a notebook")))
        .api_route(
            "/notes/{id}",
            get_with(get, doc("Get a note"))
                .put_with(edit, doc("Edit your note"))
                .delete_with(delete, doc("Delete a note")),
        )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewNotebook {
    name: Name,
    /// Keep its notes as files, under the operator's `notes_root`. It can then never be shared.
    #[serde(default)]
    folder: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoteEdit {
    title: String,
    body: String,
}

async fn notebooks(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Collection> {
    paging.reply(app.store().notebooks(principal).await?)
}

async fn create(
    Writes(principal): Writes,
    State(app): State<App>,
    Given(new): Given<NewNotebook>,
) -> Reply<Collection> {
    Ok(Json(app.engine().await?.create_notebook(principal, new.name.as_str(), new.folder).await?))
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
    Query(paging): Query<Paging>,
) -> Listing<Note> {
    let engine = app.engine().await?;
    app.store().notebook(principal, id, Role::Reader).await?;
    let records = paging.of(app.store().notes(principal, id).await?);
    let mut items = Vec::new();
    for record in records.items {
        items.push(engine.open_note(principal, record).await?);
    }
    Ok(Json(Page { items, total: records.total }))
}

async fn get(Reads(principal): Reads, State(app): State<App>, Id(id): Id<NoteId>) -> Reply<Note> {
    Ok(Json(app.engine().await?.note(principal, id).await?))
}

async fn edit(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<NoteId>,
    Given(edit): Given<NoteEdit>,
) -> Reply<Note> {
    Ok(Json(app.engine().await?.edit_note(principal, id, &edit.title, &edit.body).await?))
}

async fn delete(Writes(principal): Writes, State(app): State<App>, Id(id): Id<NoteId>) -> Done {
    app.engine().await?.delete_note(principal, id).await?;
    Ok(NoContent)
}
