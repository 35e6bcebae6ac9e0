//! Finds the files that some paths name, and loads them.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use lazaret_read::Limit;
use lazaret_store::{Origin, Source};
use secrecy::SecretString;

use super::{Incoming, Refusal, refused};
use crate::{Notice, NoticeKind, Settings, Shown, counted, web};

/// Enough of a file to say what it is.
const SNIFFED_BYTES: u64 = 64 * 1024;

/// The files at and under some paths, each once, in the order given and then by name.
#[derive(Default)]
pub struct LocalFiles {
    pub(crate) files: Vec<LocalFile>,
    /// Paths that could not be looked at.
    pub(crate) unreachable: Vec<(String, Refusal)>,
    pub(crate) password: Option<SecretString>,
    /// For each folder that was named, how many entries were passed over.
    skipped: Vec<(String, usize)>,
}

#[derive(Clone)]
pub(crate) struct LocalFile {
    /// The path as given, or as found under the folder that was.
    pub label: String,
    /// The same however the file is named.
    pub key: String,
    /// A web page has none, and its key is its URL.
    path: Option<PathBuf>,
}

impl LocalFiles {
    pub fn find(paths: &[PathBuf], password: Option<SecretString>) -> Self {
        let mut found = Self { password, ..Self::default() };
        for path in paths {
            if let Err(refusal) = found.add(path) {
                found.unreachable.push((label(path), refusal));
            }
        }
        let mut seen = HashSet::new();
        found.files.retain(|file| seen.insert(file.key.clone()));
        found
    }

    /// Tells whether a stored source came from one of `paths`, or from under one.
    pub fn is_under(paths: &[PathBuf]) -> impl Fn(&Source) -> bool + use<> {
        let keys: Vec<_> = paths.iter().map(|path| Self::key_of(path)).collect();
        move |source| keys.iter().any(|key| Path::new(source.file_key.expose()).starts_with(key))
    }

    /// What a file or folder is known by in the store, even if it is gone from the disk.
    fn key_of(path: &Path) -> String {
        if let Some(url) = web::key_of(path) {
            return url;
        }
        let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // A link to a file keeps its own name, since the name tells the type.
        let existing = full.ancestors().filter(|folder| folder.is_dir()).find_map(|folder| {
            Some(folder.canonicalize().ok()?.join(full.strip_prefix(folder).ok()?))
        });
        key(&existing.unwrap_or(full).components().collect::<PathBuf>())
    }

    fn add(&mut self, path: &Path) -> Result<(), Refusal> {
        if let Some(key) = web::key_of(path) {
            self.files.push(LocalFile { label: web::label_of(&key), key, path: None });
            return Ok(());
        }
        let kind = path.metadata()?.file_type();
        if kind.is_dir() {
            return self.add_folder(path);
        }
        if !kind.is_file() {
            return Err(Refusal::NotAFile);
        }
        self.files.push(LocalFile {
            label: label(path),
            key: Self::key_of(path),
            path: Some(path.into()),
        });
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Refusal> {
        let real_folder = folder.canonicalize()?;
        let mut passed_over = folder.read_dir()?.count();
        // Only ignore files inside the folder count: one further up would hide files by surprise.
        let walk = WalkBuilder::new(folder)
            .parents(false)
            .git_global(false)
            .require_git(false)
            .filter_entry(|entry| !entry.file_name().to_str().is_some_and(lazaret_read::is_litter))
            .sort_by_file_name(Ord::cmp)
            .build();
        for entry in walk.flatten().filter(|entry| entry.depth() > 0) {
            let path = entry.path();
            match entry.file_type() {
                Some(kind) if kind.is_dir() => match path.read_dir() {
                    Ok(entries) => passed_over += entries.count(),
                    Err(error) => self.unreachable.push((label(path), error.into())),
                },
                Some(kind) if kind.is_file() => {
                    let real = real_folder.join(path.strip_prefix(folder).unwrap_or(path));
                    self.files.push(LocalFile {
                        label: label(path),
                        key: key(&real),
                        path: Some(real),
                    });
                }
                // A link leads either out of the folder or to something that the walk judges itself.
                _ => continue,
            }
            passed_over = passed_over.saturating_sub(1);
        }
        if passed_over > 0 {
            self.skipped.push((label(folder), passed_over));
        }
        Ok(())
    }

    /// Says how many entries of each folder were passed over.
    pub fn skipped(&self) -> Vec<Notice> {
        let notice = |(folder, count): &(String, usize)| {
            let files = counted(*count, "file");
            let detail =
                format!("skipped {files} (dot files, ignored files, lock files and links)");
            Notice::new(NoticeKind::Skipped, detail).about(Shown::plain(folder))
        };
        self.skipped.iter().map(notice).collect()
    }

    pub(super) fn notices(&self) -> Vec<Notice> {
        let unreachable = self.unreachable.iter().map(|(label, refusal)| refused(label, refusal));
        unreachable.chain(self.skipped()).collect()
    }
}

impl LocalFile {
    pub fn load(
        self,
        settings: &Settings,
        password: Option<SecretString>,
    ) -> Result<Incoming, Refusal> {
        let Some(path) = &self.path else {
            return Ok(Incoming { password, ..web::load(settings, &self.key)? });
        };
        let file = File::open(path)?;
        let wanted = if lazaret_read::is_supported_name(&self.label) {
            let size = file.metadata()?.len();
            settings.limits.check(Limit::FileMb, size)?;
            size
        } else {
            SNIFFED_BYTES
        };
        let mut bytes = Vec::with_capacity(wanted as usize);
        file.take(wanted).read_to_end(&mut bytes)?;
        Ok(Incoming { key: self.key, bytes, origin: Origin::File, password, content_type: None })
    }
}

fn label(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// A path as text. Bytes that are not UTF-8 are escaped, so that two such names stay apart.
fn key(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
