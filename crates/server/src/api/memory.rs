//! What a user asked to keep.

use aide::axum::routing::{get_with, put_with};
use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use lazaret_engine::store::{Memory, MemoryId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Done, Reply, Routes, doc};
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/memory",
            get_with(list, doc("List your memory"))
                .post_with(remember, doc("Keep something in memory"))
                .delete_with(clear, doc("Clear your memory")),
        )
        .api_route(
            "/memory/{id}",
            put_with(edit, doc("Edit a memory")).delete_with(forget, doc("Delete a memory")),
        )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Words {
    text: String,
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Memory> {
    paging.reply(app.store().memories(principal).await?)
}

async fn remember(
    Writes(principal): Writes,
    State(app): State<App>,
    Given(words): Given<Words>,
) -> Reply<Memory> {
    Ok(Json(app.base.remember(principal, &words.text).await?))
}

async fn edit(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<MemoryId>,
    Given(words): Given<Words>,
) -> Done {
    app.base.edit_memory(principal, id, &words.text).await?;
    Ok(NoContent)
}

async fn forget(Writes(principal): Writes, State(app): State<App>, Id(id): Id<MemoryId>) -> Done {
    app.store().forget_memory(principal, Some(id)).await?;
    Ok(NoContent)
}

async fn clear(Writes(principal): Writes, State(app): State<App>) -> Done {
    app.store().forget_memory(principal, None).await?;
    Ok(NoContent)
}
