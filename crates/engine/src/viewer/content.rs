//! A document as one list of pieces: blocks, table rows and hidden spans, in reading order.

use std::collections::HashMap;
use std::ops::Range;

use lazaret_guard::Untrusted;
use lazaret_guard::screen::Weight;
use lazaret_read::{BlockKind, Document, Spot};
use lazaret_store::{Flag, Source};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Shown;
use crate::inspect::Location;
use crate::review::name_of;

const MOST_STOPS: usize = 500;

/// One page of a revision's pieces.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Content {
    pub items: Vec<Piece>,
    /// How many there are on all pages.
    pub total: usize,
    /// The offsets of the flagged pieces and then of the hidden ones, on any page: 500 at most.
    pub stops: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Piece {
    pub kind: PieceKind,
    /// A heading's level, a list item's depth, or which table a row is in.
    pub level: u32,
    #[serde(flatten)]
    pub at: Location,
    /// Why it is hidden, or what a property is called.
    pub label: Option<Shown>,
    /// One for each cell of a row, and otherwise one.
    pub texts: Vec<MarkedText>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PieceKind {
    Paragraph,
    Heading,
    ListItem,
    Code,
    /// Footnotes, running headers and menus.
    Aside,
    Caption,
    Row,
    Hidden,
    /// The file's name, something that it says about itself, or a formula. Listed only if flagged.
    Property,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MarkedText {
    pub text: Shown,
    pub marks: Vec<Mark>,
}

/// Something that the screen found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Mark {
    /// Bytes of the text.
    pub range: Range<usize>,
    pub reason: String,
    /// False for an instruction that the document only quotes and discusses.
    pub quarantines: bool,
}

/// The piece that shows `spot`.
pub(super) fn piece_of(spot: Spot) -> Spot {
    match spot {
        Spot::Cell { table, row, .. } => Spot::Row { table, row },
        other => other,
    }
}

pub(super) fn reading_order(source: &Source, document: &Document) -> Vec<Spot> {
    let flagged = source.review.flags.iter().map(|flag| flag.spot);
    let mut order: Vec<_> = flagged
        .filter(|spot| matches!(spot, Spot::Name | Spot::Metadata(_) | Spot::Formula(_)))
        .collect();
    order.sort();
    order.dedup();

    let mut hidden: Vec<_> = document.hidden.iter().map(|it| it.after_blocks).zip(0..).collect();
    hidden.sort_unstable();
    let mut hidden = hidden.into_iter().peekable();
    for (block, index) in document.blocks.iter().zip(0..) {
        while let Some((_, span)) = hidden.next_if(|(after_blocks, _)| *after_blocks <= index) {
            order.push(Spot::Hidden(span));
        }
        let BlockKind::Table(table) = block.kind else {
            order.push(Spot::Block(index));
            continue;
        };
        let Some(grid) = document.table(table) else { continue };
        order.extend((!grid.name.is_empty()).then_some(Spot::TableName(table)));
        let rows = grid.rows().zip(0..);
        let seen = rows.filter(|(row, _)| row.cells().any(|cell| !cell.seen().is_empty()));
        order.extend(seen.map(|(_, row)| Spot::Row { table, row }));
    }
    order.extend(hidden.map(|(_, span)| Spot::Hidden(span)));
    order
}

impl Content {
    pub(super) fn of(source: &Source, document: &Document, offset: usize, limit: usize) -> Self {
        let (order, marker) = (reading_order(source, document), Marker::new(source, document));
        let offsets = |wanted: &dyn Fn(&Spot) -> bool| -> Vec<usize> {
            let found = order.iter().enumerate().filter(|(_, spot)| wanted(spot));
            found.map(|(offset, _)| offset).take(MOST_STOPS).collect()
        };
        let is_flagged = |spot: &Spot| marker.by_piece.contains_key(spot);
        let mut stops = offsets(&is_flagged);
        stops.extend(offsets(&|spot| matches!(spot, Spot::Hidden(_)) && !is_flagged(spot)));
        stops.truncate(MOST_STOPS);
        let items = order.iter().skip(offset).take(limit).filter_map(|&spot| marker.piece(spot));
        Self { items: items.collect(), total: order.len(), stops }
    }
}

/// Puts a source's flags on its text.
struct Marker<'a> {
    source: &'a Source,
    document: &'a Document,
    by_piece: HashMap<Spot, Vec<&'a Flag>>,
    /// A cell's value is flagged where it first stands, and holds wherever it recurs.
    by_value: HashMap<String, Vec<&'a Flag>>,
}

