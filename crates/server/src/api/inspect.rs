//! Reads or screens a posted file, and keeps nothing of it.

use aide::axum::routing::post_with;
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use lazaret_engine::inspect::{Inspected, Reading, Scan, TextFormat};
use lazaret_engine::store::{Origin, Principal};
use lazaret_engine::{Incoming, Work};
use schemars::JsonSchema;
use serde::Deserialize;

use super::uploads::{check_file_headers, pdf_password, takes_a_file};
use super::{Reply, Routes};
use crate::ApiError;
use crate::app::App;
use crate::caller::Reads;
use crate::extract::{Query, bytes};
use crate::fields::FileName;

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/read", post_with(read, takes_a_file("Read a file, and keep nothing")))
        .api_route("/scan", post_with(scan, takes_a_file("Screen a file, and keep nothing")))
}

#[derive(Deserialize, JsonSchema)]
struct ToRead {
    /// Its ending tells the file's type.
    name: FileName,
    #[serde(default)]
    format: TextFormat,
}

#[derive(Deserialize, JsonSchema)]
struct ToScan {
    /// Its ending tells the file's type.
    name: FileName,
}

async fn read(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(ToRead { name, format }): Query<ToRead>,
    headers: HeaderMap,
    body: Body,
) -> Reply<Reading> {
    match inspect(&app, principal, &name, &headers, body, move |file| file.reading(format)).await? {
        Reading::Refused { error, .. } => {
            Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "unreadable", error))
        }
        reading => Ok(Json(reading)),
    }
}

async fn scan(
    Reads(principal): Reads,
    State(app): State<App>,
    Query(ToScan { name }): Query<ToScan>,
    headers: HeaderMap,
    body: Body,
) -> Reply<Scan> {
    inspect(&app, principal, &name, &headers, body, Inspected::scan).await.map(Json)
}

async fn inspect<T: Send + 'static>(
    app: &App,
    principal: Principal,
    name: &FileName,
    headers: &HeaderMap,
    body: Body,
    report: impl FnOnce(Inspected) -> T + Send + 'static,
) -> Result<T, ApiError> {
    check_file_headers(app, headers)?;
    let _turn = app.limits.turn(principal.user())?;
    // Before the body, which is held in memory.
    let _place = app.base.place_for(Work::Program, principal).await?;
    let largest = app.base.settings().limits.file_mb.saturating_mul(1_000_000);
    let incoming = Incoming {
        key: name.as_str().into(),
        bytes: bytes(body, largest as usize, "limits.file_mb").await?.into(),
        origin: Origin::Upload,
        password: pdf_password(headers),
        content_type: None,
    };
    Ok(app.base.inspector().one(incoming, report).await?)
}
