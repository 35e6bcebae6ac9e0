//! Saved notes. A commit checks the gate again, uses up the approval and writes, in one transaction.

use jiff::Timestamp;
use lazaret_guard::note::{Refusal, objections};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

use crate::blobs::FileName;
use crate::readership::catalogue;
use crate::sql::{
    digest, editable, found, from_word, list, now, readable, rows_of, statement, time, word,
};
use crate::{
    ApprovalId, Collection, CollectionId, NewFile, NoteId, NoteTerms, Principal, RequestId, Role,
    SourceId, Store, StoreError, UserId, approvals, revisions,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoteState {
    /// It passed the gate, and waits for no review: it has had one, or only drafts are allowed.
    Prepared,
    AwaitingReview,
    Committed,
    /// It was denied, lapsed, or is known not to have been written.
    Rejected,
    /// Whether its file was written is not known yet.
    Uncertain,
}

/// What is recorded of a note whose approval was used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct NoteRecord {
    pub id: NoteId,
    pub notebook: CollectionId,
    pub author: Option<UserId>,
    /// The request that drafted it.
    pub request: RequestId,
    pub approval: ApprovalId,
    /// Its name in the notebook.
    pub file: String,
    /// What it is as a source. A note in a folder has none.
    pub source: Option<SourceId>,
    pub state: NoteState,
    #[schemars(with = "String")]
    pub saved_at: Timestamp,
}

/// An approved note, about to be written.
pub struct NewNote<'a> {
    pub id: NoteId,
    pub request: RequestId,
    pub approval: ApprovalId,
    pub fingerprint: &'a str,
    pub idempotency_key: &'a str,
    pub terms: NoteTerms<'a>,
    pub file_name: &'a str,
}

type NoteRow = (i64, i64, Option<i64>, i64, i64, String, Option<i64>, String, i64);

impl NoteRecord {
    fn from_row(row: NoteRow) -> Result<Self, StoreError> {
        let (id, notebook, author, request, approval, file, source, state, saved_at) = row;
        Ok(Self {
            id: NoteId(id),
            notebook: CollectionId(notebook),
            author: author.map(UserId),
            request: RequestId(request),
            approval: ApprovalId(approval),
            file,
            source: source.map(SourceId),
            state: from_word(state)?,
            saved_at: time(saved_at),
        })
    }
}

fn select(principal: Principal, condition: &str) -> String {
    format!(
        "SELECT id, notebook_id, author_id, request_id, approval_id, file_name, source_id, state, saved_at
         FROM notes WHERE notebook_id IN {} AND {condition} ORDER BY saved_at DESC, id",
        readable(principal)
    )
}

impl Store {
    /// A notebook in which `principal` has at least the role `needed`.
    pub async fn notebook(
        &self,
        principal: Principal,
        id: CollectionId,
        needed: Role,
    ) -> Result<Collection, StoreError> {
        let collection = self.collection(principal, id, needed).await?;
        collection.kind.is_a_notebook().then_some(collection).ok_or(StoreError::NotFound)
    }

    pub async fn notebooks(&self, principal: Principal) -> Result<Vec<Collection>, StoreError> {
        let mut collections = self.collections(principal).await?;
        collections.retain(|collection| collection.kind.is_a_notebook());
        Ok(collections)
    }

    /// The notes in a notebook, the latest first.
    pub async fn notes(
        &self,
        principal: Principal,
        notebook: CollectionId,
    ) -> Result<Vec<NoteRecord>, StoreError> {
        let rows = rows_of(select(principal, "notebook_id = $1"))
            .bind(notebook.0)
            .fetch_all(&mut *self.connect(principal).await?)
            .await?;
        rows.into_iter().map(NoteRecord::from_row).collect()
    }

    pub async fn note(&self, principal: Principal, id: NoteId) -> Result<NoteRecord, StoreError> {
        NoteRecord::from_row(
            rows_of(select(principal, "id = $1"))
                .bind(id.0)
                .fetch_one(&mut *self.connect(principal).await?)
                .await?,
        )
    }

    /// The note that an approval was used for.
    pub async fn note_approved_by(
        &self,
        principal: Principal,
        approval: ApprovalId,
    ) -> Result<Option<NoteRecord>, StoreError> {
        let row = rows_of(select(principal, "approval_id = $1"))
            .bind(approval.0)
            .fetch_optional(&mut *self.connect(principal).await?)
            .await?;
        row.map(NoteRecord::from_row).transpose()
    }

    /// The note that `principal` committed under an idempotency key.
    pub async fn note_under_key(
        &self,
        principal: Principal,
        key: &str,
    ) -> Result<Option<NoteRecord>, StoreError> {
        let query = rows_of(select(principal, "author_id = $1 AND idempotency_key = $2"));
        let row = query
            .bind(principal.user.0)
            .bind(key)
            .fetch_optional(&mut *self.connect(principal).await?)
            .await?;
        row.map(NoteRecord::from_row).transpose()
    }

