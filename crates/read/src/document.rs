//! The one document model that every format is read into.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Format, Hidden, Place, ReadError, Rect, Spot, Table};

/// What one file holds: what a person sees, and apart from it, what they don't.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// What it was read from.
    pub format: Format,
    /// How many pages or slides it has, where the format has any.
    pub pages: Option<u32>,
    /// What a person sees, in reading order.
    pub blocks: Vec<Block>,
    /// The tables. A [`BlockKind::Table`] stands in for each one that is seen.
    pub tables: Vec<Table>,
    /// What a person does not see.
    pub hidden: Vec<Hidden>,
    /// What the file says about itself, such as its title and author.
    pub metadata: Vec<Field>,
    /// A workbook's distinct formulas.
    pub formulas: Vec<Formula>,
    /// The first links that a person sees in a web page's main content.
    pub links: Vec<Link>,
    /// The parts that could not be read.
    pub unread: Vec<Unread>,
    /// Scanned pages whose own text layer was taken on trust, for want of OCR.
    pub unchecked_pages: Vec<u32>,
    /// Attachments, messages and archive members. Each is a source of its own.
    pub members: Vec<Member>,
}

/// A run of visible text that belongs together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Its part in the document.
    pub kind: BlockKind,
    /// The text. Lines that only wrapped are joined; a line break that is left is meant.
    pub text: String,
    /// Where it stands. A block never spans two pages.
    pub place: Place,
    /// Where its lines are on the page, in formats that fix that.
    pub boxes: Vec<TextBox>,
}

/// A block's part in the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    /// Running text.
    Paragraph,
    /// A heading of this level, from 1.
    Heading(u8),
    /// A list item at this depth, from 0.
    ListItem(u8),
    /// Text whose line breaks and spaces matter.
    Code,
    /// A footnote or endnote.
    Footnote,
    /// A running header or footer, or a page number: seen, but no part of any passage.
    Furniture,
    /// A web page's menus and banners: seen, but not its main content.
    Navigation,
    /// Stands in for this one of `Document::tables`, and has no text of its own.
    Table(u32),
}

/// Where a part of a block's text is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextBox {
    /// Bytes of the block's text.
    pub range: Range<u32>,
    /// Their box.
    pub rect: Rect,
}

/// One thing that a file says about itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Such as `title` or `author`.
    pub name: String,
    /// What the file says.
    pub value: String,
}

/// A link on a web page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// What a person sees of it.
    pub text: String,
    /// Where it leads, as the page writes it.
    pub href: String,
}

/// A formula, and the first cell that has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formula {
    /// The formula, starting with `=`.
    pub text: String,
    /// Its cell.
    pub place: Place,
}

/// A part of a file that could not be read, while the rest could.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unread {
    /// Which part.
    pub place: Place,
    /// Why.
    pub cause: UnreadCause,
}

/// Why a part of a file could not be read.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error, Serialize, Deserialize,
)]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum UnreadCause {
    #[error("a scan without a text layer; install tesseract to read it")]
    NeedsOcr,
    #[error("a scan on which OCR failed")]
    OcrFailed,
    #[error("set in a font that does not say which letters it draws")]
    UnmappedFont,
    #[error("partly a picture of print, and pictures among typeset text are not read")]
    Picture,
    #[error("damaged")]
    Damaged,
}

/// An attachment, message or archive member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// What its container calls it: a label, never a path.
    pub name: String,
    /// What it holds, or why that is unknown.
    pub document: Result<Document, ReadError>,
}

impl Block {
    /// A block with no page.
    pub fn new(kind: BlockKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), place: Place::Flow, boxes: Vec::new() }
    }

    /// The same block, at `place`.
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

impl Document {
    pub(crate) fn cell_count(&self) -> u64 {
        self.tables.iter().map(Table::cell_count).sum()
    }

    /// A document with nothing in it yet.
    pub fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// Adds a block, unless it is blank.
    pub fn push_block(&mut self, block: Block) {
        if !block.text.trim().is_empty() {
            self.blocks.push(block);
        }
    }

