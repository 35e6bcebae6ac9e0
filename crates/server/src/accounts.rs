//! Passwords: what makes an acceptable one, and how it is kept and checked.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use axum::http::StatusCode;
use lazaret_engine::store::{Account, Store};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;
use zxcvbn::Score;

use crate::{ApiError, Email};

const LENGTHS: std::ops::RangeInclusive<usize> = 8..=1024;

/// Each hash takes 19 MiB and a core for a while.
static HASHING: Semaphore = Semaphore::const_new(2);

/// Checks that `password` is fit for this account, and hashes it with Argon2id.
pub async fn hash_new_password(email: &Email, password: SecretString) -> Result<String, ApiError> {
    let email = email.clone();
    off_the_runtime(move || {
        let weak = |why| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "weak_password", why);
        check_strength(&email, password.expose_secret()).map_err(weak)?;
        hash(&password)
    })
    .await?
}

/// The account that this address and password open. An address with no account takes as long, and
/// gets the same reply, as a wrong password.
pub(crate) async fn check_password(
    store: &Store,
    email: &Email,
    password: SecretString,
) -> Result<Account, ApiError> {
    let (account, stored) = store.account_by_email(email.as_str()).await?.unzip();
    let right = off_the_runtime(move || {
        match stored.flatten().and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default()
                .verify_password(password.expose_secret().as_bytes(), &hash)
                .is_ok(),
            None => {
                drop(std::hint::black_box(hash(&password)));
                false
            }
        }
    })
    .await?;
    account.filter(|account| right && !account.suspended).ok_or_else(|| {
        ApiError::new(
            StatusCode::UNAUTHORIZED,
            "wrong_password",
            "the e-mail address or password is wrong",
        )
    })
}

fn hash(password: &SecretString) -> Result<String, ApiError> {
    let hash = Argon2::default().hash_password(password.expose_secret().as_bytes());
    hash.map(|hash| hash.to_string()).map_err(|_| ApiError::internal())
}

fn check_strength(email: &Email, password: &str) -> Result<(), &'static str> {
    if !LENGTHS.contains(&password.chars().count()) {
        return Err("a password needs at least 8 characters, and at most 1,024");
    }
    // Below `Two`, a million guesses find it.
    if zxcvbn::zxcvbn(password, &[]).score() < Score::Two {
        return Err("that password is too common");
    }
    let (mailbox, domain) = email.parts();
    let rest =
        [email.as_str(), domain, mailbox].iter().fold(password.to_lowercase(), |rest, part| {
            match part.len() {
                ..3 => rest,
                _ => rest.replace(part, ""),
            }
        });
    let words: Vec<_> = email.as_str().split(|c: char| !c.is_alphanumeric()).collect();
    if rest.chars().count() < 6 || zxcvbn::zxcvbn(password, &words).score() < Score::Two {
        return Err("that password is too like the e-mail address");
    }
    Ok(())
}

async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ApiError> {
    let turn = HASHING.acquire().await.map_err(|_| ApiError::internal())?;
    let work = move || (work(), drop(turn)).0;
    tokio::task::spawn_blocking(work).await.map_err(|_| ApiError::internal())
}

#[cfg(test)]
mod tests {
    use super::check_strength;

    #[test]
    fn short_common_and_personal_passwords_are_refused() {
        let email = "wren.halloway@example.com".parse().unwrap();
        for (password, refusal) in [
            ("k7#pQ2z", Some("8 characters")),
            ("password123", Some("common")),
            ("Qwertyuiop1", Some("common")),
            ("wren.halloway@example.com", Some("e-mail")),
            ("Wren.Halloway2027", Some("e-mail")),
            ("amber ferry lantern", None),
            ("k7#pQ2zx", None),
        ] {
            match (check_strength(&email, password), refusal) {
                (Ok(()), None) => {}
                (Err(said), Some(expected)) if said.contains(expected) => {}
                (verdict, _) => panic!("{password}: {verdict:?}"),
            }
        }
    }
}