impl<'a> Marker<'a> {
    fn new(source: &'a Source, document: &'a Document) -> Self {
        let (mut by_piece, mut by_value) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for flag in &source.review.flags {
            by_piece.entry(piece_of(flag.spot)).or_default().push(flag);
            if let (Spot::Cell { .. }, Some(value)) = (flag.spot, document.text_at(flag.spot)) {
                by_value.entry(value.into_owned()).or_default().push(flag);
            }
        }
        Self { source, document, by_piece, by_value }
    }

    fn piece(&self, spot: Spot) -> Option<Piece> {
        let document = self.document;
        let (kind, level, label) = match spot {
            Spot::Block(index) => {
                let (kind, level) = kind_of(document.blocks.get(index as usize)?.kind);
                (kind, level.into(), None)
            }
            Spot::Row { table, .. } | Spot::Cell { table, .. } => (PieceKind::Row, table, None),
            Spot::TableName(_) => (PieceKind::Caption, 0, None),
            Spot::Hidden(index) => {
                let span = document.hidden.get(index as usize)?;
                let by = span.author.iter().map(|author| format!(", by {author}"));
                (PieceKind::Hidden, 0, Some(span.reason.to_string() + &String::from_iter(by)))
            }
            Spot::Metadata(index) => {
                (PieceKind::Property, 0, Some(document.metadata.get(index as usize)?.name.clone()))
            }
            Spot::Formula(_) => (PieceKind::Property, 0, Some("formula".into())),
            Spot::Name => (PieceKind::Property, 0, Some("file name".into())),
        };
        let texts = match spot {
            Spot::Row { table, row } => (document.table(table)?.row(row as usize)?.cells())
                .map(|cell| self.marked(cell.seen(), self.by_value.get(cell.seen())))
                .collect(),
            Spot::Name => vec![self.marked(&name_of(self.source), self.by_piece.get(&spot))],
            _ => vec![self.marked(&document.text_at(spot)?, self.by_piece.get(&spot))],
        };
        let (at, label) = ((&document.place_of(spot)).into(), label.map(|it| self.shown(&it)));
        Some(Piece { kind, level, at, label, texts })
    }

    fn marked(&self, text: &str, flags: Option<&Vec<&Flag>>) -> MarkedText {
        let mark = |flag: &&Flag| Mark {
            range: flag.range.clone(),
            reason: flag.kind.to_string(),
            quarantines: flag.weight == Weight::Quarantine,
        };
        MarkedText {
            text: self.shown(text),
            marks: flags.into_iter().flatten().map(mark).collect(),
        }
    }

    fn shown(&self, text: &str) -> Shown {
        Untrusted::new(text, [self.source.revision]).into()
    }
}

fn kind_of(kind: BlockKind) -> (PieceKind, u8) {
    match kind {
        BlockKind::Paragraph | BlockKind::Table(_) => (PieceKind::Paragraph, 0),
        BlockKind::Heading(level) => (PieceKind::Heading, level),
        BlockKind::ListItem(depth) => (PieceKind::ListItem, depth),
        BlockKind::Code => (PieceKind::Code, 0),
        BlockKind::Footnote | BlockKind::Furniture | BlockKind::Navigation => (PieceKind::Aside, 0),
    }
}
