//! A source's typed tables are made once, and kept for as long as the terms of typing hold.

use std::hash::BuildHasher;
use std::sync::Arc;

use lazaret_guard::RevisionId;
use lazaret_read::{Document, Spot, Table};
use lazaret_store::{Blob, Principal, Source, StoreError};
use lazaret_tables::{Tables, Typing};
use tokio::task::JoinHandle;

use crate::engine::blocking;
use crate::{Engine, EngineError};

/// Fewer rows are typed in no time, when they are first asked for.
const ROWS_WORTH_TYPING_AHEAD: usize = 10_000;

/// A large data file's tables, being typed while it is screened and stored.
///
/// They are typed as if nothing will be flagged. If something is, their terms will not fit.
pub(crate) struct TypingAhead {
    revision: RevisionId,
    encoded: JoinHandle<Result<Vec<u8>, EngineError>>,
}

impl Engine {
    /// A source's typed tables: those that are kept, if they were made on the same terms.
    pub(super) async fn typed(
        &self,
        principal: Principal,
        source: &Source,
        flagged: Vec<Spot>,
    ) -> Result<Tables, EngineError> {
        let conventions = source.conventions.or(self.settings.tables.conventions());
        let hidden_released = source.review.admission.hidden;
        let terms = terms(Typing { conventions, hidden_released, flagged: &flagged });
        if let Some(kept) = self.store.blob(principal, source.revision, Blob::Tables).await?
            && let Some(tables) =
                blocking(move || postcard::from_bytes(kept.strip_prefix(&terms)?).ok()).await?
        {
            return Ok(tables);
        }
        let document = self.document(principal, source).await?;
        let (tables, bytes) = blocking(move || {
            make(&document, Typing { conventions, hidden_released, flagged: &flagged })
        })
        .await??;
        self.store.keep_tables(principal, source.revision, bytes).await?;
        Ok(tables)
    }

    pub(crate) fn type_ahead(
        &self,
        revision: RevisionId,
        document: &Arc<Document>,
    ) -> Option<TypingAhead> {
        let rows: usize = document.tables.iter().map(Table::height).sum();
        (document.format.is_data() && rows >= ROWS_WORTH_TYPING_AHEAD).then(|| {
            let (document, conventions) = (document.clone(), self.settings.tables.conventions());
            let typing = Typing { conventions, ..Typing::default() };
            let work = move || make(&document, typing).map(|(_, bytes)| bytes);
            TypingAhead { revision, encoded: tokio::task::spawn_blocking(work) }
        })
    }

    /// Call this once the revision is stored.
    pub(crate) async fn keep_typed(
        &self,
        principal: Principal,
        ahead: TypingAhead,
    ) -> Result<(), EngineError> {
        let bytes = ahead.encoded.await.map_err(|_| EngineError::Internal)??;
        match self.store.keep_tables(principal, ahead.revision, bytes).await {
            // Someone else stored the same file first, under another revision.
            Err(StoreError::NotFound) => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

fn terms(typing: Typing<'_>) -> [u8; 8] {
    // No release reads another's, so a change to their layout cannot be misread.
    let terms = (env!("CARGO_PKG_VERSION"), Tables::VERSION, typing);
    foldhash::quality::FixedState::default().hash_one(terms).to_le_bytes()
}

/// The tables, and the bytes to keep.
fn make(document: &Document, typing: Typing<'_>) -> Result<(Tables, Vec<u8>), EngineError> {
    let tables = Tables::of(document, typing);
    let size =
        postcard::experimental::serialized_size(&tables).map_err(|_| EngineError::Internal)?;
    let mut bytes = Vec::with_capacity(size + 8);
    bytes.extend(terms(typing));
    let bytes = postcard::to_io(&tables, bytes).map_err(|_| EngineError::Internal)?;
    Ok((tables, bytes))
}
