//! What a model proposed: seeing it, deciding on it, and saving an approved note.

use aide::axum::routing::{get_with, post_with};
use axum::extract::State;
use axum::{Extension, Json};
use lazaret_engine::approval::ApprovalView;
use lazaret_engine::notes::{Commit, Note};
use lazaret_engine::store::{ApprovalId, Decision, RequestId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Reply, Routes, doc};
use crate::Name;
use crate::app::App;
use crate::caller::{Approves, Reads, Writes};
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Page, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/approvals", get_with(list, doc("List your open approvals")))
        .api_route("/approvals/{id}", get_with(get, doc("See exactly what is proposed")))
        .api_route("/approvals/{id}/decision", post_with(decide, doc("Approve or deny a proposal")))
        .api_route("/approvals/{id}/commit", post_with(commit, doc("Save an approved note")))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Decided {
    /// That of the proposal which you were shown.
    fingerprint: String,
    decision: Decision,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Committed {
    /// That of the note which you approved.
    fingerprint: String,
    /// Your own name for this commit. Sent again with the same, it gives the same note.
    idempotency_key: Name,
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<ApprovalView> {
    let engine = app.engine().await?;
    let open = paging.of(app.store().open_approvals(principal).await?);
    let mut items = Vec::new();
    for id in open.items {
        items.push(engine.approval(principal, id).await?);
    }
    Ok(Json(Page { items, total: open.total }))
}

async fn get(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<ApprovalId>,
) -> Reply<ApprovalView> {
    Ok(Json(app.engine().await?.approval(principal, id).await?))
}

async fn decide(
    (Approves(principal), Reads(_)): (Approves, Reads),
    State(app): State<App>,
    Id(id): Id<ApprovalId>,
    Extension(request): Extension<RequestId>,
    Given(decided): Given<Decided>,
) -> Reply<ApprovalView> {
    let engine = app.engine().await?;
    engine.decide(request, principal, id, &decided.fingerprint, decided.decision).await?;
    Ok(Json(engine.approval(principal, id).await?))
}

async fn commit(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(approval): Id<ApprovalId>,
    Given(given): Given<Committed>,
) -> Reply<Note> {
    let commit = Commit {
        approval,
        fingerprint: &given.fingerprint,
        idempotency_key: given.idempotency_key.as_str(),
    };
    Ok(Json(app.engine().await?.commit_note(principal, commit).await?))
}
