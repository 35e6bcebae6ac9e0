//! The sources in some collections. Of a long list, only what has changed is read again.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use lazaret_guard::RevisionId;

use super::cache::Cached;
use super::{present, readable_in};
use crate::sources::select;
use crate::sql::{list, statement};
use crate::{CollectionId, Principal, Source, Store, StoreError};

/// A shorter list is quick to read, and every chat has one.
pub(super) const FEWEST_KEPT: usize = 32;
/// An estimate of a source's usual size in memory.
const SOURCE_BYTES: usize = 1200;

#[derive(Default)]
struct Listing {
    stamps: HashMap<RevisionId, i64>,
    sources: Arc<Vec<Source>>,
}

impl Cached for Listing {
    fn bytes(&self) -> usize {
        self.sources.len() * SOURCE_BYTES
    }
}

impl Store {
    /// What [`Store::sources`] gives, shared among the requests that find nothing changed.
    pub async fn shared_sources(
        &self,
        principal: Principal,
        collections: &[CollectionId],
    ) -> Result<Arc<Vec<Source>>, StoreError> {
        let collections = BTreeSet::from_iter(collections.iter().copied());
        let key = FixedState::default().hash_one(&collections) as i64;
        let mut snapshot = self.snapshot(principal).await?;
        let stamps = present(&mut snapshot, "stamp", &readable_in(principal, collections)).await?;
        let earlier = self.cache.get::<Listing>(key).unwrap_or_default();
        if earlier.stamps == stamps {
            return Ok(earlier.sources.clone());
        }

        let is_same = |revision: &RevisionId| earlier.stamps.get(revision) == stamps.get(revision);
        let changed = list(stamps.keys().filter(|revision| !is_same(revision)).map(|id| id.0));
        let select = statement(select(principal, &format!("r.id IN {changed}"))).persistent(false);
        let rows = select.fetch_all(&mut *snapshot).await?;
        snapshot.commit().await?;
        let kept = earlier.sources.iter().filter(|source| is_same(&source.revision));
        let sources = kept.cloned().map(Ok).chain(rows.iter().map(Source::from_row));
        let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
        sources.sort_by(|a, b| order(a).cmp(&order(b)));
        let sources = Arc::new(sources);
        if sources.len() >= FEWEST_KEPT {
            self.cache.put(key, Arc::new(Listing { stamps, sources: sources.clone() }));
        }
        Ok(sources)
    }
}

#[expect(clippy::disallowed_methods, reason = "names are only compared")]
fn order(source: &Source) -> (&str, CollectionId, &str) {
    (source.file_key.expose(), source.collection, source.member.expose())
}
