//! Encrypts secrets at rest, under a key that is kept outside the database.

use std::io::{self, Write};
use std::path::Path;

use chacha20poly1305::aead::{Aead, Generate, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use lazaret_store::StoreError;
use secrecy::{ExposeSecret, SecretString};

use crate::{Engine, EngineError};

const NONCE_BYTES: usize = 24;

impl Engine {
    /// Encrypts `secret`. It opens only with the same `purpose`, so it cannot be moved to another row.
    pub fn seal(&self, purpose: &str, secret: &SecretString) -> Result<Vec<u8>, EngineError> {
        let nonce = XNonce::try_generate().map_err(|_| StoreError::NoRandomness)?;
        let payload = Payload { msg: secret.expose_secret().as_bytes(), aad: purpose.as_bytes() };
        let sealed = self.cipher()?.encrypt(&nonce, payload).map_err(|_| EngineError::Internal)?;
        Ok([nonce.as_slice(), &sealed].concat())
    }

    pub fn unseal(&self, purpose: &str, sealed: &[u8]) -> Result<SecretString, EngineError> {
        let (nonce, msg) =
            sealed.split_first_chunk::<NONCE_BYTES>().ok_or(EngineError::WrongKey)?;
        let opened =
            self.cipher()?.decrypt(&(*nonce).into(), Payload { msg, aad: purpose.as_bytes() });
        let secret = opened.ok().and_then(|bytes| String::from_utf8(bytes).ok());
        secret.map(SecretString::from).ok_or(EngineError::WrongKey)
    }

    fn cipher(&self) -> Result<XChaCha20Poly1305, EngineError> {
        let key = match &self.settings.secret_key {
            Some(key) => key.clone(),
            None => key_in(&self.settings.home).map_err(StoreError::from)?,
        };
        let key = hex::decode(key.expose_secret().trim()).map_err(|_| EngineError::MalformedKey)?;
        XChaCha20Poly1305::new_from_slice(&key).map_err(|_| EngineError::MalformedKey)
    }
}

/// The key in the data folder, made on first use.
fn key_in(home: &Path) -> io::Result<SecretString> {
    let path = home.join("secret.key");
    if !path.exists() {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|_| io::ErrorKind::Other)?;
        let mut draft = tempfile::NamedTempFile::new_in(home)?;
        writeln!(draft, "{}", hex::encode(key))?;
        draft.as_file().sync_all()?;
        // If another process was first, its key is the one.
        drop(draft.persist_noclobber(&path));
    }
    std::fs::read_to_string(path).map(SecretString::from)
}
