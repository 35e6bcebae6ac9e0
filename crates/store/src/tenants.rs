//! Organisations whose data never meet.

use schemars::JsonSchema;
use serde::Serialize;

use crate::sql::found;
use crate::{Operator, Store, StoreError, TenantId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Tenant {
    pub id: TenantId,
    pub name: String,
}

impl Store {
    pub async fn tenants(&self, by: Operator) -> Result<Vec<Tenant>, StoreError> {
        let rows = sqlx::query_as("SELECT id, name FROM tenants ORDER BY name")
            .fetch_all(&mut *self.connect(by).await?)
            .await?;
        Ok(rows.into_iter().map(|(id, name)| Tenant { id: TenantId(id), name }).collect())
    }

    pub async fn create_tenant(&self, by: Operator, name: &str) -> Result<Tenant, StoreError> {
        let id = TenantId::random();
        let insert = sqlx::query("INSERT INTO tenants VALUES ($1, $2)").bind(id.0).bind(name);
        insert.execute(&mut *self.connect(by).await?).await?;
        Ok(Tenant { id, name: name.into() })
    }

    /// Only a tenant with no accounts left can go.
    pub async fn delete_tenant(&self, by: Operator, id: TenantId) -> Result<(), StoreError> {
        let delete = sqlx::query("DELETE FROM tenants WHERE id = $1").bind(id.0);
        // The one failure that reads as a missing row here is a foreign key that still points at it.
        found(delete.execute(&mut *self.connect(by).await?).await.map_err(|error| {
            match error.into() {
                StoreError::NotFound => StoreError::InUse,
                error => error,
            }
        })?)
    }
}
