//! Joins the parts of a table that runs over several pages.

use std::borrow::Cow;

use foldhash::HashSet;
use lazaret_read::{BlockKind, Document, Merge, Place, Table};

use crate::layout::Grid;

/// One grid, and those of the document's tables that it is made of.
pub(crate) struct Whole<'a> {
    pub table: Cow<'a, Table>,
    /// Each part's index in the document, and its first row here.
    pub parts: Vec<(u32, u32)>,
}

pub(crate) fn wholes(document: &Document) -> Vec<Whole<'_>> {
    let adjoining = with_nothing_before(document);
    let mut wholes: Vec<Whole<'_>> = Vec::new();
    for (index, table) in (0_u32..).zip(&document.tables) {
        let before = index.checked_sub(1).and_then(|before| document.table(before));
        let turns_page = before.is_some_and(|before| match (&before.place, &table.place) {
            (Place::Page(page), Place::Page(next)) => next.checked_sub(*page) == Some(1),
            _ => false,
        });
        match wholes.last_mut() {
            Some(whole)
                if turns_page && adjoining.contains(&index) && continues(&whole.table, table) =>
            {
                whole.parts.push((index, whole.table.height() as u32));
                append(whole.table.to_mut(), table);
            }
            _ => wholes.push(Whole { table: Cow::Borrowed(table), parts: vec![(index, 0)] }),
        }
    }
    wholes
}

/// The tables that only page furniture or a "continued" line parts from the table before.
fn with_nothing_before(document: &Document) -> HashSet<u32> {
    let (mut adjoining, mut after_table) = (HashSet::default(), false);
    for block in &document.blocks {
        match block.kind {
            BlockKind::Table(index) => {
                adjoining.extend(after_table.then_some(index));
                after_table = true;
            }
            BlockKind::Furniture | BlockKind::Footnote => {}
            _ => {
                let says = |word| block.text.to_lowercase().contains(word);
                after_table &= block.text.len() < 120
                    && ["continued", "cont'd", "cont.", "fortsetzung", "suite"]
                        .into_iter()
                        .any(says);
            }
        }
    }
    adjoining
}

fn continues(whole: &Table, next: &Table) -> bool {
    let top = |table: &Table| table.row(0).map(|row| row.line());
    whole.row(0).map(|row| row.width()) == Some(next.width())
        && (top(whole) == top(next) || !Grid { table: next, released: false }.opens_with_header())
}

fn append(whole: &mut Table, part: &Table) {
    let above = whole.height() as u32;
    whole.merges.extend(part.merges.iter().map(|Merge { rows, columns }| Merge {
        rows: rows.start.saturating_add(above)..rows.end.saturating_add(above),
        columns: columns.clone(),
    }));
    part.rows().for_each(|row| whole.push_row(row.cells()));
}
