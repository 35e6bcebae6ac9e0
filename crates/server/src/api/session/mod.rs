//! Signing up, in and out. A program gets its tokens in the body, and a browser only in cookies.

mod single_sign_on;

use aide::axum::routing::{get_with, post_with};
use aide::transform::TransformOperation;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, NoContent, Response};
use axum::{Extension, Json};
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::{Cookie, SameSite};
use lazaret_engine::store::{Account, Invitation, NewAccount, Session, StoreError, TenantId};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::{Reply, Routes, doc};
use crate::accounts::{check_password, hash_new_password};
use crate::app::App;
use crate::caller::{ACCESS_COOKIE, SignedIn, is_from_our_page};
use crate::door::Client;
use crate::extract::Given;
use crate::{ApiError, Email, Name};

const REFRESH_COOKIE: &str = "lazaret_refresh";
const AUTH_PATH: &str = "/api/v1/auth";

pub(super) fn public_routes() -> Routes {
    Routes::new()
        .api_route("/auth", get_with(ways_in, doc("List the ways to sign in")))
        .api_route("/auth/sign-up", post_with(sign_up, session_doc("Sign up")))
        .api_route("/auth/sign-in", post_with(sign_in, session_doc("Sign in")))
        .api_route(
            "/auth/refresh",
            post_with(refresh, session_doc("Trade a refresh token for new tokens")),
        )
        .api_route("/auth/invitation", post_with(invitation, doc("Look at an invitation")))
        .merge(single_sign_on::routes())
}

pub(super) fn routes() -> Routes {
    Routes::new().api_route(
        "/auth/sign-out",
        post_with(sign_out, |op| op.with(doc("Sign out")).response::<204, ()>()),
    )
}

pub(super) fn session_doc(
    summary: &'static str,
) -> impl FnOnce(TransformOperation) -> TransformOperation {
    move |operation| operation.with(doc(summary)).response::<200, Json<Tokens>>()
}

#[derive(Serialize, JsonSchema)]
struct WaysIn {
    open_signup: bool,
    /// The names of the OpenID Connect providers.
    providers: Vec<String>,
}

