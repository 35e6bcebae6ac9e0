//! Collects paragraphs and tables in reading order, and sets hidden runs aside.

use crate::{
    Block, BlockKind, Cell, Context, Document, Hidden, HiddenReason, Merge, Place, ReadError,
    Table, Unread, UnreadCause,
};

/// Word's tables have at most 63 columns. This leaves room for other programs'.
pub(super) const WIDEST_SPAN: u32 = 1024;

/// Why some text is not seen, and for a comment or a change, whose it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Veil<'t> {
    pub reason: HiddenReason,
    pub author: Option<&'t str>,
    pub date: Option<&'t str>,
}

impl From<HiddenReason> for Veil<'_> {
    fn from(reason: HiddenReason) -> Self {
        Self { reason, author: None, date: None }
    }
}

impl Veil<'_> {
    pub fn over(self, text: &str, place: Place) -> Hidden {
        let (author, date) = (self.author.map(Into::into), self.date.map(Into::into));
        Hidden { author, date, ..Hidden::new(text, self.reason, place) }
    }

    /// Whether the text is gone from the page, and not just hard to see.
    pub fn removes(self) -> bool {
        matches!(self.reason, HiddenReason::NotDisplayed | HiddenReason::TrackedDeletion)
    }
}

/// One paragraph, sorted into what is seen and what is not.
#[derive(Default)]
pub(super) struct Line<'t> {
    pub seen: String,
    pub aside: Vec<(Veil<'t>, String)>,
    ends_aside: bool,
}

impl<'t> Line<'t> {
    pub fn push(&mut self, text: &str, veil: Option<Veil<'t>>) {
        let open = self.aside.last_mut().filter(|_| self.ends_aside);
        if text.trim().is_empty() {
            open.into_iter().for_each(|(_, aside)| aside.push_str(text));
            if !veil.is_some_and(Veil::removes) {
                self.seen.push_str(text);
            }
            return;
        }
        self.ends_aside = veil.is_some();
        match (veil, open) {
            (None, _) => self.seen.push_str(text),
            (Some(veil), Some((last, aside))) if *last == veil => aside.push_str(text),
            (Some(veil), _) => self.aside.push((veil, text.to_owned())),
        }
    }

    /// Sets aside text that is no part of the runs around it.
    pub fn attach(&mut self, text: &str, veil: impl Into<Veil<'t>>) {
        if !text.trim().is_empty() {
            self.aside.push((veil.into(), text.to_owned()));
            self.ends_aside = false;
        }
    }
}

/// A document being written from start to end.
pub(super) struct Flow<'a> {
    pub document: Document,
    pub place: Place,
    pub context: &'a Context<'a>,
    /// The text of each table cell that is open. Blocks go into the innermost.
    cells: Vec<String>,
}

impl<'a> Flow<'a> {
    pub fn new(document: Document, context: &'a Context<'a>) -> Self {
        Self { document, place: Place::Flow, context, cells: Vec::new() }
    }

    pub fn in_cell(&self) -> bool {
        !self.cells.is_empty()
    }

    pub fn open_cell(&mut self) {
        self.cells.push(String::new());
    }

    pub fn close_cell(&mut self) -> String {
        self.cells.pop().unwrap_or_default()
    }

    pub fn line(&mut self, kind: BlockKind, line: Line<'_>) -> Result<(), ReadError> {
        self.text(kind, &line.seen, None)?;
        line.aside.into_iter().try_for_each(|(veil, text)| self.set_aside(&text, veil))
    }

