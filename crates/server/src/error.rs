//! The one error format.

use std::borrow::Cow;
use std::time::Duration;

use aide::OperationOutput;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use lazaret_engine::store::{RequestId, StoreError};
use lazaret_engine::worker::WorkerError;
use lazaret_engine::{EngineError, KeyFault, Refusal};
use lazaret_read::ReadError;
use schemars::JsonSchema;
use serde::Serialize;

/// Why a request failed, in our own words.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub(crate) status: StatusCode,
    pub(crate) code: &'static str,
    message: Cow<'static, str>,
    retry_after: Option<Duration>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ErrorBody {
    error: ErrorDetail,
}

#[derive(Serialize, JsonSchema)]
struct ErrorDetail {
    /// Stable, for programs.
    code: &'static str,
    /// For people.
    message: Cow<'static, str>,
    /// Finds the request in the server's logs.
    request_id: RequestId,
}

impl ApiError {
    pub(crate) fn new(
        status: StatusCode,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self { status, code, message: message.into(), retry_after: None }
    }

    pub(crate) fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", message)
    }

    pub(crate) fn forbidden(code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    pub(crate) fn not_signed_in() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "not_signed_in", "sign in, or send a live bearer token")
    }

    pub(crate) fn not_found() -> Self {
        StoreError::NotFound.into()
    }

    pub(crate) fn too_many(wait: Duration) -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            "rate_limited",
            "too many requests; try again later",
        )
        .retry_after(wait)
    }

    pub(crate) fn unavailable() -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "unavailable",
            "the server is busy; try again shortly",
        )
        .retry_after(Duration::from_secs(2))
    }

    pub(crate) fn internal() -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "something went wrong on the server",
        )
    }

    fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    pub(crate) fn body(&self, request_id: RequestId) -> ErrorBody {
        ErrorBody {
            error: ErrorDetail { code: self.code, message: self.message.clone(), request_id },
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        let (status, code) = match error {
            StoreError::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            StoreError::Conflict => (StatusCode::CONFLICT, "already_exists"),
            StoreError::InUse => (StatusCode::CONFLICT, "in_use"),
            StoreError::NotShareable | StoreError::PrivateFolder => {
                (StatusCode::CONFLICT, "not_shareable")
            }
            StoreError::NulCharacter => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            StoreError::LastOperator => (StatusCode::CONFLICT, "last_operator"),
            _ => {
                tracing::error!(cause = %error, "the store failed");
                return match error {
                    StoreError::DiskFull => {
                        Self::new(StatusCode::INSUFFICIENT_STORAGE, "disk_full", error.to_string())
                    }
                    StoreError::Busy | StoreError::Unreachable | StoreError::Storage(_) => {
                        Self::unavailable()
                    }
                    _ => Self::internal(),
                };
            }
        };
        Self::new(status, code, error.to_string())
    }
}

impl From<EngineError> for ApiError {
    fn from(error: EngineError) -> Self {
        let said = |status, code| Self::new(status, code, error.to_string());
        match &error {
            EngineError::Store(error) => (*error).into(),
            EngineError::OverQuota { renewed_in, .. } => {
                said(StatusCode::TOO_MANY_REQUESTS, "over_quota").retry_after(*renewed_in)
            }
            EngineError::Overloaded => Self::unavailable(),
            EngineError::QueueFull => said(StatusCode::TOO_MANY_REQUESTS, "queue_full")
                .retry_after(Duration::from_secs(30)),
            EngineError::Refused(Refusal::Unread(WorkerError::Read(ReadError::TooLarge {
                ..
            }))) => said(StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            EngineError::Note(refusal) => said(StatusCode::CONFLICT, refusal.code()),
            EngineError::Approval(fault) => said(StatusCode::CONFLICT, fault.code()),
            EngineError::NoNotesRoot => said(StatusCode::CONFLICT, "no_notes_root"),
            EngineError::NoteFile(_) => said(StatusCode::CONFLICT, "folder_unusable"),
            EngineError::Model(_) => said(StatusCode::BAD_GATEWAY, "model_failed"),
            EngineError::Refused(_) => said(StatusCode::UNPROCESSABLE_ENTITY, "unreadable"),
            EngineError::Key(KeyFault::NotChosen) => said(StatusCode::CONFLICT, "no_secret_key"),
            EngineError::Internal | EngineError::Key(_) => {
                tracing::error!(cause = %error, "the engine failed");
                Self::internal()
            }
            _ => said(StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
        }
    }
}

impl IntoResponse for ApiError {
    /// The door writes the body, as it alone knows the request's id.
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        if let Some(wait) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, (wait.as_secs() + 1).into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}

impl OperationOutput for ApiError {
    type Inner = Self;
}
