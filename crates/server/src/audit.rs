//! Puts each change and each refusal in the audit log.

use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use lazaret_engine::store::{AuditKind, Credential, Principal, RequestId};
use serde_json::json;

use crate::ApiError;
use crate::app::App;

/// Marks a reply to a request that changed nothing whatever its method, or that logs itself.
#[derive(Clone, Copy)]
pub(crate) struct NoChange;

pub(crate) async fn record(State(app): State<App>, request: Request, next: Next) -> Response {
    let extensions = request.extensions();
    let (id, route) =
        (extensions.get::<RequestId>().copied(), extensions.get::<MatchedPath>().cloned());
    let caller = extensions.get::<Credential>().map(|credential| credential.account.principal());
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;

    let error = response.extensions().get::<ApiError>();
    // Someone who has just signed in is known only from the reply.
    let signed_in = response.extensions().get::<Principal>().copied();
    let kind = match error {
        // A stranger's flood must not become a flood of writes, so only counted attempts are logged.
        Some(error)
            if caller.is_none() && !matches!(error.code, "wrong_password" | "bad_invitation") =>
        {
            None
        }
        Some(error) if error.status == StatusCode::SERVICE_UNAVAILABLE => None,
        Some(_) => Some(AuditKind::Stopped),
        None if signed_in.is_some() => Some(AuditKind::Changed),
        None if method.is_safe() || response.extensions().get::<NoChange>().is_some() => None,
        None => caller.map(|_| AuditKind::Changed),
    };
    if let (Some(kind), Some(id), Some(route)) = (kind, id, route) {
        let ids: Vec<_> =
            uri.path().split('/').filter(|part| part.parse::<RequestId>().is_ok()).collect();
        let detail = json!({
            "method": crate::telemetry::method_name(&method),
            "route": route.as_str(),
            "ids": ids,
            "status": response.status().as_u16(),
            "code": error.map(|error| error.code),
        });
        let engine = app.engine().await.unwrap_or_else(|_| app.base.clone());
        engine.audit(id, caller.or(signed_in), kind, detail).await;
    }
    response
}
