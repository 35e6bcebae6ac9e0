//! People who can sign in.

use schemars::JsonSchema;
use serde::Serialize;
use sqlx::AnyConnection;

use crate::database::Reach;
use crate::erase::Erasure;
use crate::sql::{found, rows_of};
use crate::{CollectionId, Operator, Principal, Store, StoreError, TenantId, UserId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Account {
    pub id: UserId,
    pub tenant: TenantId,
    pub name: String,
    pub email: String,
    pub operator: bool,
    pub suspended: bool,
    pub plan: Option<String>,
}

pub struct NewAccount {
    pub tenant: TenantId,
    pub name: String,
    /// In lower case.
    pub email: String,
    /// None for someone who signs in through a provider.
    pub password_hash: Option<String>,
    pub operator: bool,
}

/// What an operator changes. `None` leaves a field as it is.
#[derive(Default)]
pub struct AccountChange {
    pub operator: Option<bool>,
    pub suspended: Option<bool>,
    pub plan: Option<Option<String>>,
}

/// Someone as an OpenID Connect provider knows them.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
}

pub(crate) type AccountRow = (i64, i64, String, String, i64, i64, Option<String>);

pub(crate) const ACCOUNTS: &str = "SELECT id, tenant_id, name, email, operator, suspended, plan FROM users WHERE email IS NOT NULL";

impl From<AccountRow> for Account {
    fn from((id, tenant, name, email, operator, suspended, plan): AccountRow) -> Self {
        let (operator, suspended) = (operator != 0, suspended != 0);
        Self { id: UserId(id), tenant: TenantId(tenant), name, email, operator, suspended, plan }
    }
}

impl Account {
    pub fn principal(&self) -> Principal {
        Principal { tenant: self.tenant, user: self.id }
    }

    pub fn as_operator(&self) -> Option<Operator> {
        self.operator.then(|| Operator(self.principal()))
    }
}

impl Store {
    pub async fn accounts(&self, by: Operator) -> Result<Vec<Account>, StoreError> {
        let rows = rows_of::<AccountRow>(format!("{ACCOUNTS} ORDER BY email"))
            .fetch_all(&mut *self.connect(by).await?)
            .await?;
        Ok(rows.into_iter().map(Account::from).collect())
    }

    pub async fn account(&self, by: Operator, id: UserId) -> Result<Account, StoreError> {
        account(&mut *self.connect(by).await?, id).await
    }

    /// For signing in, so it has no principal yet: the account with this address, and its hash.
    pub async fn account_by_email(
        &self,
        email: &str,
    ) -> Result<Option<(Account, Option<String>)>, StoreError> {
        let select = sqlx::query_as("SELECT id, password_hash FROM users WHERE email = $1");
        let mut connection = self.connect(Reach::Installation).await?;
        match select.bind(email).fetch_optional(&mut *connection).await? {
            Some((id, hash)) => Ok(Some((account(&mut connection, UserId(id)).await?, hash))),
            None => Ok(None),
        }
    }

    pub async fn account_by_identity(
        &self,
        identity: &Identity,
    ) -> Result<Option<Account>, StoreError> {
        let sql = format!(
            "{ACCOUNTS} AND id = (SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2)"
        );
        let select = rows_of::<AccountRow>(sql).bind(&identity.issuer).bind(&identity.subject);
        Ok(select
            .fetch_optional(&mut *self.connect(Reach::Installation).await?)
            .await?
            .map(Account::from))
    }

    /// Refuses a second identity from one provider: an address that was given to someone new must
    /// not open its last holder's account.
    pub async fn link_identity(
        &self,
        principal: Principal,
        identity: &Identity,
    ) -> Result<(), StoreError> {
        let insert = sqlx::query("INSERT INTO identities VALUES ($1, $2, $3)");
        let insert = insert.bind(&identity.issuer).bind(&identity.subject).bind(principal.user.0);
        insert.execute(&mut *self.connect(principal).await?).await?;
        Ok(())
    }

    pub async fn has_operator(&self) -> Result<bool, StoreError> {
        has_operator(&mut *self.connect(Reach::Installation).await?).await
    }

    /// Whoever calls this has decided that the person may join.
    pub async fn create_account(&self, new: NewAccount) -> Result<Account, StoreError> {
        let mut transaction = self.write(Reach::Installation).await?;
        let account = create(&mut transaction, new).await?;
        transaction.commit().await?;
        Ok(account)
    }

