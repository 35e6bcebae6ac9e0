//! A ZIP file, whose entries are paid for as their bytes come out.

use std::io::{Cursor, Read};

use foldhash::HashMap;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::{Context, Limit, ReadError};

const CHUNK_BYTES: u64 = 256 * 1024;

/// An open ZIP file: an archive, or the container of an Office or OpenDocument file.
pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    context: Context<'a>,
    entries: Vec<Entry>,
    by_name: HashMap<String, usize>,
}

/// A file in a [`Package`]. Folders and links are left out.
pub(crate) struct Entry {
    /// Its path in the package, with `/` between the parts.
    pub name: String,
    /// Its unpacked size as the archive states it, which may be false.
    pub stated_bytes: u64,
    index: usize,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], context: &Context<'a>) -> Result<Self, ReadError> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(cause)?;
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(cause)?;
            if entry.is_file() {
                let name = entry.name().map_err(cause)?.replace('\\', "/");
                entries.push(Entry { name, stated_bytes: entry.size(), index });
            }
        }
        let by_name = entries.iter().zip(0..).map(|(entry, at)| (key(&entry.name), at)).collect();
        Ok(Self { archive, context: context.clone(), entries, by_name })
    }

    /// The files, in the archive's order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The file of this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.entries.get(self.position(name)?)
    }

    /// Where the file of this name stands among [`Package::entries`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(&key(name)).copied()
    }

    /// What the package is by its usual parts, as its `FileType` names it.
    fn kind(&self) -> Option<&'static str> {
        let has = |name| self.find(name).is_some();
        if let Some(entry) = self.find("mimetype").filter(|_| has("content.xml")) {
            let media_type = self.read(entry).ok()?;
            let kind = media_type.strip_prefix(b"application/vnd.oasis.opendocument.")?;
            return Some(match kind.strip_suffix(b"-template").unwrap_or(kind) {
                b"text" => "an OpenDocument text",
                b"spreadsheet" => "a workbook",
                b"presentation" => "an OpenDocument presentation",
                _ => "an OpenDocument file",
            });
        }
        if !has("_rels/.rels") && !has("[Content_Types].xml") && !has("content.xml") {
            return Some("a ZIP archive");
        }
        let main_parts = [
            ("word/document.xml", "a Word document"),
            ("ppt/presentation.xml", "a PowerPoint presentation"),
            ("xl/workbook.xml", "a workbook"),
            ("xl/workbook.bin", "a workbook"),
        ];
        main_parts.into_iter().find(|(part, _)| has(part)).map(|(_, kind)| kind)
    }

    /// Refuses a package that is plainly something else than its name says.
    pub fn must_be(&self, named: &str) -> Result<(), ReadError> {
        match self.kind() {
            Some(found) if found != named => {
                Err(ReadError::Misnamed { named: named.into(), found: found.into() })
            }
            _ => Ok(()),
        }
    }

    /// All of one file.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        self.stream(entry, |chunk| {
            bytes.extend_from_slice(chunk);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// Hands one file to `take` a piece at a time, until it ends or `take` fails.
    pub fn stream(
        &self,
        entry: &Entry,
        mut take: impl FnMut(&[u8]) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let mut archive = self.archive.clone();
        let mut file = archive.by_index(entry.index).map_err(cause)?;
        // The stated size may be a lie, so it serves only to refuse early.
        self.context.options.limits.check(Limit::UnpackedMb, file.size())?;
        let mut chunk = vec![0; file.size().clamp(1024, CHUNK_BYTES) as usize];
        loop {
            let length = file.read(&mut chunk).map_err(|error| cause(error.into()))?;
            if length == 0 {
                return Ok(());
            }
            self.context.spend_unpacked(length as u64)?;
            take(chunk.get(..length).unwrap_or_default())?;
        }
    }
}

fn key(name: &str) -> String {
    name.trim_start_matches('/').to_lowercase()
}

fn cause(error: ZipError) -> ReadError {
    match error {
        ZipError::InvalidPassword | ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            ReadError::PasswordProtected
        }
        ZipError::CompressionMethodNotSupported(_) => ReadError::Unsupported {
            found: "a ZIP entry packed by another method than Deflate".into(),
        },
        _ => ReadError::damaged("its ZIP container is cut short or corrupt"),
    }
}
