//! Tenants, users, invitations and plans.

use aide::axum::routing::{delete_with, get_with, patch_with, post_with};
use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use lazaret_engine::store::{
    Account, AccountChange, Invitation, InvitationId, Plan, Tenant, TenantId, UserId,
};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize};

use super::account::{AccountWithUsage, email_of, with_usage};
use super::{Done, Reply, Routes, doc};
use crate::accounts::hash_new_password;
use crate::app::App;
use crate::caller::Operates;
use crate::extract::{Given, Id, Path, Query};
use crate::paging::{Listing, Page, Paging};
use crate::{ApiError, Email, Name};

pub(super) fn routes() -> Routes {
    Routes::new()
        .api_route(
            "/tenants",
            get_with(tenants, doc("List tenants")).post_with(create_tenant, doc("Create a tenant")),
        )
        .api_route("/tenants/{id}", delete_with(delete_tenant, doc("Delete an empty tenant")))
        .api_route("/users", get_with(users, doc("List users and their usage")))
        .api_route(
            "/users/{id}",
            patch_with(change_user, doc("Suspend or promote a user, or set their plan"))
                .delete_with(delete_user, doc("Delete a user and all that they own")),
        )
        .api_route(
            "/users/{id}/password",
            post_with(reset_password, doc("Reset a user's password")),
        )
        .api_route(
            "/invitations",
            get_with(invitations, doc("List open invitations"))
                .post_with(invite, doc("Invite someone")),
        )
        .api_route(
            "/invitations/{id}",
            delete_with(withdraw_invitation, doc("Withdraw an invitation")),
        )
        .api_route(
            "/plans",
            get_with(plans, doc("List plans")).put_with(put_plan, doc("Add or change a plan")),
        )
        .api_route("/plans/{name}", delete_with(delete_plan, doc("Delete a plan")))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    name: Name,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UserChange {
    operator: Option<bool>,
    suspended: Option<bool>,
    /// Null takes the plan away.
    #[serde(default, deserialize_with = "given")]
    plan: Option<Option<Name>>,
}

/// Tells a field that is null from one that is left out.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewPassword {
    #[schemars(with = "String")]
    password: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewInvitation {
    email: Email,
    /// The operator's own, unless given.
    tenant: Option<TenantId>,
    #[serde(default)]
    operator: bool,
}

#[derive(Serialize, JsonSchema)]
struct CreatedInvitation {
    #[serde(flatten)]
    invitation: Invitation,
    /// Shown this once. Lazaret sends no mail: pass it on yourself.
    link: String,
}

async fn tenants(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Tenant> {
    paging.reply(app.store().tenants(operator).await?)
}

async fn create_tenant(
    Operates(operator): Operates,
    State(app): State<App>,
    Given(new): Given<Named>,
) -> Reply<Tenant> {
    Ok(Json(app.store().create_tenant(operator, new.name.as_str()).await?))
}

async fn delete_tenant(
    Operates(operator): Operates,
    State(app): State<App>,
    Id(id): Id<TenantId>,
) -> Done {
    app.store().delete_tenant(operator, id).await?;
    Ok(NoContent)
}

async fn users(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<AccountWithUsage> {
    let Page { items: accounts, total } = paging.of(app.store().accounts(operator).await?);
    let mut items = Vec::new();
    for account in accounts {
        items.push(with_usage(&app, account).await?);
    }
    Ok(Json(Page { items, total }))
}

async fn change_user(
    Operates(operator): Operates,
    State(app): State<App>,
    Id(id): Id<UserId>,
    Given(change): Given<UserChange>,
) -> Reply<Account> {
    let plan = change.plan.map(|plan| plan.map(|name| name.as_str().to_owned()));
    let change = AccountChange { operator: change.operator, suspended: change.suspended, plan };
    Ok(Json(app.store().change_account(operator, id, change).await?))
}

async fn delete_user(
    Operates(operator): Operates,
    State(app): State<App>,
    Id(id): Id<UserId>,
) -> Done {
    let account = app.store().account(operator, id).await?;
    app.base.delete_account(account.principal()).await?;
    Ok(NoContent)
}

async fn reset_password(
    Operates(operator): Operates,
    State(app): State<App>,
    Id(id): Id<UserId>,
    Given(new): Given<NewPassword>,
) -> Done {
    let account = app.store().account(operator, id).await?;
    let hash = hash_new_password(&email_of(&account)?, new.password).await?;
    app.store().set_password(account.principal(), &hash).await?;
    Ok(NoContent)
}

async fn invitations(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Invitation> {
    paging.reply(app.store().invitations(operator).await?)
}

async fn invite(
    Operates(operator): Operates,
    State(app): State<App>,
    Given(new): Given<NewInvitation>,
) -> Reply<CreatedInvitation> {
    let (tenant, email) =
        (new.tenant.unwrap_or(operator.principal().tenant()), new.email.as_str().to_owned());
    let (invitation, secret) =
        app.store().invite(operator, tenant, Some(email), new.operator).await?;
    Ok(Json(CreatedInvitation { invitation, link: app.invitation_link(secret.expose_secret()) }))
}

async fn withdraw_invitation(
    Operates(operator): Operates,
    State(app): State<App>,
    Id(id): Id<InvitationId>,
) -> Done {
    app.store().withdraw_invitation(operator, id).await?;
    Ok(NoContent)
}

async fn plans(
    Operates(operator): Operates,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Listing<Plan> {
    paging.reply(app.store().plans(operator).await?)
}

async fn put_plan(
    Operates(operator): Operates,
    State(app): State<App>,
    Given(plan): Given<Plan>,
) -> Done {
    let name: Name =
        plan.name.parse().map_err(|rule| ApiError::invalid(format!("`name` {rule}")))?;
    app.store().put_plan(operator, &Plan { name: name.as_str().into(), ..plan }).await?;
    Ok(NoContent)
}

async fn delete_plan(
    Operates(operator): Operates,
    State(app): State<App>,
    Path(plan): Path<Named>,
) -> Done {
    app.store().delete_plan(operator, plan.name.as_str()).await?;
    Ok(NoContent)
}
