//! One-time links that let someone make an account.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Serialize;

use crate::database::Reach;
use crate::sql::{found, now, rows_of, time};
use crate::{
    Account, InvitationId, NewAccount, Operator, Store, StoreError, TenantId, accounts, secret,
};

const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Invitation {
    pub id: InvitationId,
    pub tenant: TenantId,
    /// Null in the link that makes the first operator.
    pub email: Option<String>,
    pub operator: bool,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

type InvitationRow = (i64, i64, Option<String>, i64, i64, String);

const LIVE: &str = "SELECT id, tenant_id, email, operator, expires_at, secret_hash FROM invitations
                    WHERE expires_at > $1";

fn invitation((id, tenant, email, operator, expires_at, _): InvitationRow) -> Invitation {
    let (id, tenant) = (InvitationId(id), TenantId(tenant));
    Invitation { id, tenant, email, operator: operator != 0, expires_at: time(expires_at) }
}

impl Store {
    pub async fn invitations(&self, by: Operator) -> Result<Vec<Invitation>, StoreError> {
        let rows = rows_of(format!("{LIVE} ORDER BY expires_at"))
            .bind(now())
            .fetch_all(&mut *self.connect(by).await?)
            .await?;
        Ok(rows.into_iter().map(invitation).collect())
    }

    /// An invitation for no address in particular lasts only until there is an operator.
    pub async fn invite(
        &self,
        by: Operator,
        tenant: TenantId,
        email: Option<String>,
        operator: bool,
    ) -> Result<(Invitation, SecretString), StoreError> {
        let (id, expires_at) = (InvitationId::random(), now() + LIFETIME.as_millis() as i64);
        let (secret, hash) = secret::mint(id.0)?;
        sqlx::query("INSERT INTO invitations VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(id.0)
            .bind(tenant.0)
            .bind(hash)
            .bind(email.clone())
            .bind(i64::from(operator))
            .bind(expires_at)
            .execute(&mut *self.connect(by).await?)
            .await?;
        Ok((Invitation { id, tenant, email, operator, expires_at: time(expires_at) }, secret))
    }

    pub async fn withdraw_invitation(
        &self,
        by: Operator,
        id: InvitationId,
    ) -> Result<(), StoreError> {
        found(
            sqlx::query("DELETE FROM invitations WHERE id = $1")
                .bind(id.0)
                .execute(&mut *self.connect(by).await?)
                .await?,
        )
    }

    /// The live invitation that a link's secret belongs to.
    pub async fn invitation(&self, presented: &str) -> Result<Invitation, StoreError> {
        let id = secret::claimed_id(presented).ok_or(StoreError::NotFound)?;
        let select = rows_of::<InvitationRow>(format!("{LIVE} AND id = $2")).bind(now()).bind(id);
        let row = select.fetch_one(&mut *self.connect(Reach::Installation).await?).await?;
        secret::matches(presented, &row.5).then(|| invitation(row)).ok_or(StoreError::NotFound)
    }

    /// The live invitation for an address that a provider has vouched for.
    pub async fn invitation_for(&self, email: &str) -> Result<Option<Invitation>, StoreError> {
        let select = rows_of(format!("{LIVE} AND email = $2")).bind(now()).bind(email);
        Ok(select
            .fetch_optional(&mut *self.connect(Reach::Installation).await?)
            .await?
            .map(invitation))
    }

    /// Uses an invitation up and makes its account, or does neither.
    pub async fn accept_invitation(
        &self,
        invitation: Invitation,
        name: String,
        email: String,
        password_hash: Option<String>,
    ) -> Result<Account, StoreError> {
        let mut transaction = self.write(Reach::Installation).await?;
        let delete =
            sqlx::query("DELETE FROM invitations WHERE id = $1 AND COALESCE(email, $2) = $2");
        found(delete.bind(invitation.id.0).bind(&email).execute(&mut *transaction).await?)?;
        let Invitation { tenant, operator, .. } = invitation;
        let new = NewAccount { tenant, name, email, password_hash, operator };
        let account = accounts::create(&mut transaction, new).await?;
        transaction.commit().await?;
        Ok(account)
    }
}
