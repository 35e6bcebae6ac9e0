//! Who is asking. A handler gets a principal only by naming the power that it needs.

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use aide::transform::TransformOperation;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use axum_extra::extract::CookieJar;
use lazaret_engine::store::{Credential, Operator, Power, Principal};

use crate::ApiError;
use crate::app::App;

pub(crate) const ACCESS_COOKIE: &str = "lazaret_access";

/// Our own pages send this. Another site's cannot, since we answer no CORS preflight.
const CSRF_HEADER: &str = "x-lazaret-csrf";

pub(crate) fn is_from_our_page(headers: &HeaderMap) -> bool {
    headers.contains_key(CSRF_HEADER)
}

/// Stands before every route that is not declared public.
pub(crate) async fn authenticate(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let token = presented_token(&request)?;
    let credential = app.store().authenticate(&token).await?.ok_or_else(ApiError::not_signed_in)?;
    app.limits.admit_account(credential.account.id)?;
    request.extensions_mut().insert(credential);
    Ok(next.run(request).await)
}

fn presented_token(request: &Request) -> Result<String, ApiError> {
    let headers = request.headers();
    if let Some(authorization) = headers.get(header::AUTHORIZATION) {
        let parts = authorization.to_str().ok().and_then(|value| value.split_once(' '));
        let bearer = parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        return bearer
            .map(|(_, token)| token.trim().to_owned())
            .ok_or_else(ApiError::not_signed_in);
    }
    let cookies = CookieJar::from_headers(headers);
    let cookie = cookies.get(ACCESS_COOKIE).ok_or_else(ApiError::not_signed_in)?;
    if !request.method().is_safe() && !is_from_our_page(headers) {
        return Err(ApiError::forbidden(
            "csrf",
            "a change made with a cookie needs the X-Lazaret-CSRF header",
        ));
    }
    Ok(cookie.value().to_owned())
}

/// The request's credential, if it has `power`.
pub(crate) fn credential_with(
    parts: &Parts,
    power: Option<Power>,
) -> Result<&Credential, ApiError> {
    let credential = parts.extensions.get::<Credential>().ok_or_else(ApiError::not_signed_in)?;
    require(credential, power)?;
    Ok(credential)
}

pub(crate) fn require(credential: &Credential, power: Option<Power>) -> Result<(), ApiError> {
    match power {
        Some(power) if !credential.powers.contains(&power) => {
            let scope = power.name();
            Err(ApiError::forbidden(
                "missing_scope",
                format!("this token lacks the scope `{scope}`"),
            ))
        }
        _ => Ok(()),
    }
}

macro_rules! callers {
    ($($(#[$docs:meta])* $name:ident($inner:ty) needs $power:expr, by $make:expr;)*) => {$(
        $(#[$docs])*
        pub(crate) struct $name(pub $inner);

        impl FromRequestParts<App> for $name {
            type Rejection = ApiError;

            async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, ApiError> {
                let make: fn(&Credential) -> Result<$inner, ApiError> = $make;
                make(credential_with(parts, $power)?).map(Self)
            }
        }

        impl OperationInput for $name {
            fn operation_input(_: &mut GenContext, operation: &mut Operation) {
                let scopes = $power.map(Power::name);
                drop(TransformOperation::new(operation).security_requirement_scopes("token", scopes));
            }
        }
    )*};
}

callers! {
    /// Any live token.
    SignedIn(Credential) needs None::<Power>, by |credential| Ok(credential.clone());
    Reads(Principal) needs Some(Power::Read), by |credential| Ok(credential.account.principal());
    Writes(Principal) needs Some(Power::Write), by |credential| Ok(credential.account.principal());
    Approves(Principal) needs Some(Power::Approve), by |credential| Ok(credential.account.principal());
    Manages(Credential) needs Some(Power::Account), by |credential| Ok(credential.clone());
    Operates(Operator) needs Some(Power::Operate), by |credential| {
        let refusal = || ApiError::forbidden("not_an_operator", "only an operator may do this");
        credential.account.as_operator().ok_or_else(refusal)
    };
}
