//! The unit of search: a few sentences from one place.

use std::ops::Range;

use lazaret_guard::{RevisionId, Untrusted};
use lazaret_read::{Place, Spot};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use crate::sql::{placeholders, readable, readable_revisions, statement};
use crate::{Principal, Store, StoreError, TenantId};

const PASSAGES_PER_INSERT: usize = 64;

/// A passage on its way into the index.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NewPassage {
    /// What word search matches, with spaces between.
    #[serde(skip)]
    pub terms: String,
    /// How many words it counts as in ranking.
    #[serde(skip)]
    pub length: u32,
    #[serde(skip)]
    pub wants_vector: bool,
    /// How many rows after it are in no passage, since their table is too long.
    #[serde(skip)]
    pub rows_left_out: u32,
    pub language: String,
    pub text: String,
    pub heading: String,
    pub context: String,
    pub header: String,
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub revision: RevisionId,
    /// Its position among the revision's passages, from 0.
    pub ordinal: u32,
    /// Its ISO 639-3 code.
    pub language: String,
    pub text: Untrusted,
    /// The nearest heading above it, if any.
    pub heading: Untrusted,
    /// What it stands under, a line each: headings, the page's title and a table's caption.
    pub context: Untrusted,
    /// For rows of a table, its header.
    pub header: Untrusted,
    pub sentences: Vec<Sentence>,
}

/// A sentence or table row: the least that is quoted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sentence {
    /// Its bytes in the passage's text.
    pub range: Range<usize>,
    /// The text of the document that it stands in.
    pub spot: Spot,
    /// Where it starts in that text.
    pub offset: usize,
    pub place: Place,
}

impl Passage {
    fn from_row(row: &AnyRow) -> Result<Self, StoreError> {
        let revision = RevisionId(row.try_get(0)?);
        let stored: NewPassage = postcard::from_bytes(row.try_get(2)?)?;
        let wrap = |text| Untrusted::new(text, [revision]);
        Ok(Self {
            revision,
            ordinal: row.try_get::<i64, _>(1)? as u32,
            language: stored.language,
            context: wrap(stored.context),
            text: wrap(stored.text),
            heading: wrap(stored.heading),
            header: wrap(stored.header),
            sentences: stored.sentences,
        })
    }
}

pub(super) async fn insert(
    connection: &mut AnyConnection,
    tenant: TenantId,
    revision: RevisionId,
    passages: &[NewPassage],
) -> Result<(), StoreError> {
    let mut ordinals = 0_i64..;
    for batch in passages.chunks(PASSAGES_PER_INSERT) {
        let mut insert = statement(format!(
            "INSERT INTO passages (tenant_id, revision_id, ordinal, content) VALUES {}",
            placeholders(batch.len(), 4)
        ));
        for (passage, ordinal) in batch.iter().zip(&mut ordinals) {
            insert = insert.bind(tenant.0).bind(revision.0).bind(ordinal);
            insert = insert.bind(postcard::to_stdvec(passage)?);
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}

impl Store {
    /// The passages with these ordinals in these revisions, in no order.
    pub async fn passages_at(
        &self,
        principal: Principal,
        places: &[(RevisionId, u32)],
    ) -> Result<Vec<Passage>, StoreError> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let pairs = places.iter().map(|(revision, ordinal)| format!("({},{ordinal})", revision.0));
        let select = statement(format!(
            "WITH wanted (revision_id, ordinal) AS (VALUES {})
             SELECT p.revision_id, p.ordinal, p.content
             FROM wanted w CROSS JOIN indexes i CROSS JOIN passages p
             WHERE i.revision_id = w.revision_id AND +i.collection_id IN {}
               AND p.revision_id = w.revision_id AND p.ordinal = w.ordinal",
            pairs.collect::<Vec<_>>().join(","),
            readable(principal)
        ));
        let rows = select.persistent(false).fetch_all(&mut *self.connect(principal).await?).await?;
        rows.iter().map(Passage::from_row).collect()
    }

    /// All passages of a revision, in reading order.
    pub async fn passages_of(
        &self,
        principal: Principal,
        revision: RevisionId,
    ) -> Result<Vec<Passage>, StoreError> {
        let select = statement(format!(
            "SELECT revision_id, ordinal, content FROM passages
             WHERE revision_id IN {} ORDER BY ordinal",
            readable_revisions(principal, [revision])
        ));
        let rows = select.persistent(false).fetch_all(&mut *self.connect(principal).await?).await?;
        rows.iter().map(Passage::from_row).collect()
    }
}
