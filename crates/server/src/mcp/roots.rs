//! The folders that a host may name paths in.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum RootError {
    #[error("the root {} is not a folder that can be opened", .0.display())]
    NotAFolder(PathBuf),
    #[error("the root {} would give away Lazaret's data folder or storage; name another", .0.display())]
    HoldsData(PathBuf),
}

/// Each is a full path with no link in it.
#[derive(Clone, Debug, Default)]
pub struct Roots(Vec<PathBuf>);

impl Roots {
    /// The `private` folders hold keys and every user's files.
    pub fn new(
        folders: impl IntoIterator<Item = impl AsRef<Path>>,
        private: &[PathBuf],
    ) -> Result<Self, RootError> {
        let gives_away = |root: &Path| {
            let mut private = private.iter().map(|it| it.canonicalize().unwrap_or(it.clone()));
            private.any(|folder| is_open(root, &folder) || root.starts_with(&folder))
        };
        let checked = |folder: &Path| match folder.canonicalize().ok().filter(|it| it.is_dir()) {
            None => Err(RootError::NotAFolder(folder.into())),
            Some(root) if gives_away(&root) => Err(RootError::HoldsData(folder.into())),
            Some(root) => Ok(root),
        };
        folders.into_iter().map(|it| checked(it.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn folders(&self) -> &[PathBuf] {
        &self.0
    }

    /// Where `path` really leads, if that is in a root. A relative one is tried under each.
    pub(super) fn resolve(&self, path: &str) -> Option<PathBuf> {
        let mut found = self.0.iter().filter_map(|root| root.join(path).canonicalize().ok());
        found.find(|real| self.0.iter().any(|root| is_open(root, real)))
    }
}

/// Dot files are where keys are kept. A walk of the root passes them over, and so must a name.
fn is_open(root: &Path, real: &Path) -> bool {
    let is_dotted = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    real.strip_prefix(root).is_ok_and(|inside| !inside.iter().any(is_dotted))
}
