//! Hands uploads out to workers. A worker holds one for a short time, and renews its hold.

use std::time::Duration;

use sqlx::AnyConnection;

use crate::database::Reach;
use crate::sql::{digest, found, now, rows_of, word};
use crate::{
    NewFile, Principal, Store, StoreError, TenantId, Upload, UploadId, UploadStage, UserId,
};

/// What a worker does to an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Read,
    Embed,
}

/// Whose uploads a worker will take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owners {
    All,
    /// Those who have no upload in any worker's hands.
    Unserved,
}

/// An upload that this worker holds.
pub struct ClaimedUpload {
    pub upload: Upload,
    /// Who sent it. All that follows is done with their access as it is now.
    pub principal: Principal,
    pub sealed_password: Option<Vec<u8>>,
    /// How often this job has been begun and not given back, this time included.
    pub attempts: i64,
}

pub(crate) const UNREAD: &str = "stage IN ('queued', 'reading')";

impl Job {
    fn condition(self) -> &'static str {
        match self {
            Self::Read => UNREAD,
            Self::Embed => "stage = 'indexing'",
        }
    }
}

fn from_now(time: Duration) -> i64 {
    now() + time.as_millis() as i64
}

impl Store {
    /// Takes an upload that nobody holds. Users take turns, so one's thousand files do not hold up
    /// another's one. Two uploads of one name are read in the order that they came.
    pub async fn claim_upload(
        &self,
        job: Job,
        owners: Owners,
        hold: Duration,
    ) -> Result<Option<ClaimedUpload>, StoreError> {
        let waiting = job.condition();
        let among = if owners == Owners::Unserved { "AND served_until <= $1" } else { "" };
        let next = format!(
            "SELECT id FROM (
               SELECT (SELECT COALESCE(MAX(held_until), 0) FROM uploads
                       WHERE owner_id = o.owner_id AND held_until > 0) AS served_until,
                 (SELECT id FROM uploads u
                  WHERE {waiting} AND owner_id = o.owner_id AND held_until <= $1 AND id = COALESCE(
                    (SELECT id FROM uploads WHERE collection_id = u.collection_id AND name = u.name
                     AND {UNREAD} ORDER BY created_at, id LIMIT 1), id)
                  ORDER BY created_at LIMIT 1) AS id
               FROM (SELECT DISTINCT owner_id FROM uploads WHERE {waiting}) o
             ) firsts WHERE id IS NOT NULL {among} ORDER BY served_until LIMIT 1"
        );
        let claim = format!(
            "UPDATE uploads SET held_until = $2, attempts = attempts + 1,
               stage = CASE stage WHEN 'queued' THEN 'reading' ELSE stage END
             WHERE id = $1 AND held_until <= $3 AND {waiting}
             RETURNING tenant_id, owner_id, sealed_password, attempts"
        );
        let mut connection = self.connect(Reach::Installation).await?;
        loop {
            let next = rows_of::<(i64,)>(next.clone()).bind(now());
            let Some((id,)) = next.fetch_optional(&mut *connection).await? else { return Ok(None) };
            let claim = rows_of(claim.clone()).bind(id).bind(from_now(hold)).bind(now());
            // Another worker was quicker if no row comes back.
            if let Some((tenant, user, sealed_password, attempts)) =
                claim.fetch_all(&mut *connection).await?.pop()
            {
                drop(connection);
                let principal = Principal { tenant: TenantId(tenant), user: UserId(user) };
                let upload = self.upload(principal, UploadId(id)).await?;
                return Ok(Some(ClaimedUpload { upload, principal, sealed_password, attempts }));
            }
        }
    }

    /// Keeps a claim for longer. Like all that follows, it gives `NotFound` if the upload is gone,
    /// or another worker has taken it over.
    pub async fn hold_upload(
        &self,
        claimed: &ClaimedUpload,
        hold: Duration,
    ) -> Result<(), StoreError> {
        let mut connection = self.connect(claimed.principal).await?;
        claimed.set(&mut connection, claimed.upload.stage, claimed.attempts, hold).await
    }

    /// Gives a claim up without counting it against the upload. No worker takes it for `pause`.
    pub async fn give_upload_back(
        &self,
        claimed: &ClaimedUpload,
        pause: Duration,
    ) -> Result<(), StoreError> {
        let mut connection = self.connect(claimed.principal).await?;
        claimed.set(&mut connection, claimed.upload.stage, claimed.attempts - 1, pause).await
    }

    /// Stores what was read, if it is new, in the transaction that ends the reading. So a file is
    /// stored once, and a worker that wakes late cannot put it over a newer one.
    pub async fn store_upload(
        &self,
        claimed: &ClaimedUpload,
        file: Option<NewFile>,
    ) -> Result<(), StoreError> {
        let (principal, collection) = (claimed.principal, claimed.upload.collection);
        self.add_files_of(principal, collection, Vec::from_iter(file), Some(claimed)).await?;
        self.remove_uploads(vec![claimed.upload.id]).await
    }

    /// Ends an upload as ready, or as failed with a cause.
    pub async fn finish_upload(
        &self,
        claimed: &ClaimedUpload,
        outcome: Result<(), &str>,
    ) -> Result<(), StoreError> {
        let stage = if outcome.is_ok() { UploadStage::Ready } else { UploadStage::Failed };
        let mut transaction = self.write_to(claimed.principal, claimed.upload.id.0).await?;
        claimed.set(&mut transaction, stage, 0, Duration::ZERO).await?;
        let update =
            sqlx::query("UPDATE uploads SET cause = $2, sealed_password = NULL WHERE id = $1");
        update.bind(claimed.upload.id.0).bind(outcome.err()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        match outcome {
            Ok(()) => Ok(()),
            Err(_) => self.remove_uploads(vec![claimed.upload.id]).await,
        }
    }

    /// How many uploads, of all users, wait for this job or are in a worker's hands for it.
    pub async fn backlog(&self, job: Job) -> Result<u64, StoreError> {
        let select = rows_of(format!("SELECT COUNT(*) FROM uploads WHERE {}", job.condition()));
        let (count,): (i64,) =
            select.fetch_one(&mut *self.connect(Reach::Installation).await?).await?;
        Ok(count.unsigned_abs())
    }
}

