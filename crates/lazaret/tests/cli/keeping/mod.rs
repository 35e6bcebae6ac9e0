//! Nothing is lost: backups, storage, the key, and data from other releases.

mod beside;
mod harbour;
mod layout;
mod moving;
mod refusals;
mod releases;
mod storage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::Desk;

const KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
const OTHER_KEY: &str = "fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210";

/// A desk with no encoders and the tests' key, which keeps notebooks as folders under `notes`.
fn desk() -> Desk {
    let desk = Desk::new().with("LAZARET_ENCODERS", "off");
    desk.with("LAZARET_NOTES_ROOT", "notes").with("LAZARET_SECRET_KEY", KEY)
}

/// The same, even when the suite runs on PostgreSQL.
fn on_sqlite(mut desk: Desk) -> Desk {
    desk.database = None;
    desk
}

/// Backs `desk` up, and returns the file's full path.
fn back_up(desk: &Desk) -> String {
    desk.run(&["backup", "backup.tar", "--overwrite"]).succeeded();
    desk.path("backup.tar").display().to_string()
}

/// Every file under `folder`, by its path from there.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().into_iter().flatten().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            let inside = files_in(&entry.path()).into_iter();
            files.extend(inside.map(|(path, bytes)| (name.join(path), bytes)));
        } else {
            files.insert(name, std::fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// Whether any file under `folder` holds `text`.
fn holds(folder: &Path, text: &str) -> bool {
    files_in(folder).values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}
