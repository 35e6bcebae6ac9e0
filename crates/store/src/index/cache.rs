//! What a process keeps in memory between searches, up to a budget.
//!
//! It decides nothing: callers ask the database what is present, and check each value against that.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use hashlink::LinkedHashMap;
use lazaret_guard::RevisionId;

use crate::StoreError;

const DEFAULT_BUDGET: usize = 1 << 30;
/// What was replaced, or erased by another process, is never asked for again.
const IDLE_LIMIT: Duration = Duration::from_secs(3600);
const REVISIONS_PER_LOAD: usize = 256;
/// For the entry itself, and its value's small parts.
const ENTRY_BYTES: usize = 400;

pub(super) trait Cached: Any + Send + Sync {
    /// About how much memory it holds.
    fn bytes(&self) -> usize;
}

pub(crate) struct Cache {
    shelf: Mutex<Shelf>,
    /// Large loads take turns, so that searches which start together share one copy.
    loading: tokio::sync::Mutex<()>,
}

struct Shelf {
    /// The least recently used first.
    entries: LinkedHashMap<(TypeId, i64), Entry>,
    bytes: usize,
    budget: usize,
}

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
    used: Instant,
}

impl Default for Cache {
    fn default() -> Self {
        Self::new(DEFAULT_BUDGET)
    }
}

impl Cache {
    pub(super) fn new(budget: usize) -> Self {
        let shelf = Shelf { entries: LinkedHashMap::new(), bytes: 0, budget };
        Self { shelf: Mutex::new(shelf), loading: Default::default() }
    }

    pub(super) fn get<T: Cached>(&self, key: i64) -> Option<Arc<T>> {
        self.shelf().get(key, Instant::now())
    }

    pub(super) fn put<T: Cached>(&self, key: i64, value: Arc<T>) {
        let (bytes, used) = (value.bytes() + ENTRY_BYTES, Instant::now());
        let mut shelf = self.shelf();
        let replaced = shelf.entries.insert((TypeId::of::<T>(), key), Entry { value, bytes, used });
        shelf.bytes = shelf.bytes + bytes - replaced.map_or(0, |entry| entry.bytes);
        while let Some((_, oldest)) = shelf.entries.front()
            && (shelf.bytes > shelf.budget || used.duration_since(oldest.used) > IDLE_LIMIT)
        {
            shelf.bytes -= shelf.entries.pop_front().map_or(0, |(_, entry)| entry.bytes);
        }
    }

    /// A value for each revision. One that is absent, or that `is_current` refuses for its position
    /// in `revisions`, comes from `load`.
    pub(super) async fn get_or_load<T: Cached, Loading>(
        &self,
        revisions: &[RevisionId],
        is_current: impl Fn(usize, &T) -> bool,
        load: impl Fn(Vec<RevisionId>) -> Loading,
    ) -> Result<Vec<Option<Arc<T>>>, StoreError>
    where
        Loading: Future<Output = Result<HashMap<RevisionId, T>, StoreError>>,
    {
        let mut values = vec![None; revisions.len()];
        let fill = |wanted: &[(usize, RevisionId)], values: &mut [Option<Arc<T>>]| {
            let (mut shelf, now, mut missing) = (self.shelf(), Instant::now(), Vec::new());
            for &(position, revision) in wanted {
                let value = shelf.get(revision.0, now).filter(|value| is_current(position, value));
                match values.get_mut(position).zip(value) {
                    Some((slot, value)) => *slot = Some(value),
                    None => missing.push((position, revision)),
                }
            }
            missing
        };
        let missing = fill(&Vec::from_iter(revisions.iter().copied().enumerate()), &mut values);
        for batch in missing.chunks(REVISIONS_PER_LOAD) {
            let is_large = missing.len() > REVISIONS_PER_LOAD;
            let _turn = if is_large { Some(self.loading.lock().await) } else { None };
            let batch = fill(batch, &mut values);
            if batch.is_empty() {
                continue;
            }
            let mut loaded = load(batch.iter().map(|(_, revision)| *revision).collect()).await?;
            for (position, revision) in batch {
                if let Some((slot, value)) = values.get_mut(position).zip(loaded.remove(&revision))
                {
                    self.put(revision.0, slot.insert(Arc::new(value)).clone());
                }
            }
        }
        Ok(values)
    }

    /// Lets go of what was erased.
    pub(crate) fn forget(&self, revisions: &[RevisionId]) {
        let keys: HashSet<_> = revisions.iter().map(|revision| revision.0).collect();
        if !keys.is_empty() {
            let mut shelf = self.shelf();
            shelf.entries.retain(|(_, key), _| !keys.contains(key));
            shelf.bytes = shelf.entries.values().map(|entry| entry.bytes).sum();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.shelf().bytes
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shelf {
    fn get<T: Cached>(&mut self, key: i64, now: Instant) -> Option<Arc<T>> {
        let entry = self.entries.to_back(&(TypeId::of::<T>(), key))?;
        entry.used = now;
        entry.value.clone().downcast().ok()
    }
}
