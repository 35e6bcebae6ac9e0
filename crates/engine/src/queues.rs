//! Shares the processor among a server's users, and bounds what may wait for it.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use lazaret_store::{Principal, UserId};
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::worker::cores;
use crate::{Engine, EngineError};

/// Work that has waited this long is done the quick way, if it has one.
const LONG_WAIT: Duration = Duration::from_secs(5);
/// It takes so many users to fill every place.
const USERS_AT_ONCE: usize = 4;

/// The `queues` table of the settings.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct QueueSettings {
    /// How long a request waits for the processor. It is under the minute that proxies allow.
    pub wait_seconds: u32,
    /// How many uploads may wait to be read.
    pub uploads: u64,
    pub uploads_for_a_user: u64,
    /// How long a worker that has died keeps its upload from the others.
    pub hold_seconds: NonZero<u16>,
}

impl Default for QueueSettings {
    fn default() -> Self {
        Self {
            wait_seconds: 45,
            uploads: 100_000,
            uploads_for_a_user: 10_000,
            hold_seconds: NonZero::<u16>::MIN.saturating_add(14),
        }
    }
}

/// Each kind has a line of its own, so that slow programs never hold up searches.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Search,
    /// A confined process: SQL, Python, a parser or a page's picture.
    Program,
}

pub(crate) struct Lines {
    searches: Line,
    programs: Line,
}

/// A user first waits behind their own requests, and only then among everyone's. So a flood has
/// no more than one user's share ahead of anyone else.
struct Line {
    places: Arc<Semaphore>,
    share: usize,
    shares: Mutex<HashMap<UserId, Weak<Semaphore>>>,
}

/// A place at the processor, until it is dropped.
#[derive(Default)]
#[must_use]
pub struct Place {
    _permits: Vec<OwnedSemaphorePermit>,
    pub(crate) waited_long: bool,
}

impl Line {
    fn new(share: usize) -> Self {
        let places = Arc::new(Semaphore::new(share * USERS_AT_ONCE));
        Self { places, share, shares: Mutex::default() }
    }

    fn share_of(&self, user: UserId) -> Arc<Semaphore> {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        shares.get(&user).and_then(Weak::upgrade).unwrap_or_else(|| {
            let share = Arc::new(Semaphore::new(self.share));
            shares.retain(|_, share| share.strong_count() > 0);
            shares.insert(user, Arc::downgrade(&share));
            share
        })
    }

    async fn place(&self, user: UserId) -> Option<Place> {
        let start = Instant::now();
        let own = self.share_of(user).acquire_owned().await.ok()?;
        let common = self.places.clone().acquire_owned().await.ok()?;
        Some(Place { _permits: vec![own, common], waited_long: start.elapsed() > LONG_WAIT })
    }
}

impl Engine {
    /// This engine for a server, where users take turns. A command has the machine to itself.
    #[must_use]
    pub fn taking_turns(self) -> Self {
        let cores = cores();
        let lines = Lines { searches: Line::new(cores), programs: Line::new(cores) };
        Self { lines: Some(Arc::new(lines)), ..self }
    }

    pub async fn place_for(&self, work: Work, principal: Principal) -> Result<Place, EngineError> {
        let line = match (&self.lines, work) {
            (None, _) => return Ok(Place::default()),
            (Some(lines), Work::Search) => &lines.searches,
            (Some(lines), Work::Program) => &lines.programs,
        };
        let longest = Duration::from_secs(self.settings.queues.wait_seconds.into());
        let place = tokio::time::timeout(longest, line.place(principal.user())).await;
        place.ok().flatten().ok_or(EngineError::Overloaded)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_flood_is_never_ahead_of_someone_else() {
        let line = Line::new(1);
        let users = [(); USERS_AT_ONCE].map(|()| UserId::random());
        let mut held = Vec::from(users.map(|user| line.place(user).now_or_never().unwrap()));
        let mut flood: Vec<_> = (0..100).map(|_| line.place(users[0]).boxed()).collect();
        let mut newcomer = line.place(UserId::random()).boxed();
        let mut flood_waits = || flood.iter_mut().all(|each| each.now_or_never().is_none());
        assert!(flood_waits() && (&mut newcomer).now_or_never().is_none());

        held.remove(0);
        assert!(flood_waits());
        drop(newcomer.now_or_never().unwrap());
        assert!(!flood_waits());
    }
}
