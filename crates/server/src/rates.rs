//! Requests a minute, over all replicas, with no database call on a request's way.
//!
//! Each replica turns a flood away from memory. It also adds what its busiest callers have used to
//! counters in the database, so that a caller gains little by spreading over several.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use lazaret_engine::store::{Store, StoreError, Window};

use crate::ApiError;

const MINUTE: Duration = Duration::from_secs(60);
/// A caller is reported in steps of this part of their allowance, so most never cause a write.
const STEPS: u32 = 50;

pub(crate) struct Rate<Key: Clone + Eq + Hash> {
    a_minute: u32,
    here: DefaultKeyedRateLimiter<Key>,
    tallies: Mutex<HashMap<Key, Tally>>,
}

#[derive(Default)]
struct Tally {
    unreported: u32,
    refused_until: Option<Instant>,
}

impl Tally {
    fn wait(&self) -> Option<Duration> {
        self.refused_until?.checked_duration_since(Instant::now())
    }
}

impl<Key: Copy + Display + Eq + Hash> Rate<Key> {
    pub fn new(a_minute: NonZeroU32) -> Self {
        let here = RateLimiter::keyed(Quota::per_minute(a_minute));
        Self { a_minute: a_minute.get(), here, tallies: Mutex::default() }
    }

    pub fn admit(&self, key: Key) -> Result<(), ApiError> {
        let mut tallies = self.tallies();
        let tally = tallies.entry(key).or_default();
        let wait = tally.wait().or_else(|| {
            Some(self.here.check_key(&key).err()?.wait_time_from(self.here.clock().now()))
        });
        tally.unreported = tally.unreported.saturating_add(wait.is_none().into());
        wait.map_or(Ok(()), |wait| Err(ApiError::too_many(wait)))
    }

    /// Adds this replica's counts to everyone's, and learns who has used their minute up.
    pub async fn report(&self, store: &Store) -> Result<(), StoreError> {
        let due: Vec<_> = (self.tallies().iter_mut())
            .filter(|(_, tally)| tally.unreported >= self.a_minute.div_ceil(STEPS))
            .map(|(key, tally)| (*key, std::mem::take(&mut tally.unreported)))
            .collect();
        for (key, requests) in due {
            let (name, window) = (format!("requests {key}"), Window::present(MINUTE));
            store.count(&name, window, requests, None).await?;
            if store.counted(&name, window).await? >= self.a_minute.into() {
                let until = Instant::now() + window.remaining();
                self.tallies().entry(key).or_default().refused_until = Some(until);
            }
        }
        Ok(())
    }

    /// Drops what is known of callers who are within their allowance.
    pub fn tidy(&self) {
        self.here.retain_recent();
        self.tallies().retain(|_, tally| tally.wait().is_some());
    }

    fn tallies(&self) -> MutexGuard<'_, HashMap<Key, Tally>> {
        self.tallies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
