//! From a file's bytes to all that is stored of it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use lazaret_llm::Image;
use lazaret_read::{
    Document, Format, Member, PARSER_VERSION, Place, ReadError, Unread, UnreadCause,
};
use lazaret_store::{Manifest, NewFile, NewRevision, Release, new_revision_id};

use super::{Incoming, Refusal};
use crate::Engine;
use crate::review::{Reviewed, own_name, review};
use crate::tables::TypingAhead;

/// The way to a member, empty for the file itself, and what it holds.
pub(crate) type Part = (String, Result<Document, ReadError>);

/// A file that is ready to be stored.
pub(crate) struct Ready {
    pub file: NewFile,
    pub typing: Vec<TypingAhead>,
}

impl Ready {
    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.file.original.len()
            + self.file.revisions.iter().map(|it| it.document.len()).sum::<usize>()
    }
}

/// `releases` are those of this same content, by member.
pub(super) fn new_file(
    engine: &Engine,
    incoming: Incoming,
    content_hash: String,
    releases: &HashMap<String, Release>,
) -> Result<Ready, Refusal> {
    let (document, encoded) = match engine.workers.read_encoded(&incoming).map_err(Refusal::from) {
        // A model can still look at an image that there is no OCR for.
        Err(refusal)
            if refusal == ReadError::NeedsOcr.into() && Image::new(&incoming.bytes).is_some() =>
        {
            let unread = vec![Unread { place: Place::Flow, cause: UnreadCause::NeedsOcr }];
            (Document { format: Format::Image, unread, ..Document::default() }, Vec::new())
        }
        outcome => outcome?,
    };
    let Incoming { key, bytes, origin, content_type, .. } = incoming;
    // Members are stored apart, so only a file without any is stored as it came from its parser.
    let mut encoded = Some(encoded).filter(|it| !it.is_empty() && document.members.is_empty());
    let mut typing = Vec::new();
    let revision = |(member, document): Part| {
        let refusal = document.as_ref().err().cloned();
        let (id, document) = (new_revision_id(), Arc::new(document.unwrap_or_default()));
        typing.extend(engine.type_ahead(id, &document));
        let Reviewed { review, passages } =
            review(&engine.settings, &own_name(&key, &member), &document, releases.get(&member));
        let mut hidden = BTreeMap::new();
        for span in &document.hidden {
            *hidden.entry(span.reason).or_default() += 1;
        }
        let stored =
            encoded.take().or_else(|| postcard::to_stdvec(&*document).ok()).unwrap_or_default();
        let manifest = Manifest {
            origin,
            content_type: content_type.clone(),
            added_at: Timestamp::now(),
            content_hash: content_hash.clone(),
            bytes: bytes.len() as u64,
            parser_version: PARSER_VERSION,
            format: document.format,
            pages: document.pages,
            tables: document.tables.len() as u32,
            hidden,
            unread: document.unread.clone(),
            unchecked_pages: document.unchecked_pages.clone(),
            refusal,
        };
        NewRevision { id, member, manifest, review, document: stored, passages }
    };
    let revisions = flatten(document).into_iter().map(revision).collect();
    Ok(Ready { file: NewFile { key, original: bytes, revisions }, typing })
}

/// A file and then all its members, each with the way to it and no members of its own.
pub(crate) fn flatten(file: Document) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut waiting = vec![(String::new(), Ok(file))];
    let mut taken = HashSet::new();
    let mut repeats = HashMap::<String, u32>::new();
    while let Some((way, mut document)) = waiting.pop() {
        let members =
            document.as_mut().map(|whole: &mut Document| std::mem::take(&mut whole.members));
        let first = waiting.len();
        for Member { name, document } in members.unwrap_or_default() {
            // Two attachments may share a name, and each must still be a source of its own.
            let plain = format!("{way}!/{}", name.replace('\0', ""));
            let mut unique = plain.clone();
            while !taken.insert(unique.clone()) {
                let count = repeats.entry(plain.clone()).or_insert(1);
                *count += 1;
                unique = format!("{plain} ({count})");
            }
            waiting.push((unique, document));
        }
        waiting.get_mut(first..).into_iter().for_each(<[_]>::reverse);
        parts.push((way, document));
    }
    parts
}
