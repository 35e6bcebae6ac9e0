//! Rows of values, lined up for a terminal.

use comfy_table::{CellAlignment, Table, presets};
use lazaret_engine::Shown;
use lazaret_engine::tables::Cell;

use crate::terminal;

/// Numbers stand to the right, and those of one column have equally many decimals.
pub fn of_cells(columns: &[Shown], rows: &[Vec<Cell>]) -> String {
    let of_column = |index: usize| rows.iter().filter_map(move |row| row.get(index));
    let decimals =
        |number: f64| number.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
    let places: Vec<Option<usize>> = (0..columns.len())
        .map(|index| of_column(index).filter_map(Cell::as_number).map(decimals).max())
        .collect();
    let text = |(cell, places): (&Cell, &Option<usize>)| match (cell, *places) {
        (Cell::Real(number), Some(places @ ..=4)) => format!("{number:.places$}"),
        _ => terminal::line(&cell.shown()),
    };
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(columns.iter().map(terminal::line));
    table.add_rows(rows.iter().map(|row| row.iter().zip(&places).map(text)));
    for (column, _) in table.column_iter_mut().zip(&places).filter(|(_, places)| places.is_some()) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}
