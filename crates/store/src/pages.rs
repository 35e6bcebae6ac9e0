//! Where the pages that a user's searches found are kept.

use crate::{CollectionId, Principal, Store, StoreError};

impl CollectionId {
    /// Apart from the user's own sources, so that a page never joins a later question's scope. Other
    /// ids are positive.
    pub fn web_pages_of(principal: Principal) -> Self {
        Self(-principal.user.0)
    }
}

impl Store {
    /// Makes [`CollectionId::web_pages_of`] if need be.
    pub async fn web_collection(&self, principal: Principal) -> Result<CollectionId, StoreError> {
        let collection = CollectionId::web_pages_of(principal);
        let sql = "INSERT INTO collections (id, tenant_id, owner_id, name, kind)
                   VALUES ($1, $2, $3, 'Web pages', 'web') ON CONFLICT DO NOTHING";
        let query =
            sqlx::query(sql).bind(collection.0).bind(principal.tenant.0).bind(principal.user.0);
        query.execute(&mut *self.connect(principal).await?).await?;
        Ok(collection)
    }
}