    /// Adds a table at this point of the reading order.
    pub fn push_table(&mut self, table: Table) {
        if !table.hidden {
            let stand_in = Block::new(BlockKind::Table(self.tables.len() as u32), "");
            self.blocks.push(stand_in.at(table.place_of(0, 0)));
        }
        self.tables.push(table);
    }

    /// Sets text aside at this point of the reading order, unless it is blank.
    pub fn push_hidden(&mut self, hidden: Hidden) {
        if !hidden.text.trim().is_empty() {
            self.hidden.push(Hidden { after_blocks: self.blocks.len() as u32, ..hidden });
        }
    }

    /// Adds a part that was read on its own. Its line numbers are dropped, since nobody sees them.
    pub(crate) fn append(&mut self, part: Self) {
        let (blocks, tables) = (self.blocks.len() as u32, self.tables.len() as u32);
        self.blocks.extend(part.blocks.into_iter().map(|block| match block.kind {
            BlockKind::Table(index) => {
                Block { kind: BlockKind::Table(index + tables), ..block }.at(Place::Flow)
            }
            _ => block.at(Place::Flow),
        }));
        self.hidden.extend(part.hidden.into_iter().map(|hidden| Hidden {
            after_blocks: hidden.after_blocks + blocks,
            place: Place::Flow,
            ..hidden
        }));
        self.tables.extend(part.tables.into_iter().map(|mut table| {
            table.place = Place::Flow;
            table
        }));
        self.metadata.extend(part.metadata);
        self.members.extend(part.members);
    }

    /// Records what the file says about itself, unless it is blank.
    pub fn push_metadata(&mut self, name: impl Into<String>, value: &str) {
        if !value.trim().is_empty() {
            self.metadata.push(Field { name: name.into(), value: value.trim().into() });
        }
    }

    /// All that a person sees, without the members: a paragraph a block, and a line a table row.
    pub fn visible_text(&self) -> String {
        let mut text = String::new();
        for block in &self.blocks {
            if !text.is_empty() {
                text.push_str("\n\n");
            }
            match block.kind {
                BlockKind::Table(index) => {
                    self.table(index).into_iter().for_each(|table| table.write_lines(&mut text));
                }
                _ => text.push_str(&block.text),
            }
        }
        text
    }

    /// One of the tables.
    pub fn table(&self, index: u32) -> Option<&Table> {
        self.tables.get(index as usize)
    }

    /// The text that `spot` names, whether it is seen or not.
    pub fn text_at(&self, spot: Spot) -> Option<Cow<'_, str>> {
        Some(match spot {
            Spot::Block(index) => self.blocks.get(index as usize)?.text.as_str().into(),
            Spot::Row { table, row } => self.table(table)?.row(row as usize)?.line().into(),
            Spot::Cell { table, row, column } => {
                self.table(table)?.row(row as usize)?.cell(column as usize)?.stored.into()
            }
            Spot::TableName(table) => self.table(table)?.name.as_str().into(),
            Spot::Hidden(index) => self.hidden.get(index as usize)?.text.as_str().into(),
            Spot::Metadata(index) => self.metadata.get(index as usize)?.value.as_str().into(),
            Spot::Formula(index) => self.formulas.get(index as usize)?.text.as_str().into(),
            Spot::Name => return None,
        })
    }

    /// Where a person would look for `spot`.
    pub fn place_of(&self, spot: Spot) -> Place {
        match spot {
            Spot::Block(index) => self.blocks.get(index as usize).map(|block| block.place.clone()),
            Spot::Row { table, row } => self.table(table).map(|table| table.place_of(row, 0)),
            Spot::Cell { table, row, column } => {
                self.table(table).map(|table| table.place_of(row, column))
            }
            Spot::TableName(table) => self.table(table).map(|table| table.place_of(0, 0)),
            Spot::Hidden(index) => self.hidden.get(index as usize).map(|span| span.place.clone()),
            Spot::Formula(index) => self.formulas.get(index as usize).map(|f| f.place.clone()),
            Spot::Metadata(_) | Spot::Name => None,
        }
        .unwrap_or_default()
    }
}