    pub fn text(
        &mut self,
        kind: BlockKind,
        text: &str,
        veil: Option<Veil<'_>>,
    ) -> Result<(), ReadError> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(());
        }
        // A file can draw one text many times over, so what comes out is paid for too.
        self.context.spend_unpacked((text.len() + size_of::<Hidden>()) as u64)?;
        match (veil, self.cells.last_mut()) {
            (Some(veil), _) => self.document.push_hidden(veil.over(text, self.place.clone())),
            (None, Some(cell)) if cell.is_empty() => cell.push_str(text),
            (None, Some(cell)) => cell.extend(["\n", text]),
            (None, None) => self.document.push_block(Block::new(kind, text).at(self.place.clone())),
        }
        Ok(())
    }

    pub fn set_aside<'t>(
        &mut self,
        text: &str,
        veil: impl Into<Veil<'t>>,
    ) -> Result<(), ReadError> {
        self.text(BlockKind::Paragraph, text, Some(veil.into()))
    }

    /// Sets aside text that already has its place.
    pub fn keep(&mut self, hidden: Hidden) -> Result<(), ReadError> {
        self.context.spend_unpacked((hidden.text.len() + size_of::<Hidden>()) as u64)?;
        self.document.push_hidden(hidden);
        Ok(())
    }

    pub fn damaged_here(&mut self) {
        self.document
            .unread
            .push(Unread { place: self.place.clone(), cause: UnreadCause::Damaged });
    }

    /// Adds a table. Inside another table, or as anything but body text, it becomes lines.
    pub fn table(&mut self, grid: Grid, kind: BlockKind) -> Result<(), ReadError> {
        let table = grid.finish();
        if table.rows().all(|row| row.cells().all(|cell| cell.stored.is_empty())) {
            return Ok(());
        }
        if self.in_cell() || kind != BlockKind::Paragraph {
            return table.rows().try_for_each(|row| self.text(kind, &row.line(), None));
        }
        self.document.push_table(table);
        Ok(())
    }

    /// Adds a grid as one paragraph, with a line for each row.
    pub fn lines_of(&mut self, grid: Grid) -> Result<(), ReadError> {
        let mut lines = String::new();
        grid.table.write_lines(&mut lines);
        self.text(BlockKind::Paragraph, &lines, None)
    }

    /// Adds the whole of a document that this one displays as a part of itself.
    pub fn splice(&mut self, inner: Document, veil: Option<Veil<'_>>) -> Result<(), ReadError> {
        for block in &inner.blocks {
            match block.kind {
                BlockKind::Table(index) => {
                    for table in inner.table(index).into_iter() {
                        if veil.is_none() && !self.in_cell() {
                            let mut table = table.clone();
                            table.place = self.place.clone();
                            self.document.push_table(table);
                        } else {
                            let mut lines = table.rows().map(|row| row.line());
                            lines.try_for_each(|it| self.text(BlockKind::Paragraph, &it, veil))?;
                        }
                    }
                }
                kind => self.text(kind, &block.text, veil)?,
            }
        }
        for hidden in inner.hidden {
            self.document.push_hidden(Hidden { place: self.place.clone(), ..hidden });
        }
        Ok(())
    }

    /// Moves the blocks from `first` on to the start, as a header is drawn above the body.
    pub fn move_to_start(&mut self, first: usize) {
        let moved = self.document.blocks.len().saturating_sub(first);
        self.document.blocks.rotate_right(moved);
        for hidden in &mut self.document.hidden {
            hidden.after_blocks = hidden.after_blocks.min(first as u32) + moved as u32;
        }
    }
}

/// A table being filled cell by cell.
pub(super) struct Grid {
    pub table: Table,
    column: u32,
    /// For each column, the merge that a cell below may continue.
    above: Vec<Option<usize>>,
}

impl Grid {
    pub fn new(name: &str, flow: &Flow<'_>) -> Self {
        Self { table: Table::new(name, flow.place.clone()), column: 0, above: Vec::new() }
    }

    pub fn push(&mut self, cell: Cell<'_>) {
        self.table.push_cell(cell);
        self.column += 1;
    }

    /// Merges an area that starts at the next cell.
    pub fn merge(&mut self, rows: u32, columns: u32) {
        let row = self.table.height() as u32;
        let (rows, columns) = (rows.clamp(1, 1 << 20), columns.clamp(1, WIDEST_SPAN));
        if rows > 1 || columns > 1 {
            let columns = self.column..self.column + columns;
            self.table.merges.push(Merge { rows: row..row + rows, columns });
        }
    }

    /// Starts a merge at the next cell that [`Grid::continue_merge`] may extend downwards.
    pub fn start_merge(&mut self, columns: u32) {
        let (row, column) = (self.table.height() as u32, self.column);
        self.above.resize(self.above.len().max(column as usize + 1), None);
        if let Some(above) = self.above.get_mut(column as usize) {
            *above = Some(self.table.merges.len());
        }
        self.table.merges.push(Merge { rows: row..row + 1, columns: column..column + columns });
    }

    /// Extends the merge directly above the next cell, if there is one.
    pub fn continue_merge(&mut self) -> bool {
        let row = self.table.height() as u32;
        let index = self.above.get(self.column as usize).copied().flatten();
        let merge = index.and_then(|index| self.table.merges.get_mut(index));
        merge.filter(|merge| merge.rows.end == row).map(|merge| merge.rows.end += 1).is_some()
    }

    pub fn end_row(&mut self, is_header: bool, flow: &Flow<'_>) -> Result<(), ReadError> {
        if is_header && self.table.header_rows as usize == self.table.height() {
            self.table.header_rows += 1;
        }
        self.table.end_row();
        flow.context.spend_cells(std::mem::take(&mut self.column).into())
    }

    /// Cuts merges down to the rows that there are.
    fn finish(mut self) -> Table {
        let height = self.table.height() as u32;
        self.table.merges.retain_mut(|merge| {
            merge.rows.end = merge.rows.end.min(height);
            merge.rows.len() * merge.columns.len() > 1
        });
        self.table
    }
}
