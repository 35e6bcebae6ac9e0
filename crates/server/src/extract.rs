//! Strict readers of a request's parts, which fail in our own words and never repeat a value.

use std::time::Duration;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::ApiError;
use crate::app::App;

pub(crate) const LARGEST_JSON_BODY: usize = 2_000_000;
const SLOWEST_BODY: Duration = Duration::from_secs(300);

/// A JSON body.
pub(crate) struct Given<T>(pub T);

pub(crate) struct Query<T>(pub T);

/// The parameters in a path. One that is malformed names nothing, like one that is missing.
pub(crate) struct Path<T>(pub T);

/// The one id in a path.
pub(crate) struct Id<T>(pub T);

#[derive(Deserialize, JsonSchema)]
struct IdParameter<T> {
    id: T,
}

/// A whole body of at most `limit` bytes.
pub(crate) async fn bytes(
    body: axum::body::Body,
    limit: usize,
    named: &str,
) -> Result<Bytes, ApiError> {
    let too_large = || {
        let message = format!("the body was cut short, or passes the limit of {named}");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    };
    let too_slow = || {
        ApiError::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "the body did not arrive in time")
    };
    let arrived = tokio::time::timeout(SLOWEST_BODY, axum::body::to_bytes(body, limit)).await;
    arrived.map_err(|_| too_slow())?.map_err(|_| too_large())
}

impl<T: DeserializeOwned> FromRequest<App> for Given<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &App) -> Result<Self, ApiError> {
        let media_type =
            request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if !media_type.is_some_and(|name| name.to_ascii_lowercase().starts_with("application/json"))
        {
            let message = "send the body as application/json";
            return Err(ApiError::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "not_json", message));
        }
        let body = bytes(request.into_body(), LARGEST_JSON_BODY, "2 MB").await?;
        let not_json =
            |_| ApiError::new(StatusCode::BAD_REQUEST, "not_json", "the body is not valid JSON");
        let value: serde_json::Value = serde_json::from_slice(&body).map_err(not_json)?;
        if !value.is_object() {
            return Err(ApiError::invalid("the body must be a JSON object"));
        }
        fields(value).map(Self)
    }
}

pub(crate) fn fields<T: DeserializeOwned>(object: serde_json::Value) -> Result<T, ApiError> {
    serde_path_to_error::deserialize(object)
        .map_err(|error| invalid_field(&error.path().to_string(), &error.inner().to_string()))
}

/// Keeps of serde's message only which field it is about, and our own rule if one was broken.
fn invalid_field(path: &str, message: &str) -> ApiError {
    let path: String = path.chars().take(100).collect();
    ApiError::invalid(if let Some(missing) = message.strip_prefix("missing field ") {
        format!("the field {missing} is missing")
    } else if message.starts_with("unknown field ") {
        format!("there is no field `{path}`")
    } else if message.starts_with("must ") {
        format!("`{path}` {message}")
    } else {
        format!("`{path}` has a value that it does not take")
    })
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, ApiError> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        let invalid = |_| {
            ApiError::invalid("a query parameter is missing, or has a value that it does not take")
        };
        query.map(|query| Self(query.0)).map_err(invalid)
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let path = axum::extract::Path::from_request_parts(parts, app).await;
        path.map(|path| Self(path.0)).map_err(|_| ApiError::not_found())
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Id<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let Path(IdParameter { id }) = Path::from_request_parts(parts, app).await?;
        Ok(Self(id))
    }
}

macro_rules! documented_as {
    ($($ours:ident: $theirs:ty;)*) => {$(
        impl<T: JsonSchema> OperationInput for $ours<T> {
            fn operation_input(context: &mut GenContext, operation: &mut Operation) {
                <$theirs>::operation_input(context, operation);
            }
        }
    )*};
}

documented_as! {
    Given: axum::Json<T>;
    Query: axum::extract::Query<T>;
    Path: axum::extract::Path<T>;
    Id: axum::extract::Path<IdParameter<T>>;
}