    /// Writes `file` as the note. With none the note is for a folder, and is left uncertain until
    /// [`Store::settle_note`]. A refusal ends the approval.
    pub async fn commit_note(
        &self,
        principal: Principal,
        note: NewNote<'_>,
        mut file: Option<NewFile>,
    ) -> Result<Result<(), Refusal>, StoreError> {
        let written = FileName::of_files(file.as_slice());
        let outcome = async {
            self.put_blobs(file.as_mut_slice()).await?;
            let mut transaction = self.write(principal).await?;
            let verdict = commit(&mut transaction, principal, &note, file.as_ref()).await?;
            transaction.commit().await?;
            Ok::<_, StoreError>(verdict)
        };
        match outcome.await {
            Ok(Ok(())) => Ok(Ok(())),
            Ok(refused) => self.discard(written).await.map(|()| refused),
            Err(error) => Err(self.abandon(written, error).await),
        }
    }

    /// Records whether an uncertain note's file exists, and returns whether that was news.
    pub async fn settle_note(
        &self,
        principal: Principal,
        id: NoteId,
        exists: bool,
    ) -> Result<bool, StoreError> {
        // A write that outlasted its reconciliation still counts.
        let change = match exists {
            true => "state = 'committed' WHERE state <> 'committed'",
            false => "state = 'rejected' WHERE state = 'uncertain'",
        };
        let sql = format!(
            "UPDATE notes SET {change} AND id = $1 AND notebook_id IN {}",
            editable(principal)
        );
        Ok(statement(sql)
            .bind(id.0)
            .execute(&mut *self.connect(principal).await?)
            .await?
            .rows_affected()
            > 0)
    }

    /// Drops the record of a note in a folder. Any other goes when its source does.
    pub async fn delete_folder_note(
        &self,
        principal: Principal,
        id: NoteId,
    ) -> Result<(), StoreError> {
        let sql = format!(
            "DELETE FROM notes WHERE id = $1 AND source_id IS NULL AND notebook_id IN {}",
            editable(principal)
        );
        found(statement(sql).bind(id.0).execute(&mut *self.connect(principal).await?).await?)
    }
}

async fn commit(
    connection: &mut AnyConnection,
    principal: Principal,
    note: &NewNote<'_>,
    file: Option<&NewFile>,
) -> Result<Result<(), Refusal>, StoreError> {
    let (catalogue, mut origins) = catalogue(connection, principal, note.terms).await?;
    if let Some(&(refusal, _)) =
        objections(principal.tenant.0, note.terms.sources, &catalogue).first()
    {
        approvals::withdraw(connection, principal, note.approval).await?;
        return Ok(Err(refusal));
    }
    approvals::use_up(connection, principal, note.approval, note.fingerprint).await?;
    let notebook = note.terms.notebook;
    for revision in file.map(|file| file.revisions.as_slice()).unwrap_or_default() {
        revisions::insert(connection, principal, notebook, note.file_name, revision).await?;
    }
    let insert = sqlx::query(
        "INSERT INTO notes VALUES ($1, $2, $3, $4, $5, $6, $7, $8,
           (SELECT id FROM sources WHERE collection_id = $3 AND file_digest = $11 AND member = ''), $9, $10)",
    );
    insert
        .bind(note.id.0)
        .bind(principal.tenant.0)
        .bind(notebook.0)
        .bind(principal.user.0)
        .bind(note.request.0)
        .bind(note.approval.0)
        .bind(note.idempotency_key)
        .bind(note.file_name)
        .bind(word(if file.is_some() { NoteState::Committed } else { NoteState::Uncertain })?)
        .bind(now())
        .bind(digest(note.file_name))
        .execute(&mut *connection)
        .await?;
    // A note that rests on earlier ones in its notebook takes over their origins, as it may outlive them.
    let sql = format!(
        "SELECT o.collection_id FROM note_origins o JOIN notes n ON n.id = o.note_id
         JOIN revisions r ON r.source_id = n.source_id WHERE n.notebook_id = $1 AND r.id IN {}",
        list(note.terms.sources.iter().map(|id| id.0))
    );
    let inherited: Vec<(i64,)> =
        rows_of(sql).persistent(false).bind(notebook.0).fetch_all(&mut *connection).await?;
    origins.extend(inherited.into_iter().map(|(id,)| CollectionId(id)));
    for origin in origins {
        let insert = sqlx::query("INSERT INTO note_origins VALUES ($1, $2)");
        insert.bind(note.id.0).bind(origin.0).execute(&mut *connection).await?;
    }
    Ok(Ok(()))
}
