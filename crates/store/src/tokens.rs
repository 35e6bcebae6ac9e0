//! Sessions and API tokens. Each request looks its token up, so ending one takes effect at once.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::database::Reach;
use crate::sql::{found, now, time};
use crate::{Account, Principal, Store, StoreError, TokenId, UserId, accounts, secret};

/// What a token may be used for. It never reaches further than its user does.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Power {
    /// Read, search and ask.
    Read,
    /// Add, change and delete collections, sources, chats and memory.
    Write,
    /// Release sources, and approve notes and web queries.
    Approve,
    /// Manage the user's own account and tokens, and share collections.
    Account,
    /// Run the server, if the user is an operator.
    Operate,
}

impl Power {
    pub const ALL: [Self; 5] =
        [Self::Read, Self::Write, Self::Approve, Self::Account, Self::Operate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Approve => "approve",
            Self::Account => "account",
            Self::Operate => "operate",
        }
    }
}

/// A token that was presented and holds.
#[derive(Clone, Debug)]
pub struct Credential {
    pub account: Account,
    pub powers: BTreeSet<Power>,
    session: i64,
}

/// The two tokens of a sign-in.
pub struct Session {
    pub access: SecretString,
    pub refresh: SecretString,
}

#[derive(Clone, Copy, Debug)]
pub struct Lifetimes {
    pub access: Duration,
    pub refresh: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ApiToken {
    pub id: TokenId,
    pub name: String,
    pub scopes: BTreeSet<Power>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
}

struct NewToken<'a> {
    kind: &'static str,
    user: UserId,
    session: i64,
    name: &'a str,
    powers: &'a BTreeSet<Power>,
    lifetime: Option<Duration>,
}

impl Store {
    /// Who an access or API token belongs to, if it is live and they are not suspended.
    pub async fn authenticate(&self, presented: &str) -> Result<Option<Credential>, StoreError> {
        look_up(&mut *self.connect(Reach::Installation).await?, presented, false).await
    }

    pub async fn start_session(
        &self,
        principal: Principal,
        lifetimes: Lifetimes,
    ) -> Result<Session, StoreError> {
        let mut transaction = self.write_to(principal, principal.user.0).await?;
        let session =
            issue_pair(&mut transaction, principal.user, TokenId::random().0, lifetimes).await?;
        transaction.commit().await?;
        Ok(session)
    }

    /// Trades a refresh token for a new pair. One that comes twice was stolen, and ends its session.
    pub async fn refresh_session(
        &self,
        presented: &str,
        lifetimes: Lifetimes,
    ) -> Result<Option<(Account, Session)>, StoreError> {
        let mut transaction = self
            .write_to(Reach::Installation, secret::claimed_id(presented).unwrap_or_default())
            .await?;
        let Some(Credential { account, session, .. }) =
            look_up(&mut transaction, presented, true).await?
        else {
            return Ok(None);
        };
        let spend = sqlx::query("UPDATE tokens SET spent = 1 WHERE id = $1 AND spent = 0");
        let spent = spend.bind(secret::claimed_id(presented)).execute(&mut *transaction).await?;
        let renewed = match found(spent) {
            Ok(()) => Some(issue_pair(&mut transaction, account.id, session, lifetimes).await?),
            Err(_) => end(&mut transaction, session).await.map(|()| None)?,
        };
        transaction.commit().await?;
        Ok(renewed.map(|session| (account, session)))
    }

    /// Ends the sign-in, or revokes the API token, that a credential came from.
    pub async fn end_session(&self, credential: &Credential) -> Result<(), StoreError> {
        end(&mut *self.connect(credential.account.principal()).await?, credential.session).await
    }

    pub async fn create_api_token(
        &self,
        principal: Principal,
        name: &str,
        powers: &BTreeSet<Power>,
        lifetime: Option<Duration>,
    ) -> Result<(TokenId, SecretString), StoreError> {
        let session = TokenId::random().0;
        let token = NewToken { kind: "api", user: principal.user, session, name, powers, lifetime };
        issue(&mut *self.connect(principal).await?, token).await
    }

    pub async fn api_tokens(&self, principal: Principal) -> Result<Vec<ApiToken>, StoreError> {
        let select = sqlx::query_as(
            "SELECT id, name, powers, created_at, expires_at FROM tokens
             WHERE user_id = $1 AND kind = 'api' ORDER BY created_at",
        );
        let token =
            |(id, name, powers, created_at, expires_at): (i64, _, String, i64, Option<i64>)| {
                let (created_at, expires_at) = (time(created_at), expires_at.map(time));
                let scopes = serde_json::from_str(&powers)?;
                Ok(ApiToken { id: TokenId(id), name, scopes, created_at, expires_at })
            };
        select
            .bind(principal.user.0)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?
            .into_iter()
            .map(token)
            .collect()
    }

    pub async fn revoke_api_token(
        &self,
        principal: Principal,
        id: TokenId,
    ) -> Result<(), StoreError> {
        let delete =
            sqlx::query("DELETE FROM tokens WHERE id = $1 AND user_id = $2 AND kind = 'api'");
        found(
            delete
                .bind(id.0)
                .bind(principal.user.0)
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }
}

async fn look_up(
    connection: &mut AnyConnection,
    presented: &str,
    for_refresh: bool,
) -> Result<Option<Credential>, StoreError> {
    let select = sqlx::query_as(
        "SELECT user_id, kind, session_id, secret_hash, powers FROM tokens
         WHERE id = $1 AND (expires_at IS NULL OR expires_at > $2)",
    );
    let select = select.bind(secret::claimed_id(presented)).bind(now());
    let row: Option<(i64, String, i64, String, String)> =
        select.fetch_optional(&mut *connection).await?;
    let Some((user, _, session, _, powers)) = row.filter(|(_, kind, _, hash, _)| {
        secret::matches(presented, hash) && (kind == "refresh") == for_refresh
    }) else {
        return Ok(None);
    };
    let account = accounts::account(connection, UserId(user)).await?;
    let powers = serde_json::from_str(&powers)?;
    Ok((!account.suspended).then_some(Credential { account, powers, session }))
}

async fn issue_pair(
    connection: &mut AnyConnection,
    user: UserId,
    session: i64,
    lifetimes: Lifetimes,
) -> Result<Session, StoreError> {
    let powers = &Power::ALL.into();
    let token = |kind, lifetime| NewToken {
        kind,
        user,
        session,
        name: "",
        powers,
        lifetime: Some(lifetime),
    };
    let (_, access) = issue(connection, token("access", lifetimes.access)).await?;
    let (_, refresh) = issue(connection, token("refresh", lifetimes.refresh)).await?;
    Ok(Session { access, refresh })
}

async fn issue(
    connection: &mut AnyConnection,
    token: NewToken<'_>,
) -> Result<(TokenId, SecretString), StoreError> {
    let id = TokenId::random();
    let (secret, hash) = secret::mint(id.0)?;
    sqlx::query("INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 0)")
        .bind(id.0)
        .bind(token.user.0)
        .bind(token.kind)
        .bind(token.session)
        .bind(hash)
        .bind(token.name)
        .bind(serde_json::to_string(token.powers)?)
        .bind(now())
        .bind(token.lifetime.map(|lifetime| now().saturating_add(lifetime.as_millis() as i64)))
        .execute(connection)
        .await?;
    Ok((id, secret))
}

async fn end(connection: &mut AnyConnection, session: i64) -> Result<(), StoreError> {
    sqlx::query("DELETE FROM tokens WHERE session_id = $1")
        .bind(session)
        .execute(connection)
        .await?;
    Ok(())
}
