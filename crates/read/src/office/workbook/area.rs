//! Rectangles of cells.

use std::ops::Range;

pub(super) const ROWS: u32 = 1 << 20;
pub(super) const COLUMNS: u32 = 1 << 14;

/// A cell's row and column, from 0.
pub(super) type Address = (u32, u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Area {
    pub rows: Range<u32>,
    pub columns: Range<u32>,
}

/// Reads `B7` or `$B$7`.
pub(super) fn address(name: &str) -> Option<Address> {
    let (mut row, mut column) = (0_u32, 0_u32);
    for byte in name.bytes() {
        match byte {
            b'$' => {}
            b'0'..=b'9' => row = row.checked_mul(10)?.checked_add((byte - b'0').into())?,
            b'A'..=b'Z' | b'a'..=b'z' if row == 0 && column <= COLUMNS => {
                column = column * 26 + u32::from(byte & 0x1f);
            }
            _ => return None,
        }
    }
    Some((row.checked_sub(1)?, column.checked_sub(1).filter(|column| *column < COLUMNS)?))
}

impl Area {
    /// From one corner to the other, both included.
    pub fn spanning(first: Address, last: Address) -> Self {
        let span = |a: u32, b: u32| a.min(b)..a.max(b).saturating_add(1);
        Self { rows: span(first.0, last.0), columns: span(first.1, last.1) }
    }

    /// Reads `B7`, `B7:C9`, `B:C`, `7:9`, or any of them after a sheet's name.
    pub fn parse(text: &str) -> Option<Self> {
        let corner = |text: &str, [row, column]: [&str; 2]| {
            let name = text.rsplit(['!', '.']).next()?;
            let whole = || address(&format!("{name}{row}")).or(address(&format!("{column}{name}")));
            address(name).or_else(whole)
        };
        let (first, last) = text.rsplit_once(':').unwrap_or((text, text));
        Some(Self::spanning(corner(first, ["1", "A"])?, corner(last, ["1048576", "XFD"])?))
    }

    pub fn list(text: &str) -> Vec<Self> {
        text.split_whitespace().filter_map(Self::parse).collect()
    }

    pub fn start(&self) -> Address {
        (self.rows.start, self.columns.start)
    }
}

/// Answers which areas hold a cell, for cells that come row by row.
pub(super) struct Sweep<T> {
    /// The next to start is last.
    waiting: Vec<(Area, T)>,
    active: Vec<(Area, T)>,
}

impl<T> Sweep<T> {
    pub fn new(areas: impl IntoIterator<Item = (Area, T)>) -> Self {
        let mut waiting: Vec<_> = areas.into_iter().collect();
        waiting.sort_by_key(|(area, _)| std::cmp::Reverse(area.rows.start));
        Self { waiting, active: Vec::new() }
    }

    pub fn advance_to(&mut self, row: u32) {
        while let Some(started) = self.waiting.pop_if(|(area, _)| area.rows.start <= row) {
            self.active.push(started);
        }
        self.active.retain(|(area, _)| area.rows.end > row);
    }

    pub fn at(&self, column: u32) -> impl Iterator<Item = &(Area, T)> {
        self.active.iter().filter(move |(area, _)| area.columns.contains(&column))
    }
}
