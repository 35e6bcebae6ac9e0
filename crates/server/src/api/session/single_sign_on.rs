//! Signing in through an OpenID Connect provider, in a browser.

use aide::axum::routing::get_with;
use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::SameSite;
use lazaret_engine::store::Account;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{AUTH_PATH, cookie, join, session_cookies};
use crate::api::{Routes, doc};
use crate::app::App;
use crate::door::Client;
use crate::extract::{Path, Query};
use crate::oidc::{Provider, Vouched, not_vouched};
use crate::{ApiError, Name};

const PENDING_COOKIE: &str = "lazaret_pending";
const PENDING_SECONDS: u32 = 600;

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route("/auth/oidc/{provider}", get_with(begin_oidc, doc("Go to a sign-in provider")))
        .api_route(
            "/auth/oidc/{provider}/callback",
            get_with(finish_oidc, doc("Return from a sign-in provider")),
        )
}

#[derive(Deserialize, JsonSchema)]
struct ProviderName {
    provider: String,
}

#[derive(Deserialize, JsonSchema)]
struct Callback {
    state: Option<String>,
    code: Option<String>,
}

async fn provider<'a>(app: &'a App, client: Client, name: &str) -> Result<Provider<'a>, ApiError> {
    let settings = app.settings.oidc.get(name).ok_or_else(ApiError::not_found)?;
    app.throttle("sign-in", client).await?;
    let callback = app.url.join(&format!("{AUTH_PATH}/oidc/{name}/callback"));
    Provider::discover(settings, callback.map_err(|_| ApiError::internal())?).await
}

async fn begin_oidc(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    Path(ProviderName { provider: name }): Path<ProviderName>,
) -> Result<Response, ApiError> {
    let (url, pending) = provider(&app, client, &name).await?.begin();
    // The provider's name is inside, so that one provider's code is never sent to another.
    let pending = serde_json::to_string(&(name, pending)).map_err(|_| ApiError::internal())?;
    let mut pending = cookie(&app, PENDING_COOKIE, &pending, AUTH_PATH, PENDING_SECONDS);
    // The browser must bring it along when the provider's site sends it back.
    pending.set_same_site(SameSite::Lax);
    Ok((CookieJar::new().add(pending), Redirect::to(url.as_str())).into_response())
}

/// A person is looking at this reply, so a failure goes to the sign-in page with its code.
async fn finish_oidc(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    Path(ProviderName { provider: name }): Path<ProviderName>,
    Query(callback): Query<Callback>,
    headers: HeaderMap,
) -> Response {
    let session = async {
        let cookies = CookieJar::from_headers(&headers);
        let pending = cookies
            .get(PENDING_COOKIE)
            .and_then(|cookie| serde_json::from_str(cookie.value()).ok());
        let (_, pending) =
            pending.filter(|(began, _): &(String, _)| *began == name).ok_or_else(not_vouched)?;
        let (state, code) = callback.state.zip(callback.code).ok_or_else(not_vouched)?;
        let vouched = provider(&app, client, &name).await?.finish(pending, &state, code).await?;
        let account = account_of(&app, vouched).await?;
        let session =
            app.store().start_session(account.principal(), app.settings.lifetimes()).await?;
        Ok::<_, ApiError>((account.principal(), session))
    };
    let (signed_in, cookies, page) = match session.await {
        Ok((user, session)) => {
            (Some(Extension(user)), session_cookies(&app, &session), "/".to_owned())
        }
        Err(error) => (None, CookieJar::new(), format!("/#/sign-in/{}", error.code)),
    };
    (signed_in, cookies.add(cookie(&app, PENDING_COOKIE, "", AUTH_PATH, 0)), Redirect::to(&page))
        .into_response()
}

/// Listing a domain invites everyone in it. An invitation still decides the tenant and the role.
async fn account_of(
    app: &App,
    Vouched { identity, email, name }: Vouched,
) -> Result<Account, ApiError> {
    let store = app.store();
    let account = match store.account_by_identity(&identity).await? {
        Some(account) => account,
        None => {
            let account = match store.account_by_email(email.as_str()).await? {
                // With open sign-up, a stranger may have taken the address first and know its password.
                Some((_, Some(_))) if app.settings.open_signup => {
                    let message = "this address has an account with a password; sign in with that";
                    return Err(ApiError::new(StatusCode::CONFLICT, "use_your_password", message));
                }
                Some((account, _)) => account,
                None => {
                    let name = name.and_then(|name| name.parse::<Name>().ok());
                    let name = name.as_ref().map_or(email.parts().0, Name::as_str);
                    join(app, store.invitation_for(email.as_str()).await?, name, &email, None)
                        .await?
                }
            };
            store.link_identity(account.principal(), &identity).await?;
            account
        }
    };
    if account.suspended { Err(not_vouched()) } else { Ok(account) }
}
