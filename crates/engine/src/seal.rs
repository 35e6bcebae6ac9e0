//! Encrypts secrets at rest, under a key that is kept outside the database and its backups.

use std::io::{self, Write};
use std::path::PathBuf;

use chacha20poly1305::aead::{Aead, Generate, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use lazaret_store::StoreError;
use secrecy::{ExposeSecret, SecretString};

use crate::{Engine, EngineError, Settings};

const NONCE_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyFault {
    #[error("the secret key is not 64 hexadecimal digits")]
    Malformed,
    #[error(
        "the stored secrets were encrypted under another key; set LAZARET_SECRET_KEY to the \
         first server's, which may be in secret.key in its data folder"
    )]
    Wrong,
    #[error(
        "the stored secrets need their key; set LAZARET_SECRET_KEY to the first server's, \
         which may be in secret.key in its data folder"
    )]
    Missing,
    #[error(
        "storing a secret needs a key that every replica has; make one with \
         `openssl rand -hex 32`, and set LAZARET_SECRET_KEY to it"
    )]
    NotChosen,
}

pub(crate) struct Key([u8; 32]);

impl Key {
    /// The setting's, or else the one in the data folder.
    fn given(settings: &Settings) -> Result<Option<Self>, EngineError> {
        let digits = match &settings.secret_key {
            Some(digits) => digits.clone(),
            None => match std::fs::read_to_string(Self::file(settings)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                digits => digits.map_err(StoreError::from)?.into(),
            },
        };
        let key = hex::FromHex::from_hex(digits.expose_secret().trim());
        Ok(Some(Self(key.map_err(|_| KeyFault::Malformed)?)))
    }

    /// The given key, if it is the one with this fingerprint.
    pub fn matching(settings: &Settings, fingerprint: &str) -> Result<Self, EngineError> {
        let key = Self::given(settings)?.ok_or(KeyFault::Missing)?;
        if key.fingerprint() == fingerprint { Ok(key) } else { Err(KeyFault::Wrong.into()) }
    }

    pub fn file(settings: &Settings) -> PathBuf {
        settings.home.join("secret.key")
    }

    fn make_file(settings: &Settings) -> io::Result<()> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|_| io::ErrorKind::Other)?;
        let mut draft = tempfile::NamedTempFile::new_in(&settings.home)?;
        writeln!(draft, "{}", hex::encode(key))?;
        draft.as_file().sync_all()?;
        // If another process was first, its key is the one.
        drop(draft.persist_noclobber(Self::file(settings)));
        std::fs::File::open(&settings.home)?.sync_all()
    }

    /// Tells keys apart, and gives nothing of them away.
    fn fingerprint(&self) -> String {
        hex::encode(blake3::derive_key("Lazaret secret key fingerprint", &self.0))
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }
}

impl Engine {
    /// Encrypts `secret`. It opens only with the same `purpose`, so it cannot be moved to another row.
    pub async fn seal(&self, purpose: &str, secret: &SecretString) -> Result<Vec<u8>, EngineError> {
        let mut key = self.agreed_key().await?;
        // A key that one replica made for itself would be no other's, and may go with its disk.
        if key.is_none() && self.settings.database_url.is_none() {
            Key::make_file(&self.settings).map_err(StoreError::from)?;
            key = self.agreed_key().await?;
        }
        let cipher = key.ok_or(KeyFault::NotChosen)?.cipher();
        let nonce = XNonce::try_generate().map_err(|_| StoreError::NoRandomness)?;
        let payload = Payload { msg: secret.expose_secret().as_bytes(), aad: purpose.as_bytes() };
        let sealed = cipher.encrypt(&nonce, payload).map_err(|_| EngineError::Internal)?;
        Ok([nonce.as_slice(), &sealed].concat())
    }

    pub fn unseal(&self, purpose: &str, sealed: &[u8]) -> Result<SecretString, EngineError> {
        let cipher = Key::given(&self.settings)?.ok_or(KeyFault::Missing)?.cipher();
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_BYTES>().ok_or(KeyFault::Wrong)?;
        let opened = cipher.decrypt(&(*nonce).into(), Payload { msg, aad: purpose.as_bytes() });
        let secret = opened.ok().and_then(|bytes| String::from_utf8(bytes).ok());
        Ok(secret.ok_or(KeyFault::Wrong)?.into())
    }

    /// Refuses a server or a worker whose key or storage is not the installation's.
    pub async fn join_installation(&self) -> Result<(), EngineError> {
        self.agreed_key().await?;
        Ok(self.store.settle_storage().await?)
    }

    /// The installation's key, if it has one yet. The first that is given becomes it.
    async fn agreed_key(&self) -> Result<Option<Key>, EngineError> {
        loop {
            if let Some(fingerprint) = self.store.key_fingerprint().await? {
                return Key::matching(&self.settings, &fingerprint).map(Some);
            }
            let Some(key) = Key::given(&self.settings)? else { return Ok(None) };
            self.store.offer_key(&key.fingerprint()).await?;
        }
    }
}
