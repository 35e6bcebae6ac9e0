//! Downloads models once, into the cache that Hugging Face's own clients use.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::{EncodeError, Model, ModelFile};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_POLL: Duration = Duration::from_millis(100);

/// Where models come from, and where they are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hub {
    /// Such as `https://huggingface.co`.
    pub endpoint: String,
    /// The folder that holds a `models--OWNER--NAME` folder for each model.
    pub cache: PathBuf,
    /// Whether to use only what is in the cache.
    pub offline: bool,
}

impl Hub {
    /// Follows `HF_ENDPOINT`, `HF_HUB_CACHE`, `HF_HOME` and `HF_HUB_OFFLINE`.
    pub fn from_env() -> Result<Self, EncodeError> {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self, EncodeError> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let under = |name, rest: &str| variable(name).map(|folder| Path::new(&folder).join(rest));
        let cache = variable("HF_HUB_CACHE")
            .map(PathBuf::from)
            .or_else(|| under("HF_HOME", "hub"))
            .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
            .or_else(|| under("HOME", ".cache/huggingface/hub"));
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Ok(Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache: cache.ok_or(EncodeError::NoCache)?,
            offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
        })
    }

    /// The model's folder, once what it lacks is downloaded. `progress` gets bytes done and in all.
    pub async fn fetch(
        &self,
        model: &Model,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Result<PathBuf, EncodeError> {
        let name = format!("models--{}", model.repository.replace('/', "--"));
        let folder = self.cache.join(&name).join("snapshots").join(model.commit);
        if missing(model, &folder).is_empty() {
            return Ok(folder);
        }
        if self.offline {
            return Err(EncodeError::Offline);
        }
        let _lock = lock(&self.cache.join(".locks").join(&name)).await?;
        fs::create_dir_all(&folder).map_err(cache_error)?;
        #[expect(clippy::disallowed_methods, reason = "CONNECT_TIMEOUT and READ_TIMEOUT")]
        let client = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|_| EncodeError::Unreachable)?;
        // Whoever held the lock may have fetched them meanwhile.
        let files = missing(model, &folder);
        let total = files.iter().map(|file| file.bytes).sum();
        let mut done = 0;
        for file in files {
            let endpoint = self.endpoint.trim_end_matches('/');
            let url =
                format!("{endpoint}/{}/resolve/{}/{}", model.repository, model.commit, file.name);
            let response = client.get(url).send().await.map_err(|_| EncodeError::Unreachable)?;
            save(response, file, &folder, |bytes| progress(done + bytes, total)).await?;
            done += file.bytes;
        }
        Ok(folder)
    }
}

fn missing<'a>(model: &'a Model, folder: &Path) -> Vec<&'a ModelFile> {
    let size = |file: &ModelFile| fs::metadata(folder.join(file.name)).ok().map(|meta| meta.len());
    model.files.iter().filter(|file| size(file) != Some(file.bytes)).collect()
}

/// Waits until no other command is downloading this model.
async fn lock(folder: &Path) -> Result<File, EncodeError> {
    fs::create_dir_all(folder).map_err(cache_error)?;
    let file = File::create(folder.join("lazaret.lock")).map_err(cache_error)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            Err(TryLockError::Error(error)) => return Err(cache_error(error)),
        }
    }
}

/// The file gets its name only when it is whole and its checksum matches.
async fn save(
    mut response: reqwest::Response,
    file: &ModelFile,
    folder: &Path,
    progress: impl Fn(u64),
) -> Result<(), EncodeError> {
    if !response.status().is_success() {
        return Err(EncodeError::Refused(response.status().as_u16()));
    }
    // A fixed name, so that the next download replaces what an interrupted one left.
    let partial = folder.join(format!("{}.incomplete", file.name));
    let mut out = File::create(&partial).map_err(cache_error)?;
    let partial = tempfile::TempPath::try_from_path(partial).map_err(cache_error)?;
    let (mut hash, mut bytes) = (Sha256::new(), 0);
    while let Some(chunk) = response.chunk().await.map_err(|_| EncodeError::CutOff)? {
        bytes += chunk.len() as u64;
        if bytes > file.bytes {
            return Err(EncodeError::Checksum);
        }
        hash.update(&chunk);
        out.write_all(&chunk).map_err(cache_error)?;
        progress(bytes);
    }
    if hex::encode(hash.finalize()) != file.sha256 {
        return Err(EncodeError::Checksum);
    }
    out.sync_all().map_err(cache_error)?;
    partial.persist(folder.join(file.name)).map_err(|failure| cache_error(failure.error))
}

fn cache_error(error: io::Error) -> EncodeError {
    EncodeError::Cache(error.kind())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_variable_names_the_cache() {
        let all = [
            ("HF_HUB_CACHE", "/a", "/a"),
            ("HF_HOME", "/b", "/b/hub"),
            ("XDG_CACHE_HOME", "/c", "/c/huggingface/hub"),
            ("HOME", "/d", "/d/.cache/huggingface/hub"),
        ];
        for first in 0..all.len() {
            let variable =
                |name: &str| all[first..].iter().find(|set| set.0 == name).map(|set| set.1.into());
            assert_eq!(Hub::from_variables(variable).unwrap().cache, Path::new(all[first].2));
        }
        assert_eq!(Hub::from_variables(|_| None), Err(EncodeError::NoCache));
    }
}
