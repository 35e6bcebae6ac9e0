//! How often, and how many at once.
//!
//! How often is counted in the database, so that more replicas do not allow more requests or
//! guesses. How many at once guards a replica's own memory, and each counts that for itself.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use lazaret_engine::store::{Store, StoreError, UserId, Window};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::app::Shared;
use crate::door::Client;
use crate::rates::Rate;
use crate::{ApiError, Email, ServerSettings};

const MINUTE: Duration = Duration::from_secs(60);
const GUESS_WINDOW: Duration = Duration::from_secs(15 * 60);
const GUESSES_FROM_ONE_ADDRESS: u32 = 10;
/// Higher, so that a stranger at one address cannot lock the account's owner out.
const GUESSES_FROM_ANYWHERE: u32 = 50;
/// An office may reach us through one address.
const ACCOUNTS_BEHIND_AN_ADDRESS: std::num::NonZeroU32 =
    std::num::NonZeroU32::MIN.saturating_add(3);
const UPLOADS_AT_ONCE: usize = 512;
const UPLOADS_AT_ONCE_FOR_A_USER: usize = 64;

pub(crate) struct Limits {
    by_address: Rate<IpAddr>,
    by_account: Rate<UserId>,
    answers: Room,
    uploads: Room,
}

/// Room for one piece of heavy work, until it is dropped.
pub(crate) struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

struct Room {
    free: Arc<Semaphore>,
    free_by_user: Mutex<HashMap<UserId, Arc<Semaphore>>>,
    in_all: usize,
    for_a_user: usize,
}

impl Room {
    fn new(in_all: usize, for_a_user: usize) -> Self {
        let [in_all, for_a_user] = [in_all, for_a_user].map(|it| it.min(Semaphore::MAX_PERMITS));
        let free = Arc::new(Semaphore::new(in_all));
        Self { free, free_by_user: Mutex::default(), in_all, for_a_user }
    }

    /// Refuses at once when it is full, rather than letting a queue grow.
    fn enter(&self, user: UserId) -> Result<Turn, ApiError> {
        let mut users = self.free_by_user.lock().unwrap_or_else(PoisonError::into_inner);
        let own = users.entry(user).or_insert_with(|| Arc::new(Semaphore::new(self.for_a_user)));
        let own = own.clone().try_acquire_owned();
        let own = own.map_err(|_| ApiError::too_many(Duration::from_secs(1)))?;
        let shared = self.free.clone().try_acquire_owned().map_err(|_| ApiError::unavailable())?;
        Ok(Turn { _permits: [own, shared] })
    }

    fn tidy(&self) {
        let mut users = self.free_by_user.lock().unwrap_or_else(PoisonError::into_inner);
        users.retain(|_, turns| Arc::strong_count(turns) > 1);
    }
}

impl Limits {
    pub fn new(settings: &ServerSettings) -> Self {
        let rate = settings.requests_a_minute;
        Self {
            by_address: Rate::new(rate.saturating_mul(ACCOUNTS_BEHIND_AN_ADDRESS)),
            by_account: Rate::new(rate),
            answers: Room::new(settings.answers_at_once, settings.answers_at_once_for_a_user),
            uploads: Room::new(UPLOADS_AT_ONCE, UPLOADS_AT_ONCE_FOR_A_USER),
        }
    }

    pub fn admit_address(&self, client: Client) -> Result<(), ApiError> {
        self.by_address.admit(client.0)
    }

    pub fn admit_account(&self, user: UserId) -> Result<(), ApiError> {
        self.by_account.admit(user)
    }

    pub fn turn(&self, user: UserId) -> Result<Turn, ApiError> {
        self.answers.enter(user)
    }

    /// Uploads are counted apart, since a slow line can keep one open for long.
    pub fn turn_to_upload(&self, user: UserId) -> Result<Turn, ApiError> {
        self.uploads.enter(user)
    }

    pub fn turns_taken(&self) -> usize {
        self.answers.in_all - self.answers.free.available_permits()
    }

    /// Tells the other replicas of the requests that came here.
    pub async fn report(&self, store: &Store) -> Result<(), StoreError> {
        self.by_address.report(store).await?;
        self.by_account.report(store).await
    }

    /// Drops what is known of callers who have gone quiet.
    pub fn tidy(&self) {
        self.by_address.tidy();
        self.by_account.tidy();
        self.answers.tidy();
        self.uploads.tidy();
    }
}

/// The counters of guesses at one account's password. They hold a hash, since people mistype
/// passwords into the address field.
fn guess_counters(client: Client, email: &Email) -> [(String, u32); 2] {
    let account = blake3::hash(email.as_str().as_bytes());
    [
        (format!("guess {account} {}", client.0), GUESSES_FROM_ONE_ADDRESS),
        (format!("guess {account}"), GUESSES_FROM_ANYWHERE),
    ]
}

impl Shared {
    /// Counts an attempt to sign in, sign up or refresh. Each kind has its own allowance.
    pub async fn throttle(&self, kind: &'static str, client: Client) -> Result<(), ApiError> {
        self.count(&format!("{kind} {}", client.0), MINUTE, self.settings.sign_ins_a_minute).await
    }

    /// Counts a guess at a password, whether or not the account exists.
    pub async fn throttle_guess(&self, client: Client, email: &Email) -> Result<(), ApiError> {
        self.throttle("sign-in", client).await?;
        for (counter, cap) in guess_counters(client, email) {
            self.count(&counter, GUESS_WINDOW, cap).await?;
        }
        Ok(())
    }

    /// The right password shows that the guesses were the owner's.
    pub async fn forgive_guesses(&self, client: Client, email: &Email) -> Result<(), ApiError> {
        for (counter, _) in guess_counters(client, email) {
            self.store().reset_count(&counter).await?;
        }
        Ok(())
    }

    async fn count(&self, counter: &str, length: Duration, cap: u32) -> Result<(), ApiError> {
        let window = Window::present(length);
        let counted = self.store().count(counter, window, 1, Some(cap)).await?;
        counted.then_some(()).ok_or_else(|| ApiError::too_many(window.remaining()))
    }
}
