//! The parts of an Office or OpenDocument package, and the links between them.

use std::cell::{Cell, OnceCell};
use std::sync::mpsc::sync_channel;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::picture::Picture;
use super::xml::{Node, Parser, Tree};
use crate::package::{Entry, Package};
use crate::{Context, Document, ReadError};

/// From this size on, a part is unpacked on one thread while another parses it.
const WORTH_A_THREAD_BYTES: u64 = 1_000_000;

/// A package that parses each part once, and remembers which were never asked for.
pub(super) struct Parts<'a> {
    pub context: &'a Context<'a>,
    pub package: Package<'a>,
    /// The size of the pictures that were decoded.
    pub decoded_bytes: Cell<u64>,
    slots: Vec<Slot>,
    missing: Part,
}

#[derive(Default)]
struct Slot {
    used: Cell<bool>,
    part: OnceCell<Part>,
    picture: Picture,
}

/// One XML part. A missing one is empty.
#[derive(Default)]
pub(super) struct Part {
    pub tree: Tree,
    links: Vec<Link>,
    links_by_id: HashMap<String, usize>,
}

struct Link {
    /// The last word of the relationship's type, such as `styles`.
    kind: String,
    target: String,
}

impl Part {
    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    /// The name of the part that a relationship id leads to.
    pub fn target(&self, id: &str) -> &str {
        self.links_by_id.get(id).and_then(|at| self.links.get(*at)).map_or("", |link| &link.target)
    }

    pub fn targets_of(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.links.iter().filter(move |link| link.kind == kind).map(|link| link.target.as_str())
    }

    pub fn target_of(&self, kind: &str) -> &str {
        self.targets_of(kind).next().unwrap_or_default()
    }
}

impl<'a> Parts<'a> {
    pub fn open(bytes: &'a [u8], context: &'a Context<'a>) -> Result<Self, ReadError> {
        let package = Package::open(bytes, context)?;
        let slots = package.entries().iter().map(|_| Slot::default()).collect();
        Ok(Self { context, package, decoded_bytes: Cell::new(0), slots, missing: Part::default() })
    }

    fn slot(&self, name: &str) -> Option<(&Entry, &Slot)> {
        let position = self.package.position(name)?;
        let slot = self.slots.get(position)?;
        slot.used.set(true);
        Some((self.package.entries().get(position)?, slot))
    }

    pub fn get(&self, name: &str) -> Result<&Part, ReadError> {
        let Some((entry, slot)) = self.slot(name) else { return Ok(&self.missing) };
        if let Some(part) = slot.part.get() {
            // Each use costs, or a part that is drawn a million times would be free work.
            self.context.spend_unpacked(part.tree.node_count() as u64)?;
            return Ok(part);
        }
        let part =
            Part { tree: self.parse(entry, Parser::new(self.context))?, ..self.links(name)? };
        Ok(slot.part.get_or_init(|| part))
    }

    /// The part that a relationship id of `from` leads to.
    pub fn follow(&self, from: &Part, id: &str) -> Result<&Part, ReadError> {
        self.get(from.target(id))
    }

    /// The first part of this kind that `from` links to.
    pub fn related(&self, from: &Part, kind: &str) -> Result<&Part, ReadError> {
        self.get(from.target_of(kind))
    }

    /// Parses a part that may be huge. Each `element` goes to `take`, and is not in the result.
    pub fn stream(
        &self,
        name: &str,
        element: &str,
        mut take: impl FnMut(Node<'_>) -> Result<(), ReadError>,
    ) -> Result<Part, ReadError> {
        let Some((entry, _)) = self.slot(name) else { return Ok(Part::default()) };
        let tree = self.parse(entry, Parser::new(self.context).streaming(element, &mut take))?;
        Ok(Part { tree, ..self.links(name)? })
    }

    /// A part that is not XML. A missing one is empty.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>, ReadError> {
        self.slot(name).map_or(Ok(Vec::new()), |(entry, _)| self.package.read(entry))
    }

    pub fn picture(&self, name: &str) -> Option<(&Entry, &Picture)> {
        self.slot(name).map(|(entry, slot)| (entry, &slot.picture))
    }

