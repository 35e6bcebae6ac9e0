//! Collections of sources, and who they are shared with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::erase::Erasure;
use crate::sql::{found, from_word, owned_by, readable, rows_of, statement, word};
use crate::{CollectionId, Principal, Store, StoreError, UserId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CollectionKind {
    #[default]
    Files,
    /// The files attached to one chat. It is never listed or shared.
    Attachments,
    /// The pages that one user's searches found. It is never listed or shared.
    Web,
    /// Notes, each of which is a source.
    Notebook,
    /// Notes that are files in a folder. It is never shared.
    Folder,
}

impl CollectionKind {
    pub fn is_a_notebook(self) -> bool {
        matches!(self, Self::Notebook | Self::Folder)
    }
}

/// What someone may do in a collection.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Reader,
    /// May also add, delete and release sources.
    Editor,
    /// May also share, rename and delete the collection.
    Owner,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Collection {
    pub id: CollectionId,
    pub name: String,
    pub kind: CollectionKind,
    /// The caller's role.
    pub role: Role,
    /// No model but one on the operator's own machines may see it.
    pub local_model_only: bool,
    /// How many files it holds.
    pub files: u64,
    pub shared: bool,
}

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct CollectionChange<'a> {
    pub name: Option<&'a str>,
    pub local_model_only: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Member {
    pub user: UserId,
    pub name: String,
    pub email: Option<String>,
    pub role: Role,
}

/// Keeps the collections that people make, and can share or delete.
const LISTED: &str = "kind NOT IN ('attachments', 'web')";

type CollectionRow = (i64, String, String, i64, i64, i64, i64, i64);

fn role(is_owner: bool, may_edit: i64) -> Role {
    match (is_owner, may_edit) {
        (true, _) => Role::Owner,
        (false, 0) => Role::Reader,
        (false, _) => Role::Editor,
    }
}

/// A condition that keeps the collection `$1`, if `principal` owns it.
fn own_collection(principal: Principal) -> String {
    format!("id = $1 AND {LISTED} AND {}", owned_by(principal))
}

impl Store {
    /// The collections that `principal` may read.
    pub async fn collections(&self, principal: Principal) -> Result<Vec<Collection>, StoreError> {
        self.collections_where(principal, LISTED).await
    }

    /// A collection in which `principal` has at least the role `needed`.
    pub async fn collection(
        &self,
        principal: Principal,
        id: CollectionId,
        needed: Role,
    ) -> Result<Collection, StoreError> {
        let collections = self.collections_where(principal, &format!("c.id = {}", id.0)).await?;
        collections
            .into_iter()
            .find(|collection| collection.role >= needed)
            .ok_or(StoreError::NotFound)
    }

    async fn collections_where(
        &self,
        principal: Principal,
        condition: &str,
    ) -> Result<Vec<Collection>, StoreError> {
        let sql = format!(
            "SELECT c.id, c.name, c.kind, c.owner_id, a.may_edit, c.local_model_only,
               (SELECT COUNT(*) FROM sources WHERE collection_id = c.id AND member = ''),
               (SELECT COUNT(*) FROM members WHERE collection_id = c.id)
             FROM collections c JOIN access a ON a.collection_id = c.id
             WHERE a.tenant_id = $1 AND a.user_id = $2 AND {condition} ORDER BY c.name, c.id"
        );
        let rows: Vec<CollectionRow> = rows_of(sql)
            .bind(principal.tenant.0)
            .bind(principal.user.0)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
        let collections =
            rows.into_iter().map(|(id, name, kind, owner, may_edit, local, files, members)| {
                Ok(Collection {
                    id: CollectionId(id),
                    name,
                    kind: from_word(kind)?,
                    role: role(owner == principal.user.0, may_edit),
                    local_model_only: local != 0,
                    files: files.unsigned_abs(),
                    shared: members > 0,
                })
            });
        collections.collect()
    }

    pub async fn create_collection(
        &self,
        principal: Principal,
        name: &str,
        kind: CollectionKind,
    ) -> Result<CollectionId, StoreError> {
        create(&mut *self.connect(principal).await?, principal, name, kind).await
    }

    pub async fn change_collection(
        &self,
        principal: Principal,
        id: CollectionId,
        change: CollectionChange<'_>,
    ) -> Result<(), StoreError> {
        let update = statement(format!(
            "UPDATE collections SET name = COALESCE($2, name),
               local_model_only = COALESCE($3, local_model_only) WHERE {}",
            own_collection(principal)
        ));
        let update =
            update.bind(id.0).bind(change.name).bind(change.local_model_only.map(i64::from));
        found(update.execute(&mut *self.connect(principal).await?).await?)
    }

    pub async fn delete_collection(
        &self,
        principal: Principal,
        id: CollectionId,
    ) -> Result<(), StoreError> {
        let mut erasure = Erasure::begin(self, principal).await?;
        require_owner(&mut erasure.transaction, principal, id).await?;
        erase(&mut erasure, id).await?;
        erasure.commit(self).await
    }

    /// Everyone who may read a collection, its owner first.
    pub async fn members(
        &self,
        principal: Principal,
        id: CollectionId,
    ) -> Result<Vec<Member>, StoreError> {
        let sql = format!(
            "SELECT u.id, u.name, u.email, c.owner_id, COALESCE(m.may_edit, 1) FROM collections c
             JOIN users u ON u.tenant_id = c.tenant_id
             LEFT JOIN members m ON m.collection_id = c.id AND m.user_id = u.id
             WHERE c.id = $1 AND c.id IN {} AND (u.id = c.owner_id OR m.user_id IS NOT NULL)
             ORDER BY u.id <> c.owner_id, u.name",
            readable(principal)
        );
        let rows: Vec<(i64, _, _, i64, _)> =
            rows_of(sql).bind(id.0).fetch_all(&mut *self.connect(principal).await?).await?;
        let members = rows.into_iter().map(|(user, name, email, owner, may_edit)| Member {
            user: UserId(user),
            name,
            email,
            role: role(user == owner, may_edit),
        });
        Some(members.collect::<Vec<_>>())
            .filter(|members| !members.is_empty())
            .ok_or(StoreError::NotFound)
    }

    /// Gives someone else in the tenant a role. A new owner leaves the old one as an editor.
    pub async fn share(
        &self,
        principal: Principal,
        id: CollectionId,
        email: &str,
        role: Role,
    ) -> Result<(), StoreError> {
        let mut transaction = self.write(principal).await?;
        require_owner(&mut transaction, principal, id).await?;
        let select = sqlx::query_scalar(
            "SELECT id FROM users WHERE email = $1 AND tenant_id = $2 AND id <> $3",
        );
        let select = select.bind(email).bind(principal.tenant.0).bind(principal.user.0);
        let mut member: i64 = select.fetch_one(&mut *transaction).await?;
        crate::readership::admit_member(&mut transaction, id, UserId(member)).await?;
        if role == Role::Owner {
            for sql in [
                "UPDATE collections SET owner_id = $2 WHERE id = $1",
                "DELETE FROM members WHERE collection_id = $1 AND user_id = $2",
            ] {
                sqlx::query(sql).bind(id.0).bind(member).execute(&mut *transaction).await?;
            }
            member = principal.user.0;
        }
        let upsert = sqlx::query(
            "INSERT INTO members VALUES ($1, $2, $3, $4)
             ON CONFLICT (collection_id, user_id) DO UPDATE SET may_edit = $4",
        );
        let upsert = upsert.bind(principal.tenant.0).bind(id.0).bind(member);
        upsert.bind(i64::from(role >= Role::Editor)).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The owner removes a member, or a member leaves.
    pub async fn unshare(
        &self,
        principal: Principal,
        id: CollectionId,
        member: UserId,
    ) -> Result<(), StoreError> {
        let delete = statement(format!(
            "DELETE FROM members WHERE collection_id = $1 AND user_id = $2
             AND (user_id = $3 OR collection_id IN (SELECT id FROM collections WHERE {}))",
            own_collection(principal)
        ));
        found(
            delete
                .bind(id.0)
                .bind(member.0)
                .bind(principal.user.0)
                .execute(&mut *self.connect(principal).await?)
                .await?,
        )
    }
}

pub(crate) async fn create(
    connection: &mut AnyConnection,
    principal: Principal,
    name: &str,
    kind: CollectionKind,
) -> Result<CollectionId, StoreError> {
    let id = CollectionId::random();
    sqlx::query("INSERT INTO collections VALUES ($1, $2, $3, $4, $5, 0)")
        .bind(id.0)
        .bind(principal.tenant.0)
        .bind(principal.user.0)
        .bind(name)
        .bind(word(kind)?)
        .execute(connection)
        .await?;
    Ok(id)
}

pub(crate) async fn erase(erasure: &mut Erasure, id: CollectionId) -> Result<(), StoreError> {
    erasure.all_where(&format!("collection_id = {}", id.0)).await?;
    let delete = sqlx::query("DELETE FROM collections WHERE id = $1").bind(id.0);
    found(delete.execute(&mut *erasure.transaction).await?)
}

async fn require_owner(
    connection: &mut AnyConnection,
    principal: Principal,
    id: CollectionId,
) -> Result<(), StoreError> {
    let sql = format!("SELECT id FROM collections WHERE {}", own_collection(principal));
    statement(sql).bind(id.0).fetch_one(connection).await?;
    Ok(())
}