/// With the `X-Lazaret-CSRF` header, the tokens are set as cookies and left out of the body.
#[derive(Serialize, JsonSchema)]
struct Tokens {
    account: Account,
    access_token: Option<String>,
    refresh_token: Option<String>,
    /// Seconds until the access token expires.
    expires_in: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SignUp {
    name: Name,
    email: Email,
    #[schemars(with = "String")]
    password: SecretString,
    /// The secret at the end of an invitation's link.
    invitation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SignIn {
    email: Email,
    #[schemars(with = "String")]
    password: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Refresh {
    /// A browser leaves this out, and its cookie is used.
    refresh_token: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InvitationSecret {
    invitation: String,
}

async fn ways_in(State(app): State<App>) -> Json<WaysIn> {
    let providers = app.settings.oidc.keys().cloned().collect();
    Json(WaysIn { open_signup: app.settings.open_signup, providers })
}

async fn sign_up(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    Given(form): Given<SignUp>,
) -> Result<Response, ApiError> {
    app.throttle("sign-up", client).await?;
    let invitation = match &form.invitation {
        Some(secret) => Some(app.store().invitation(secret).await.map_err(bad_invitation)?),
        None if app.settings.open_signup => None,
        None => {
            return Err(ApiError::forbidden("invitation_needed", "signing up needs an invitation"));
        }
    };
    let hash = hash_new_password(&form.email, form.password).await?;
    let account = join(&app, invitation, form.name.as_str(), &form.email, Some(hash)).await?;
    start_session(&app, &headers, account).await
}

async fn join(
    app: &App,
    invitation: Option<Invitation>,
    name: &str,
    email: &Email,
    password_hash: Option<String>,
) -> Result<Account, ApiError> {
    let (name, email) = (name.to_owned(), email.as_str().to_owned());
    match invitation {
        Some(invitation) => app
            .store()
            .accept_invitation(invitation, name, email, password_hash)
            .await
            .map_err(bad_invitation),
        None => {
            let new = NewAccount {
                tenant: TenantId::DEFAULT,
                name,
                email,
                password_hash,
                operator: false,
            };
            Ok(app.store().create_account(new).await?)
        }
    }
}

fn bad_invitation(error: StoreError) -> ApiError {
    match error {
        StoreError::NotFound => ApiError::forbidden(
            "bad_invitation",
            "this invitation is used, expired or for another address",
        ),
        error => error.into(),
    }
}

async fn invitation(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    Given(given): Given<InvitationSecret>,
) -> Reply<Invitation> {
    app.throttle("sign-up", client).await?;
    app.store().invitation(&given.invitation).await.map(Json).map_err(bad_invitation)
}

async fn sign_in(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    Given(form): Given<SignIn>,
) -> Result<Response, ApiError> {
    let account = prove(&app, client, &form.email, form.password).await?;
    start_session(&app, &headers, account).await
}

/// The one way that a password is tried, so that every guess is counted.
pub(super) async fn prove(
    app: &App,
    client: Client,
    email: &Email,
    password: SecretString,
) -> Result<Account, ApiError> {
    app.throttle_guess(client, email).await?;
    let account = check_password(app.store(), email, password).await?;
    app.forgive_guesses(client, email).await?;
    Ok(account)
}

async fn refresh(
    State(app): State<App>,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    Given(given): Given<Refresh>,
) -> Result<Response, ApiError> {
    let cookies = CookieJar::from_headers(&headers);
    let from_cookie = cookies.get(REFRESH_COOKIE).filter(|_| is_from_our_page(&headers));
    let token = given.refresh_token.as_deref().or(from_cookie.map(Cookie::value));
    let token = token.ok_or_else(ApiError::not_signed_in)?;
    app.throttle("refresh", client).await?;
    let renewed = app.store().refresh_session(token, app.settings.lifetimes()).await?;
    let (account, session) = renewed.ok_or_else(ApiError::not_signed_in)?;
    Ok(hand_over(&app, &headers, account, session))
}

async fn sign_out(
    SignedIn(credential): SignedIn,
    State(app): State<App>,
) -> Result<Response, ApiError> {
    app.store().end_session(&credential).await?;
    let cookies = [(ACCESS_COOKIE, "/"), (REFRESH_COOKIE, AUTH_PATH)];
    let gone = cookies
        .into_iter()
        .fold(CookieJar::new(), |jar, (name, path)| jar.add(cookie(&app, name, "", path, 0)));
    Ok((gone, NoContent).into_response())
}

pub(super) async fn start_session(
    app: &App,
    headers: &HeaderMap,
    account: Account,
) -> Result<Response, ApiError> {
    let session = app.store().start_session(account.principal(), app.settings.lifetimes()).await?;
    Ok(hand_over(app, headers, account, session))
}

fn hand_over(app: &App, headers: &HeaderMap, account: Account, session: Session) -> Response {
    let expires_in = app.settings.access_token_seconds;
    let signed_in = Extension(account.principal());
    let mut tokens = Tokens { account, access_token: None, refresh_token: None, expires_in };
    if is_from_our_page(headers) {
        return (signed_in, session_cookies(app, &session), Json(tokens)).into_response();
    }
    tokens.access_token = Some(session.access.expose_secret().into());
    tokens.refresh_token = Some(session.refresh.expose_secret().into());
    (signed_in, Json(tokens)).into_response()
}

fn session_cookies(app: &App, Session { access, refresh }: &Session) -> CookieJar {
    let settings = &app.settings;
    CookieJar::new()
        .add(cookie(app, ACCESS_COOKIE, access.expose_secret(), "/", settings.access_token_seconds))
        .add(cookie(
            app,
            REFRESH_COOKIE,
            refresh.expose_secret(),
            AUTH_PATH,
            settings.refresh_token_seconds,
        ))
}

fn cookie(
    app: &App,
    name: &'static str,
    value: &str,
    path: &'static str,
    seconds: u32,
) -> Cookie<'static> {
    let cookie = Cookie::build((name, value.to_owned())).path(path).http_only(true);
    let lifetime = std::time::Duration::from_secs(seconds.into()).try_into().unwrap_or_default();
    cookie.secure(app.url.scheme() == "https").same_site(SameSite::Strict).max_age(lifetime).build()
}