    fn parse(&self, entry: &Entry, mut parser: Parser<'_>) -> Result<Tree, ReadError> {
        let package = &self.package;
        std::thread::scope(|scope| {
            let (sender, chunks) = sync_channel::<Vec<u8>>(8);
            let unpack = move || {
                let stopped = |_| ReadError::damaged("its XML is malformed");
                package.stream(entry, |chunk| sender.send(chunk.to_vec()).map_err(stopped))
            };
            let thread = (entry.stated_bytes >= WORTH_A_THREAD_BYTES)
                .then(|| std::thread::Builder::new().spawn_scoped(scope, unpack));
            let Some(Ok(thread)) = thread else {
                return package.stream(entry, |chunk| parser.feed(chunk));
            };
            chunks.into_iter().try_for_each(|chunk| parser.feed(&chunk))?;
            thread.join().unwrap_or_else(|_| Err(ReadError::damaged("a part cannot be unpacked")))
        })?;
        parser.finish()
    }

    /// A part's links without its content. The empty name gives the package's own.
    pub fn links(&self, name: &str) -> Result<Part, ReadError> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let mut part = Part::default();
        let Some(entry) = self.package.find(&format!("{folder}/_rels/{file}.rels")) else {
            return Ok(part);
        };
        let tree = self.parse(entry, Parser::new(self.context))?;
        for link in tree.root().children().filter(|link| link.get("TargetMode") != "External") {
            let kind = link.get("Type").rsplit('/').next().unwrap_or_default().to_owned();
            let mut target = resolve(folder, link.get("Target"));
            if self.package.find(&target).is_none() {
                target = percent_decode_str(&target).decode_utf8_lossy().into_owned();
            }
            part.links_by_id.entry(link.get("Id").to_owned()).or_insert(part.links.len());
            part.links.push(Link { kind, target });
        }
        Ok(part)
    }

    /// The name of an Office file's main part. Its properties go into `document`.
    pub fn main_part(&self, document: &mut Document) -> Result<String, ReadError> {
        let package = self.links("")?;
        for kind in ["core-properties", "extended-properties", "custom-properties"] {
            for property in unless_damaged(self.related(&package, kind))?
                .iter()
                .flat_map(|part| part.root().children())
            {
                push_property(property, document);
            }
        }
        let name = package.target_of("officeDocument");
        self.package.find(name).ok_or(ReadError::damaged("its main part is missing"))?;
        Ok(name.to_owned())
    }

    /// The files that no reader has asked for.
    pub fn unused(&self) -> Vec<&Entry> {
        let slots = self.package.entries().iter().zip(&self.slots);
        slots.filter(|(_, slot)| !slot.used.get()).map(|(entry, _)| entry).collect()
    }

    pub fn parsed(&self) -> impl Iterator<Item = &Part> {
        self.slots.iter().filter_map(|slot| slot.part.get())
    }
}

/// Records one element of an Office or OpenDocument file's properties.
pub(super) fn push_property(property: Node<'_>, document: &mut Document) {
    let name = match property.local_name() {
        "creator" | "initial-creator" => "author",
        "lastModifiedBy" => "last modified by",
        "created" | "creation-date" => "created",
        "modified" | "date" => "modified",
        "keywords" | "keyword" => "keywords",
        "contentStatus" => "status",
        "Company" => "company",
        "Manager" => "manager",
        name @ ("title" | "subject" | "description" | "category") => name,
        // The name is the file's own text, so it goes where text is screened.
        "property" | "user-defined" => {
            let name = property.attribute("name").unwrap_or(property.get("meta:name"));
            let value = property.first().or(property).text();
            return document.push_metadata("custom", &format!("{name}: {value}"));
        }
        _ => return,
    };
    document.push_metadata(name, property.text());
}

/// Lets reading go on past one damaged part, but not past a limit.
pub(super) fn unless_damaged<T>(result: Result<T, ReadError>) -> Result<Option<T>, ReadError> {
    match result {
        Err(ReadError::Damaged { .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// The name of the part that `target` means when written in `folder`.
pub(super) fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for segment in folder.split('/').chain(target.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(segment),
        }
    }
    path.join("/")
}
