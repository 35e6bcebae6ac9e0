//! The model, the tool switches and the stage; their history; and the audit log.

use aide::axum::routing::{get_with, post_with};
use axum::extract::State;
use axum::response::NoContent;
use axum::{Extension, Json};
use lazaret_engine::answer::{Trace, providers, tool_names};
use lazaret_engine::controls::{Controls, ControlsVersion, ModelChoice, Stage};
use lazaret_engine::store::{AuditEvent, AuditFilter, RequestId};
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::{Done, Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::{Operates, SignedIn};
use crate::extract::{Given, Id, Path, Query};
use crate::paging::{Listing, Page, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/abilities", get_with(abilities, doc("See what this server can do")))
        .api_route(
            "/settings",
            get_with(present, doc("Get the settings")).put_with(change, doc("Change the settings")),
        )
        .api_route("/settings/versions", get_with(history, doc("List earlier settings")))
        .api_route(
            "/settings/versions/{number}/restore",
            post_with(roll_back, doc("Roll the settings back")),
        )
        .api_route("/settings/model-test", post_with(test_model, doc("Try a model out")))
        .api_route("/audit", get_with(audit, doc("Read the audit log")))
        .api_route(
            "/audit/requests/{id}/prompts",
            get_with(prompts, |op| {
                op.with(doc("Read a request's kept prompts")).response::<200, Json<Trace>>()
            }),
        )
}

#[derive(Serialize, JsonSchema)]
struct Abilities {
    /// With none, answers are quotes.
    model: Option<String>,
    model_is_local: bool,
    providers: Vec<ProviderChoice>,
    stage: Stage,
    /// Whether a question may turn the web on.
    web: bool,
    tools: Vec<ToolSwitch>,
    largest_file_mb: u64,
    policy_version: String,
    version: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct ProviderChoice {
    /// The part of a model's name before the colon.
    name: &'static str,
    title: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct ToolSwitch {
    name: &'static str,
    on: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewControls {
    controls: Controls,
    /// Left out, the stored key stays for as long as the provider and its URL do.
    #[schemars(with = "Option<String>")]
    model_key: Option<SecretString>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ModelTrial {
    /// Left out, the one in the settings file.
    model: Option<ModelChoice>,
    #[schemars(with = "Option<String>")]
    model_key: Option<SecretString>,
}

#[derive(Serialize, JsonSchema)]
struct TrialResult {
    works: bool,
    /// Why not.
    cause: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Numbered {
    number: u32,
}

async fn abilities(_: SignedIn, State(app): State<App>) -> Reply<Abilities> {
    let engine = app.engine().await?;
    Ok(Json(Abilities {
        model: engine.settings().model.clone(),
        model_is_local: engine.models_are_local().unwrap_or_default(),
        providers: providers().map(|(name, title)| ProviderChoice { name, title }).collect(),
        web: engine.settings().web.enabled,
        stage: engine.controls().stage,
        tools: tool_names()
            .into_iter()
            .map(|name| ToolSwitch { name, on: engine.allows_tool(name) })
            .collect(),
        largest_file_mb: engine.settings().limits.file_mb,
        policy_version: engine.policy_version(),
        version: env!("CARGO_PKG_VERSION"),
    }))
}

async fn present(Operates(operator): Operates, State(app): State<App>) -> Reply<ControlsVersion> {
    Ok(Json(app.base.controls_history(operator).await?.into_iter().next().unwrap_or_default()))
}

async fn change(
    Operates(operator): Operates,
    State(app): State<App>,
    Given(new): Given<NewControls>,
) -> Done {
    app.base.set_controls(operator, new.controls, new.model_key).await?;
    Ok(NoContent)
}

async fn history(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<ControlsVersion> {
    paging.reply(app.base.controls_history(operator).await?)
}

async fn roll_back(
    Operates(operator): Operates,
    State(app): State<App>,
    Path(version): Path<Numbered>,
) -> Done {
    app.base.roll_back(operator, version.number).await?;
    Ok(NoContent)
}

async fn test_model(
    Operates(operator): Operates,
    State(app): State<App>,
    Given(trial): Given<ModelTrial>,
) -> Reply<TrialResult> {
    let engine = app.base.trying(operator, trial.model, trial.model_key).await?;
    let cause = engine.greet_model().await.err().map(|error| error.to_string());
    Ok(Json(TrialResult { works: cause.is_none(), cause }))
}

async fn audit(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<Paging>,
) -> Listing<AuditEvent> {
    let (items, total) =
        app.store().audit_events(operator, filter, paging.offset(), paging.limit()).await?;
    Ok(Json(Page { items, total }))
}

async fn prompts(
    Operates(operator): Operates,
    State(app): State<App>,
    Extension(reading): Extension<RequestId>,
    Id(about): Id<RequestId>,
) -> Result<axum::response::Response, ApiError> {
    let trace = app.engine().await?.kept_prompts(operator, reading, about).await?;
    Ok(axum::response::IntoResponse::into_response(Json(trace)))
}
