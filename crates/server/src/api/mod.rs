//! The routes. One registration gives both a route and its entry in the OpenAPI document.

mod account;
mod approvals;
pub(crate) mod ask;
mod chats;
mod collections;
mod controls;
mod inspect;
mod memory;
mod notes;
mod operator;
mod session;
mod sources;
mod tables;
mod uploads;
mod viewer;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use aide::openapi::{OpenApi, SecurityScheme};
use aide::transform::{TransformOpenApi, TransformOperation};
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, NoContent, Response};
use axum::{Extension, Json, Router};
use lazaret_engine::store::Job;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::caller::{Operates, authenticate};
use crate::error::ErrorBody;
use crate::{ApiError, audit, door};

pub(crate) type Routes = ApiRouter<App>;
pub(crate) type Reply<T> = Result<Json<T>, ApiError>;
pub(crate) type Done = Result<NoContent, ApiError>;

pub(crate) fn router(app: App) -> Router {
    // A route is closed to strangers unless it stands in this first list.
    let public = Routes::new()
        .api_route("/health", get_with(health, doc("Say that the server is up")))
        .nest("/api/v1", tagged("Signing in", session::public_routes()))
        .route_layer(from_fn_with_state(app.clone(), audit::record));
    let api = Routes::new()
        .merge(tagged("Signing in", session::routes()))
        .merge(tagged("Your account", account::routes()))
        .merge(tagged("Collections", collections::routes()))
        .merge(tagged("Sources", uploads::routes().merge(sources::routes())))
        .merge(tagged("Asking", changing_nothing(ask::routes()).merge(chats::routes())))
        .merge(tagged("Reading sources", changing_nothing(viewer::routes())))
        .merge(tagged("Tables", changing_nothing(tables::routes())))
        .merge(tagged("Files that are not kept", changing_nothing(inspect::routes())))
        .merge(tagged("Notes and approvals", notes::routes().merge(approvals::routes())))
        .merge(tagged("Memory", memory::routes()))
        .merge(tagged("Operating", operator::routes().merge(controls::routes())));
    let closed = Routes::new()
        .api_route("/metrics", get_with(metrics, doc("Get metrics for Prometheus")))
        .nest("/api/v1", api)
        .merge(tagged("OpenAI-compatible", changing_nothing(crate::openai::routes())))
        .merge(changing_nothing(crate::mcp::routes()))
        .route_layer(from_fn_with_state(app.clone(), audit::record))
        .route_layer(from_fn_with_state(app.clone(), authenticate));

    let mut document = OpenApi::default();
    let router = public.merge(closed).finish_api_with(&mut document, describe);
    let document = Bytes::from(serde_json::to_vec(&document).unwrap_or_default());
    let document = ([(header::CONTENT_TYPE, "application/json")], document);
    router
        .route("/openapi.json", axum::routing::get(document))
        .merge(crate::web::routes())
        .fallback(async || ApiError::not_found())
        .layer(from_fn_with_state(app.clone(), door::admit))
        .with_state(app)
}

/// Gives an operation its summary, and an id made from that.
pub(crate) fn doc(summary: &'static str) -> impl FnOnce(TransformOperation) -> TransformOperation {
    move |operation| {
        let id = summary
            .to_lowercase()
            .replace(' ', "_")
            .replace(|c: char| !c.is_alphanumeric() && c != '_', "");
        operation.id(&id).summary(summary)
    }
}

/// For routes that take a body, and yet are no change for the audit log.
pub(crate) fn changing_nothing(routes: Routes) -> Routes {
    routes.route_layer(map_response(async |response: Response| {
        (Extension(audit::NoChange), response)
    }))
}

fn tagged(tag: &'static str, routes: Routes) -> Routes {
    routes.with_path_items(|path| path.tag(tag))
}

fn describe(api: TransformOpenApi) -> TransformOpenApi {
    let bearer = SecurityScheme::Http {
        scheme: "bearer".into(),
        bearer_format: None,
        description: Some("An access token or an API token.".into()),
        extensions: Default::default(),
    };
    api.title("Lazaret")
        .version(env!("CARGO_PKG_VERSION"))
        .security_scheme("token", bearer)
        .default_response_with::<Json<ErrorBody>, _>(|error| error.description("What went wrong."))
}

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
}

async fn health() -> Json<Health> {
    Json(Health { status: "ok" })
}

async fn metrics(_: Operates, State(app): State<App>) -> Result<Response, ApiError> {
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let waiting = app.store().backlog(Job::Read).await? + app.store().backlog(Job::Embed).await?;
    let text = app.metrics.encode(app.limits.turns_taken(), waiting);
    let text = text.map_err(|_| ApiError::internal())?;
    Ok(([(header::CONTENT_TYPE, media_type)], text).into_response())
}
