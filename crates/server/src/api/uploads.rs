//! Files on their way in.

use aide::axum::routing::get_with;
use aide::transform::TransformOperation;
use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use lazaret_engine::store::{CollectionId, Role, Upload, UploadId};
use lazaret_engine::{EngineError, Refusal};
use lazaret_read::Limit;
use percent_encoding::percent_decode;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;

use super::{Reply, Routes, doc};
use crate::ApiError;
use crate::app::App;
use crate::caller::{Reads, Writes};
use crate::extract::{Id, Query};
use crate::fields::FileName;
use crate::paging::{Listing, Paging};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/collections/{id}/uploads",
            get_with(list, doc("List your recent uploads to a collection"))
                .post_with(upload, |op| {
                    op.with(takes_a_file("Upload a file")).response::<202, Json<Upload>>()
                }),
        )
        .api_route("/uploads/{id}", get_with(get, doc("Follow an upload")))
}

/// Describes an operation whose body is a file.
pub(super) fn takes_a_file(
    summary: &'static str,
) -> impl FnOnce(TransformOperation) -> TransformOperation {
    let how =
        "The body is the file itself. `X-Pdf-Password`, percent-encoded, opens an encrypted PDF.";
    move |operation| operation.with(doc(summary)).description(how).input::<Bytes>()
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Named {
    /// Its ending tells the file's type. The same name again makes a new revision.
    pub name: FileName,
}

pub(super) fn pdf_password(headers: &HeaderMap) -> Option<SecretString> {
    let encoded = headers.get("x-pdf-password")?;
    Some(percent_decode(encoded.as_bytes()).decode_utf8_lossy().into_owned().into())
}

/// Refuses, before a byte of it is stored, a body that cannot be a file within the limit.
pub(super) fn check_file_headers(app: &App, headers: &HeaderMap) -> Result<(), ApiError> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if header(header::CONTENT_TYPE).starts_with("multipart/form-data") {
        let message = "send the file itself as the body, not a form";
        return Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_a_file", message));
    }
    let length = header(header::CONTENT_LENGTH).parse().unwrap_or_default();
    let within_limit = app.base.settings().limits.check(Limit::FileMb, length);
    Ok(within_limit.map_err(|error| EngineError::from(Refusal::from(error)))?)
}

async fn upload(
    Writes(principal): Writes,
    State(app): State<App>,
    Id(collection): Id<CollectionId>,
    Query(Named { name }): Query<Named>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Upload>), ApiError> {
    check_file_headers(&app, &headers)?;
    let _turn = app.limits.turn_to_upload(principal.user())?;
    let (password, body) = (pdf_password(&headers), body.into_data_stream());
    let upload = app.base.upload(principal, collection, name.as_str(), password, body).await?;
    Ok((StatusCode::ACCEPTED, Json(upload)))
}

async fn get(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(id): Id<UploadId>,
) -> Reply<Upload> {
    Ok(Json(app.store().upload(principal, id).await?))
}

async fn list(
    Reads(principal): Reads,
    State(app): State<App>,
    Id(collection): Id<CollectionId>,
    Query(paging): Query<Paging>,
) -> Listing<Upload> {
    app.store().collection(principal, collection, Role::Reader).await?;
    paging.reply(app.store().uploads(principal, collection).await?)
}
