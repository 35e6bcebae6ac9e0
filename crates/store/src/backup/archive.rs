//! The backup file: a tar archive that ends in a checksum of all that stands before.
//!
//! | entry | holds |
//! | --- | --- |
//! | `lazaret-backup.json` | the manifest |
//! | `rows/TABLE/N` | a page of rows, after those that they refer to |
//! | `files/NAME` | an original, a document or a waiting upload |
//! | `notes/NOTEBOOK/NAME` | a note in a folder under `notes_root` |
//! | `checksum` | BLAKE3 |

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tar::{Archive, Builder, Header};

use super::rows::Page;
use super::{BackupError, BackupManifest};
use crate::blobs::FileName;
use crate::database::SCHEMA_VERSION;
use crate::{CollectionId, StoreError};

const MANIFEST: &str = "lazaret-backup.json";
const BLOCK: u64 = 512;
/// The checksum's header and block, and the two empty blocks that end a tar archive.
const ENDING_BYTES: u64 = 4 * BLOCK;

pub(super) struct Writer<W: Write> {
    tar: Builder<Hashed<BufWriter<W>>>,
    /// In seconds since 1970.
    made_at: u64,
    pages: u64,
}

struct Hashed<W> {
    out: W,
    hasher: blake3::Hasher,
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hasher.update(bytes);
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, manifest: &BackupManifest) -> Result<Self, BackupError> {
        let out = BufWriter::with_capacity(1 << 20, out);
        let tar = Builder::new(Hashed { out, hasher: blake3::Hasher::new() });
        let mut writer =
            Self { tar, made_at: manifest.made_at.as_second().unsigned_abs(), pages: 0 };
        writer.add(MANIFEST, &serde_json::to_vec_pretty(manifest).map_err(StoreError::from)?)?;
        Ok(writer)
    }

    pub fn page(&mut self, page: &Page) -> Result<(), BackupError> {
        self.pages += 1;
        let bytes = postcard::to_stdvec(page).map_err(StoreError::from)?;
        Ok(self.add(&format!("rows/{}/{}", page.table, self.pages), &bytes)?)
    }

    pub fn note(&mut self, notebook: CollectionId, name: &str, text: &[u8]) -> io::Result<()> {
        self.add(&format!("notes/{notebook}/{name}"), text)
    }

    /// Starts a file. Its bytes follow through [`Self::part`], and then [`Self::end_file`].
    pub fn begin_file(&mut self, name: FileName, size: u64) -> io::Result<()> {
        self.tar.append_data(&mut header(size, self.made_at), format!("files/{name}"), io::empty())
    }

    pub fn part(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.tar.get_mut().write_all(bytes)
    }

    pub fn end_file(&mut self, size: u64) -> io::Result<()> {
        self.part(&vec![0; (size.next_multiple_of(BLOCK) - size) as usize])
    }

    pub fn finish(mut self) -> io::Result<()> {
        let checksum = self.tar.get_ref().hasher.finalize();
        add_checksum(&mut self.tar, checksum)?;
        self.tar.into_inner()?.flush()
    }

    fn add(&mut self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.tar.append_data(&mut header(bytes.len() as u64, self.made_at), path, bytes)
    }
}

fn header(size: u64, time: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_size(size);
    header.set_mode(0o600);
    header.set_mtime(time);
    header
}

fn add_checksum(tar: &mut Builder<impl Write>, checksum: blake3::Hash) -> io::Result<()> {
    let line = format!("{checksum}\n");
    tar.append_data(&mut header(line.len() as u64, 0), "checksum", line.as_bytes())
}

/// A backup that has been read to its end, and is whole.
pub struct Backup {
    file: Arc<File>,
    pub manifest: BackupManifest,
}

pub(super) enum Entry {
    Rows(Section),
    File(FileName, Section),
    /// With its path under `notes_root`.
    Note(PathBuf, Section),
}

impl Backup {
    pub fn verify(file: File) -> Result<Self, BackupError> {
        let file = Arc::new(file);
        let length = file.metadata()?.len();
        let section = |at, left| Section { file: file.clone(), at, left };
        if !section(0, MANIFEST.len() as u64).read_all()?.eq(MANIFEST.as_bytes()) {
            return Err(BackupError::NotABackup);
        }
        let body = length.checked_sub(ENDING_BYTES).ok_or(BackupError::Damaged)?;
        let mut ending = Builder::new(Vec::new());
        add_checksum(
            &mut ending,
            blake3::Hasher::new().update_reader(section(0, body))?.finalize(),
        )?;
        if ending.into_inner()? != section(body, ENDING_BYTES).read_all()? {
            return Err(BackupError::Damaged);
        }
        let mut tar = Archive::new(section(0, length));
        let first = tar.entries()?.next().ok_or(BackupError::Damaged)??;
        let manifest: serde_json::Value =
            serde_json::from_reader(first).map_err(|_| BackupError::Damaged)?;
        // A newer manifest may have other fields, so this one is read first.
        if manifest.get("schema").and_then(|schema| schema.as_i64()) > Some(SCHEMA_VERSION) {
            return Err(BackupError::Newer);
        }
        let manifest = serde_json::from_value(manifest).map_err(|_| BackupError::Damaged)?;
        Ok(Self { file, manifest })
    }

    /// Shows `visit` each entry in turn.
    pub(super) async fn each(
        &self,
        mut visit: impl AsyncFnMut(Entry) -> Result<(), BackupError>,
    ) -> Result<(), BackupError> {
        let mut file = &*self.file;
        file.rewind()?;
        for entry in Archive::new(file).entries_with_seek()?.skip(1) {
            let entry = entry?;
            let (at, left) = (entry.raw_file_position(), entry.size());
            let content = Section { file: self.file.clone(), at, left };
            let path = entry.path()?;
            let parts = path.components().map(|part| match part {
                Component::Normal(part) => part.to_str(),
                _ => None,
            });
            visit(match parts.collect::<Option<Vec<_>>>().as_deref() {
                Some(["rows", _, _]) => Entry::Rows(content),
                Some(["files", name]) => {
                    Entry::File(FileName::parse(name).ok_or(BackupError::Damaged)?, content)
                }
                Some(["notes", notebook, name]) if notebook.parse::<CollectionId>().is_ok() => {
                    Entry::Note(Path::new(notebook).join(name), content)
                }
                Some(["checksum"]) => break,
                _ => return Err(BackupError::Damaged),
            })
            .await?;
        }
        Ok(())
    }
}

/// A stretch of the backup. Several can be read at once.
pub(super) struct Section {
    file: Arc<File>,
    at: u64,
    left: u64,
}

impl Section {
    pub fn page(self) -> Result<Page, BackupError> {
        postcard::from_bytes(&self.read_all()?).map_err(|_| BackupError::Damaged)
    }

    fn read_all(mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl Read for Section {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.min(buffer.len() as u64) as usize;
        let read = self.file.read_at(buffer.split_at_mut(wanted).0, self.at)?;
        self.at += read as u64;
        self.left -= read as u64;
        Ok(read)
    }
}