    pub async fn rename_account(&self, principal: Principal, name: &str) -> Result<(), StoreError> {
        let update = sqlx::query("UPDATE users SET name = $1 WHERE id = $2");
        found(
            update
                .bind(name)
                .bind(principal.user.0)
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// The words that never go into this user's web queries.
    pub async fn private_names(&self, principal: Principal) -> Result<Vec<String>, StoreError> {
        let select = sqlx::query_scalar("SELECT private_names FROM users WHERE id = $1");
        let names: String =
            select.bind(principal.user.0).fetch_one(&mut *self.connect(principal).await?).await?;
        Ok(serde_json::from_str(&names)?)
    }

    pub async fn set_private_names(
        &self,
        principal: Principal,
        names: &[&str],
    ) -> Result<(), StoreError> {
        let update = sqlx::query("UPDATE users SET private_names = $1 WHERE id = $2");
        found(
            update
                .bind(serde_json::to_string(names)?)
                .bind(principal.user.0)
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// Ends every session and API token too: whoever knew the old password may have made one.
    pub async fn set_password(&self, principal: Principal, hash: &str) -> Result<(), StoreError> {
        let mut transaction = self.write(principal).await?;
        let update = sqlx::query("UPDATE users SET password_hash = $1 WHERE id = $2");
        found(update.bind(hash).bind(principal.user.0).execute(&mut *transaction).await?)?;
        let delete = sqlx::query("DELETE FROM tokens WHERE user_id = $1").bind(principal.user.0);
        delete.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn change_account(
        &self,
        by: Operator,
        id: UserId,
        change: AccountChange,
    ) -> Result<Account, StoreError> {
        let mut transaction = self.write(by).await?;
        let before = account(&mut transaction, id).await?;
        sqlx::query("UPDATE users SET operator = $1, suspended = $2, plan = $3 WHERE id = $4")
            .bind(i64::from(change.operator.unwrap_or(before.operator)))
            .bind(i64::from(change.suspended.unwrap_or(before.suspended)))
            .bind(change.plan.unwrap_or_else(|| before.plan.clone()))
            .bind(id.0)
            .execute(&mut *transaction)
            .await?;
        keep_an_operator(&mut transaction, &before).await?;
        let after = account(&mut transaction, id).await?;
        transaction.commit().await?;
        Ok(after)
    }

    /// Erases an account with its collections, chats and memory. What it added to someone else's
    /// collection passes to that collection's owner. Returns the collections that went.
    pub async fn delete_account(
        &self,
        principal: Principal,
    ) -> Result<Vec<CollectionId>, StoreError> {
        let user = principal.user.0;
        let mut erasure = Erasure::begin(self, Reach::Installation).await?;
        let before = account(&mut erasure.transaction, principal.user).await?;
        let heir = sqlx::query(
            "UPDATE sources SET owner_id = (SELECT owner_id FROM collections WHERE id = collection_id)
             WHERE owner_id = $1",
        );
        heir.bind(user).execute(&mut *erasure.transaction).await?;
        let theirs = format!("(SELECT id FROM collections WHERE owner_id = {user})");
        let gone = rows_of::<(i64,)>(format!("SELECT id FROM {theirs} AS theirs"));
        let gone = gone.fetch_all(&mut *erasure.transaction).await?;
        erasure.all_where(&format!("owner_id = {user} OR collection_id IN {theirs}")).await?;
        sqlx::query("DELETE FROM users WHERE id = $1")
            .bind(user)
            .execute(&mut *erasure.transaction)
            .await?;
        keep_an_operator(&mut erasure.transaction, &before).await?;
        erasure.commit(self).await?;
        Ok(gone.into_iter().map(|(id,)| CollectionId(id)).collect())
    }

    /// The name of someone in the same tenant, if their account still exists.
    pub async fn user_name(
        &self,
        principal: Principal,
        user: UserId,
    ) -> Result<Option<String>, StoreError> {
        let query = sqlx::query_scalar("SELECT name FROM users WHERE id = $1 AND tenant_id = $2");
        Ok(query
            .bind(user.0)
            .bind(principal.tenant.0)
            .fetch_optional(&mut *self.connect(principal).await?)
            .await?)
    }
}

pub(crate) async fn account(
    connection: &mut AnyConnection,
    id: UserId,
) -> Result<Account, StoreError> {
    let select = rows_of::<AccountRow>(format!("{ACCOUNTS} AND id = $1")).bind(id.0);
    Ok(select.fetch_one(connection).await?.into())
}

pub(crate) async fn create(
    connection: &mut AnyConnection,
    new: NewAccount,
) -> Result<Account, StoreError> {
    let id = UserId::random();
    sqlx::query(
        "INSERT INTO users (id, tenant_id, name, email, password_hash, operator)
         VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(id.0)
    .bind(new.tenant.0)
    .bind(new.name)
    .bind(new.email)
    .bind(new.password_hash)
    .bind(i64::from(new.operator))
    .execute(&mut *connection)
    .await?;
    if new.operator {
        sqlx::query("DELETE FROM invitations WHERE email IS NULL")
            .execute(&mut *connection)
            .await?;
    }
    account(connection, id).await
}

async fn has_operator(connection: &mut AnyConnection) -> Result<bool, StoreError> {
    let select = sqlx::query("SELECT id FROM users WHERE operator = 1 AND suspended = 0 LIMIT 1");
    Ok(select.fetch_optional(connection).await?.is_some())
}

async fn keep_an_operator(
    connection: &mut AnyConnection,
    changed: &Account,
) -> Result<(), StoreError> {
    if changed.operator && !has_operator(connection).await? {
        return Err(StoreError::LastOperator);
    }
    Ok(())
}
