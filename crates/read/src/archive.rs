//! ZIP archives.

use rayon::prelude::*;

use crate::format::FileType;
use crate::package::Package;
use crate::shape::Shape;
use crate::{Context, Document, Format, ReadError, format, member};

pub(crate) const ZIP: FileType = FileType {
    name: "a ZIP archive",
    extensions: "zip",
    media_types: "application/zip",
    shapes: &[Shape::Zip],
    is_data: false,
    read,
};

fn read(bytes: &[u8], context: &Context<'_>) -> Result<Document, ReadError> {
    let package = Package::open(bytes, context)?;
    // Read as source code, an Office file's parts would show its hidden text.
    package.must_be("a ZIP archive")?;
    let entries = package.entries().par_iter().filter(|entry| !is_litter(&entry.name));
    let members: Vec<_> = entries
        .map(|entry| {
            member::read(&entry.name, context, |inner| {
                format::read(&entry.name, &package.read(entry)?, inner)
            })
        })
        .collect();
    let locked = Err(ReadError::PasswordProtected);
    if members.is_empty() {
        Err(ReadError::Empty)
    } else if members.iter().all(|member| member.document == locked) {
        locked
    } else {
        Ok(Document { members, ..Document::new(Format::Zip) })
    }
}

/// Whether a path is, or is inside, something that file managers, Git or Office leave in a folder.
pub fn is_litter(path: &str) -> bool {
    path.split('/').any(|part| {
        matches!(part, "__MACOSX" | ".DS_Store" | "Thumbs.db" | "desktop.ini" | ".git")
            || part.starts_with("~$")
    })
}
