//! A user's own account, usage and API tokens.

use std::collections::BTreeSet;
use std::time::Duration;

use aide::axum::routing::{delete_with, get_with, post_with};
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{NoContent, Response};
use axum::{Extension, Json};
use lazaret_engine::Used;
use lazaret_engine::store::{Account, ApiToken, Power, TokenId};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::session::{prove, session_doc, start_session};
use super::{Done, Reply, Routes, doc};
use crate::accounts::hash_new_password;
use crate::app::App;
use crate::caller::{Manages, SignedIn, require};
use crate::door::Client;
use crate::extract::{Given, Id, Query};
use crate::paging::{Listing, Paging};
use crate::{ApiError, Email, Name};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/me",
            get_with(me, doc("Get your account"))
                .patch_with(rename, doc("Change your name"))
                .delete_with(leave, doc("Delete your account and all that it owns")),
        )
        .api_route("/me/password", post_with(change_password, session_doc("Change your password")))
        .api_route(
            "/me/tokens",
            get_with(tokens, doc("List your API tokens"))
                .post_with(create_token, doc("Create an API token")),
        )
        .api_route(
            "/me/private-names",
            get_with(private_names, doc("List your private names"))
                .put_with(set_private_names, doc("Set your private names")),
        )
        .api_route("/me/tokens/{id}", delete_with(revoke_token, doc("Revoke an API token")))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AccountWithUsage {
    #[serde(flatten)]
    account: Account,
    usage: Vec<Used>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewName {
    name: Name,
}

/// Every other session, and every API token, ends.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    #[schemars(with = "String")]
    current: SecretString,
    #[schemars(with = "String")]
    new: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewToken {
    name: Name,
    /// No more than the caller has.
    scopes: BTreeSet<Power>,
    /// Left out, the token lasts until it is revoked.
    expires_in_days: Option<u16>,
}

/// Words that never go into your web queries.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PrivateNames<T> {
    names: Vec<T>,
}

#[derive(Serialize, JsonSchema)]
struct CreatedToken {
    id: TokenId,
    /// Shown this once.
    token: String,
}

pub(super) async fn with_usage(app: &App, account: Account) -> Result<AccountWithUsage, ApiError> {
    Ok(AccountWithUsage { usage: app.base.usage(account.principal()).await?, account })
}

pub(super) fn email_of(account: &Account) -> Result<Email, ApiError> {
    account.email.parse().map_err(|_| ApiError::internal())
}

async fn me(SignedIn(caller): SignedIn, State(app): State<App>) -> Reply<AccountWithUsage> {
    with_usage(&app, caller.account).await.map(Json)
}

async fn rename(
    Manages(caller): Manages,
    State(app): State<App>,
    Given(new): Given<NewName>,
) -> Done {
    app.store().rename_account(caller.account.principal(), new.name.as_str()).await?;
    Ok(NoContent)
}

async fn leave(Manages(caller): Manages, State(app): State<App>) -> Done {
    app.base.delete_account(caller.account.principal()).await?;
    Ok(NoContent)
}

async fn change_password(
    Manages(caller): Manages,
    State(app): State<App>,
    Extension(client): Extension<Client>,
    headers: HeaderMap,
    Given(change): Given<PasswordChange>,
) -> Result<Response, ApiError> {
    let email = email_of(&caller.account)?;
    let account = prove(&app, client, &email, change.current).await?;
    app.store()
        .set_password(account.principal(), &hash_new_password(&email, change.new).await?)
        .await?;
    start_session(&app, &headers, account).await
}

async fn private_names(
    Manages(caller): Manages,
    State(app): State<App>,
) -> Reply<PrivateNames<String>> {
    Ok(Json(PrivateNames { names: app.store().private_names(caller.account.principal()).await? }))
}

async fn set_private_names(
    Manages(caller): Manages,
    State(app): State<App>,
    Given(given): Given<PrivateNames<Name>>,
) -> Done {
    let names: Vec<_> = given.names.iter().map(Name::as_str).collect();
    app.store().set_private_names(caller.account.principal(), &names).await?;
    Ok(NoContent)
}

async fn tokens(
    Manages(caller): Manages,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<ApiToken> {
    paging.reply(app.store().api_tokens(caller.account.principal()).await?)
}

async fn create_token(
    Manages(caller): Manages,
    State(app): State<App>,
    Given(new): Given<NewToken>,
) -> Reply<CreatedToken> {
    new.scopes.iter().try_for_each(|&power| require(&caller, Some(power)))?;
    let lifetime = new.expires_in_days.map(|days| Duration::from_hours(u64::from(days) * 24));
    let principal = caller.account.principal();
    let (id, token) =
        app.store().create_api_token(principal, new.name.as_str(), &new.scopes, lifetime).await?;
    Ok(Json(CreatedToken { id, token: token.expose_secret().into() }))
}

async fn revoke_token(
    Manages(caller): Manages,
    State(app): State<App>,
    Id(id): Id<TokenId>,
) -> Done {
    app.store().revoke_api_token(caller.account.principal(), id).await?;
    Ok(NoContent)
}