impl ClaimedUpload {
    async fn set(
        &self,
        connection: &mut AnyConnection,
        stage: UploadStage,
        attempts: i64,
        hold: Duration,
    ) -> Result<(), StoreError> {
        let update = sqlx::query(
            "UPDATE uploads SET stage = $1, attempts = $2, held_until = $3
             WHERE id = $4 AND stage = $5 AND attempts = $6",
        );
        let update = update.bind(word(stage)?).bind(attempts).bind(from_now(hold));
        let update = update.bind(self.upload.id.0).bind(word(self.upload.stage)?);
        found(update.bind(self.attempts).execute(connection).await?)
    }

    /// Moves the upload on to be embedded, in the transaction that stores its file.
    pub(crate) async fn was_read(&self, connection: &mut AnyConnection) -> Result<(), StoreError> {
        self.set(connection, UploadStage::Indexing, 0, Duration::ZERO).await?;
        let update = sqlx::query(
            "UPDATE uploads SET sealed_password = NULL, source_id = (SELECT id FROM sources
               WHERE collection_id = $2 AND file_digest = $3 AND member = '') WHERE id = $1",
        );
        let update = update.bind(self.upload.id.0).bind(self.upload.collection.0);
        found(update.bind(digest(&self.upload.name)).execute(connection).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::tests::Scratch;
    use crate::{CollectionKind, NewAccount};

    const HOUR: Duration = Duration::from_hours(1);

    async fn send(store: &Store, user: &str, names: &[&str]) {
        let (tenant, email) = (TenantId::DEFAULT, format!("{user}@example.org"));
        let new =
            NewAccount { tenant, name: user.into(), email, password_hash: None, operator: false };
        let user = store.create_account(new).await.unwrap().principal();
        let collection = store.create_collection(user, "Reports", CollectionKind::Files).await;
        let collection = collection.unwrap();
        for name in names {
            let draft = store.begin_upload().await.unwrap();
            store.queue_upload(user, collection, name, draft, None).await.unwrap();
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    async fn claim(store: &Store, owners: Owners, hold: Duration) -> Option<ClaimedUpload> {
        tokio::time::sleep(Duration::from_millis(2)).await;
        store.claim_upload(Job::Read, owners, hold).await.unwrap()
    }

    #[tokio::test]
    async fn users_take_turns_even_with_one_worker() {
        let scratch = Scratch::new().await;
        let (store, mut order) = (&scratch.store, Vec::new());
        send(store, "ada", &["a1", "a2", "a3"]).await;
        let first = claim(store, Owners::All, HOUR).await.unwrap();
        assert!(claim(store, Owners::Unserved, HOUR).await.is_none());
        store.store_upload(&first, None).await.unwrap();
        send(store, "bo", &["b1", "b2"]).await;
        while let Some(claimed) = claim(store, Owners::All, HOUR).await {
            store.store_upload(&claimed, None).await.unwrap();
            order.push(claimed.upload.name);
        }
        assert_eq!(order, ["b1", "a2", "b2", "a3"]);
        assert_eq!(
            (store.backlog(Job::Read).await, store.backlog(Job::Embed).await),
            (Ok(0), Ok(5))
        );
    }

    #[tokio::test]
    async fn a_worker_that_has_lost_its_hold_changes_nothing() {
        let scratch = Scratch::new().await;
        let store = &scratch.store;
        send(store, "ada", &["same", "same"]).await;
        let late = claim(store, Owners::All, Duration::ZERO).await.unwrap();
        let next = claim(store, Owners::All, HOUR).await.unwrap();
        assert_eq!((next.upload.id, next.attempts), (late.upload.id, 2));
        assert!(claim(store, Owners::All, HOUR).await.is_none(), "the later waits for the earlier");
        store.store_upload(&next, None).await.unwrap();
        store.store_upload(&claim(store, Owners::All, HOUR).await.unwrap(), None).await.unwrap();

        let embedding = store.claim_upload(Job::Embed, Owners::All, HOUR).await.unwrap().unwrap();
        assert_eq!((embedding.upload.id, embedding.attempts), (late.upload.id, late.attempts));
        assert_eq!(store.store_upload(&late, None).await, Err(StoreError::NotFound));
        assert_eq!(store.finish_upload(&late, Err("late")).await, Err(StoreError::NotFound));
        assert_eq!(store.hold_upload(&late, HOUR).await, Err(StoreError::NotFound));
        assert_eq!(store.finish_upload(&embedding, Ok(())).await, Ok(()));
    }

    #[tokio::test]
    async fn an_attempt_that_is_given_back_does_not_count() {
        let scratch = Scratch::new().await;
        send(&scratch.store, "ada", &["report"]).await;
        for _ in 0..3 {
            let claimed = claim(&scratch.store, Owners::All, HOUR).await.unwrap();
            assert_eq!(claimed.attempts, 1);
            scratch.store.give_upload_back(&claimed, Duration::ZERO).await.unwrap();
        }
    }
}
