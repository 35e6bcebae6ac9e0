//! Writes files into a folder. `object_store` would leave them readable by every account, and
//! does not list the drafts that a crash leaves behind.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::NamedTempFile;

use super::Durability;

/// A private file under a name that nothing reads.
pub(crate) fn draft(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix("").rand_bytes(16).suffix(".draft").tempfile_in(folder)
}

pub(super) fn write(
    folder: &Path,
    files: Vec<(String, impl Read)>,
    durability: Durability,
) -> io::Result<()> {
    for (name, mut content) in files {
        let mut draft = draft(folder)?;
        io::copy(&mut content, draft.as_file_mut())?;
        if durability == Durability::Now {
            draft.as_file().sync_all()?;
        }
        draft.persist(folder.join(name))?;
    }
    if durability == Durability::Now { sync(folder) } else { Ok(()) }
}

/// Gives a draft its name, for good.
pub(crate) fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    path.parent().map_or(Ok(()), sync)
}

/// One call for the whole file system is far quicker than one for each of many files.
#[cfg(target_os = "linux")]
pub(super) fn sync_contents(folder: &Path) -> io::Result<()> {
    Ok(rustix::fs::syncfs(File::open(folder)?)?)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn sync_contents(folder: &Path) -> io::Result<()> {
    rustix::fs::sync();
    sync(folder)
}

/// A new name is on the disk only once its folder is.
pub(super) fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
