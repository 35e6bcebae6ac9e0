//! Collections, and who they are shared with.

use crate::ApiError;
use aide::axum::routing::{delete_with, get_with};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::NoContent;
use lazaret_engine::store::StoreError;
use lazaret_engine::store::{
    Collection, CollectionChange, CollectionId, CollectionKind, Member, Role, UserId,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Done, Reply, Routes, doc};
use crate::app::App;
use crate::caller::{Manages, Reads, Writes};
use crate::extract::{Given, Id, Path, Query};
use crate::paging::{Listing, Paging};
use crate::{Email, Name};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/collections",
            get_with(list, doc("List collections")).post_with(create, doc("Create a collection")),
        )
        .api_route(
            "/collections/{id}",
            get_with(get, doc("Get a collection"))
                .patch_with(change, doc("Rename a collection, or keep it to local models"))
                .delete_with(delete, doc("Delete a collection and its sources")),
        )
        .api_route(
            "/collections/{id}/members",
            get_with(members, doc("List who may read a collection"))
                .put_with(share, doc("Share a collection, or hand it over")),
        )
        .api_route(
            "/collections/{id}/members/{user}",
            delete_with(unshare, doc("Remove a member, or leave")),
        )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewCollection {
    name: Name,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CollectionEdit {
    name: Option<Name>,
    local_model_only: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sharing {
    /// Someone else in your tenant.
    email: Email,
    /// `owner` hands the collection over, and leaves you as an editor.
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
struct Membership {
    id: CollectionId,
    user: UserId,
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Collection> {
    paging.reply(app.store().collections(principal).await?)
}

async fn create(
    Writes(principal): Writes,
    State(app): State<App>,
    Given(new): Given<NewCollection>,
) -> Reply<Collection> {
    let id =
        app.store().create_collection(principal, new.name.as_str(), CollectionKind::Files).await?;
    Ok(Json(app.store().collection(principal, id, Role::Owner).await?))
}

async fn get(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
) -> Reply<Collection> {
    Ok(Json(app.store().collection(principal, id, Role::Reader).await?))
}

async fn change(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
    Given(edit): Given<CollectionEdit>,
) -> Reply<Collection> {
    let change = CollectionChange {
        name: edit.name.as_ref().map(Name::as_str),
        local_model_only: edit.local_model_only,
    };
    app.store().change_collection(principal, id, change).await?;
    Ok(Json(app.store().collection(principal, id, Role::Owner).await?))
}

async fn delete(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
) -> Done {
    app.base.delete_collection(principal, id).await?;
    Ok(NoContent)
}

async fn members(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
    Query(paging): Query<Paging>,
) -> Listing<Member> {
    paging.reply(app.store().members(principal, id).await?)
}

async fn share(
    Manages(caller): Manages,
    State(app): State<App>,
    Id(id): Id<CollectionId>,
    Given(sharing): Given<Sharing>,
) -> Done {
    let principal = caller.account.principal();
    app.store().collection(principal, id, Role::Owner).await?;
    match app.store().share(principal, id, sharing.email.as_str(), sharing.role).await {
        // The same words for an account in another tenant, so that none can be probed for.
        Err(StoreError::NotFound) => Err(ApiError::new(
            StatusCode::NOT_FOUND,
            "no_such_user",
            "nobody else here has that address; an operator can invite them first",
        )),
        outcome => Ok(outcome.map(|()| NoContent)?),
    }
}

async fn unshare(
    Manages(caller): Manages,
    State(app): State<App>,
    Path(membership): Path<Membership>,
) -> Done {
    app.store().unshare(caller.account.principal(), membership.id, membership.user).await?;
    Ok(NoContent)
}
