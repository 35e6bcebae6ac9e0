//! Bearer secrets: an id to look the row up by, and random bytes of which only a hash is kept.

use secrecy::SecretString;

use crate::StoreError;

const PREFIX: &str = "lzr_";

/// A new secret for the row `id`, and the hash to keep there.
pub(crate) fn mint(id: i64) -> Result<(SecretString, String), StoreError> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(|_| StoreError::NoRandomness)?;
    let secret = format!("{PREFIX}{id:016x}{}", hex::encode(random));
    let hash = blake3::hash(secret.as_bytes()).to_string();
    Ok((secret.into(), hash))
}

/// The row that a presented secret claims to belong to.
pub(crate) fn claimed_id(presented: &str) -> Option<i64> {
    i64::from_str_radix(presented.strip_prefix(PREFIX)?.get(..16)?, 16).ok()
}

pub(crate) fn matches(presented: &str, stored_hash: &str) -> bool {
    // `blake3::Hash` compares in constant time.
    stored_hash.parse::<blake3::Hash>().is_ok_and(|hash| hash == blake3::hash(presented.as_bytes()))
}
