//! What a column holds, in a few figures.

use crate::cells::Datum;
use crate::{Catalog, Column, ColumnKind, Entry, Value};

/// A column at a glance.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// How many rows have no value.
    pub empty: u32,
    /// How many different values there are.
    pub distinct: u32,
    /// The least and the greatest, of numbers and dates.
    pub range: Option<(Value, Value)>,
    /// The commonest values, each with its count.
    pub commonest: Vec<(Value, u32)>,
}

impl Catalog {
    /// Profiles one of an entry's columns, with up to `most` of its commonest values.
    pub fn profile(&self, entry: &Entry, column: &Column, most: usize) -> Profile {
        let cells = self.cells(entry, column);
        let (ranks, distinct) = cells.ranks();
        let mut tally = vec![(0, 0); distinct];
        for code in (0..cells.rows()).map(|row| cells.code(row)) {
            if let Some(slot) = ranks.get(code).and_then(|&rank| tally.get_mut(rank as usize)) {
                *slot = (code, slot.1 + 1);
            }
        }
        tally.retain(|&(code, count)| count > 0 && cells.values.get(code) != Datum::Null);
        let value = |&(code, _): &(usize, u32)| column.value_of(cells.values.get(code));
        let range = tally.first().map(value).zip(tally.last().map(value));
        tally.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Profile {
            empty: cells.rows() - tally.iter().map(|(_, count)| count).sum::<u32>(),
            distinct: tally.len() as u32,
            range: range.filter(|_| !matches!(column.kind, ColumnKind::Text | ColumnKind::Boolean)),
            commonest: tally.iter().take(most).map(|slot| (value(slot), slot.1)).collect(),
        }
    }
}
