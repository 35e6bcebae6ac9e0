//! What a PDF holds besides its pages: what it says about itself, and embedded files.

use foldhash::HashSet;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Stream};

use super::annotations;
use super::objects::{decode, text_of, unpack};
use crate::{Context, Document, Member, ReadError};

pub fn add_metadata(pdf: &Pdf, document: &mut Document) {
    let about = pdf.metadata();
    let texts = [
        ("title", &about.title),
        ("author", &about.author),
        ("subject", &about.subject),
        ("keywords", &about.keywords),
        ("creator", &about.creator),
        ("producer", &about.producer),
    ];
    for (name, text) in texts {
        document.push_metadata(name, &decode(text.as_deref().unwrap_or_default()));
    }
    for (name, date) in [("created", about.creation_date), ("modified", about.modification_date)] {
        if let Some(date) = date {
            document
                .push_metadata(name, &format!("{}-{:02}-{:02}", date.year, date.month, date.day));
        }
    }
}

/// The files in the attachments panel, and those pinned to pages.
pub fn members(pdf: &Pdf, catalog: &Dict<'_>, context: &Context<'_>) -> Vec<Member> {
    let pinned = pdf.pages().iter().flat_map(|page| annotations::on_page(page.raw()));
    let files = listed_files(catalog).into_iter().chain(pinned.filter_map(|pin| pin.attachment()));
    let mut met = HashSet::default();
    let member = |file: Dict<'_>| {
        let versions = file.get::<Dict<'_>>("EF")?;
        let stream = versions.get::<Stream<'_>>("UF").or_else(|| versions.get("F"))?;
        let name = text_of(&file, "UF").or_else(|| text_of(&file, "F")).unwrap_or_default();
        met.insert(stream.obj_id())
            .then(|| Member { document: read(&name, &stream, context), name })
    };
    files.filter_map(member).collect()
}

fn read(name: &str, stream: &Stream<'_>, context: &Context<'_>) -> Result<Document, ReadError> {
    let context = context.nested()?;
    let bytes = unpack(stream, &context)?.ok_or(ReadError::damaged("it cannot be unpacked"))?;
    crate::format::read(name, &bytes, &context)
}

fn listed_files<'a>(catalog: &Dict<'a>) -> Vec<Dict<'a>> {
    let root = catalog.get::<Dict<'a>>("Names").and_then(|names| names.get("EmbeddedFiles"));
    let mut nodes: Vec<Dict<'a>> = root.into_iter().collect();
    let (mut files, mut met) = (Vec::new(), HashSet::default());
    while let Some(node) = nodes.pop() {
        if met.insert(node.data()) {
            let under = |key| -> Vec<Dict<'a>> {
                node.get::<Array<'a>>(key).unwrap_or_default().filter_iter().collect()
            };
            files.extend(under("Names"));
            nodes.extend(under("Kids").into_iter().rev());
        }
    }
    files
}
