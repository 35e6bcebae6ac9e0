//! How often, and how many at once.
//!
//! Floods are turned away from memory, by each replica for itself. Guesses at passwords and tokens
//! are counted in the database, so that more replicas do not allow more guesses.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use lazaret_engine::store::{UserId, Window};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::app::Shared;
use crate::door::Client;
use crate::{ApiError, Email, ServerSettings};

const MINUTE: Duration = Duration::from_secs(60);
const GUESS_WINDOW: Duration = Duration::from_secs(15 * 60);
const GUESSES_FROM_ONE_ADDRESS: u32 = 10;
/// Higher, so that a stranger at one address cannot lock the account's owner out.
const GUESSES_FROM_ANYWHERE: u32 = 50;
/// An office may reach us through one address.
const ACCOUNTS_BEHIND_AN_ADDRESS: std::num::NonZeroU32 =
    std::num::NonZeroU32::MIN.saturating_add(3);

pub(crate) struct Limits {
    by_address: DefaultKeyedRateLimiter<Client>,
    by_account: DefaultKeyedRateLimiter<UserId>,
    answers: Arc<Semaphore>,
    answers_by_user: Mutex<HashMap<UserId, Arc<Semaphore>>>,
    answers_in_all: usize,
    answers_for_a_user: usize,
}

/// Room for one piece of heavy work, until it is dropped.
pub(crate) struct Turn {
    _permits: [OwnedSemaphorePermit; 2],
}

impl Limits {
    pub fn new(settings: &ServerSettings) -> Self {
        let rate = settings.requests_a_minute;
        Self {
            by_address: RateLimiter::keyed(Quota::per_minute(
                rate.saturating_mul(ACCOUNTS_BEHIND_AN_ADDRESS),
            )),
            by_account: RateLimiter::keyed(Quota::per_minute(rate)),
            answers: Arc::new(Semaphore::new(settings.answers_at_once.min(Semaphore::MAX_PERMITS))),
            answers_in_all: settings.answers_at_once.min(Semaphore::MAX_PERMITS),
            answers_by_user: Mutex::default(),
            answers_for_a_user: settings.answers_at_once_for_a_user.min(Semaphore::MAX_PERMITS),
        }
    }

    pub fn admit_address(&self, client: Client) -> Result<(), ApiError> {
        admit(&self.by_address, &client)
    }

    pub fn admit_account(&self, user: UserId) -> Result<(), ApiError> {
        admit(&self.by_account, &user)
    }

    /// Refuses at once when there is no room, rather than letting a queue grow.
    pub fn turn(&self, user: UserId) -> Result<Turn, ApiError> {
        let mut users = self.answers_by_user.lock().unwrap_or_else(PoisonError::into_inner);
        let own =
            users.entry(user).or_insert_with(|| Arc::new(Semaphore::new(self.answers_for_a_user)));
        let own = own
            .clone()
            .try_acquire_owned()
            .map_err(|_| ApiError::too_many(Duration::from_secs(1)))?;
        let shared =
            self.answers.clone().try_acquire_owned().map_err(|_| ApiError::unavailable())?;
        Ok(Turn { _permits: [own, shared] })
    }

    pub fn turns_taken(&self) -> usize {
        self.answers_in_all - self.answers.available_permits()
    }

    /// Drops what is known of callers who have gone quiet.
    pub fn tidy(&self) {
        self.by_address.retain_recent();
        self.by_account.retain_recent();
        let mut users = self.answers_by_user.lock().unwrap_or_else(PoisonError::into_inner);
        users.retain(|_, turns| Arc::strong_count(turns) > 1);
    }
}

fn admit<Key: Clone + Eq + Hash>(
    limiter: &DefaultKeyedRateLimiter<Key>,
    key: &Key,
) -> Result<(), ApiError> {
    limiter
        .check_key(key)
        .map_err(|later| ApiError::too_many(later.wait_time_from(limiter.clock().now())))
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
