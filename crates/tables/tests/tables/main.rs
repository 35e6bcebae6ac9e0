//! From a file's bytes to a query's result.
#![cfg(test)]

mod figures;
mod layout;
mod masking;
mod spellings;
mod sql;
mod units;

use std::time::Duration;

use lazaret_read::{Document, Format};
use lazaret_tables::{
    Audience, Catalog, QueryLimits, Rows, SourceTables, SqlError, Tables, Typing,
};

const LIMITS: QueryLimits = QueryLimits { time: Duration::from_secs(60), rows: 1000 };

fn document(name: &str, text: &str) -> Document {
    lazaret_read::read(name, text.as_bytes(), &Default::default()).unwrap()
}

fn source(stem: &str, document: &Document, typing: Typing<'_>) -> SourceTables {
    let (tables, is_data) = (Tables::of(document, typing), document.format != Format::Pdf);
    SourceTables { stem: stem.into(), stem_is_flagged: false, is_data, tables }
}

/// A catalog of CSV files, each given by its stem and its text.
fn files(files: &[(&str, &str)]) -> Catalog {
    let one =
        |(stem, text): &(&str, &str)| source(stem, &document("t.csv", text), Typing::default());
    Catalog::new(files.iter().map(one).collect(), Audience::Person)
}

/// A catalog with the one file `t.csv`.
fn file(text: &str) -> Catalog {
    files(&[("t", text)])
}

fn of_document(document: &Document) -> Catalog {
    Catalog::new(vec![source("t", document, Typing::default())], Audience::Person)
}

fn run(catalog: &Catalog, sql: &str) -> Result<Rows, SqlError> {
    catalog.query(sql)?.run(LIMITS)
}

/// The rows as `a|b / c|d`, or the error.
fn answer(catalog: &Catalog, sql: &str) -> String {
    let line = |row: &Vec<_>| row.iter().map(ToString::to_string).collect::<Vec<_>>().join("|");
    match run(catalog, sql) {
        Ok(result) => result.rows.iter().map(line).collect::<Vec<_>>().join(" / "),
        Err(error) => format!("error: {error}"),
    }
}

/// The notices that touch a query's result, a line each.
fn notices(catalog: &Catalog, sql: &str) -> String {
    let remarks = catalog.remarks_on(&run(catalog, sql).unwrap());
    remarks.into_iter().map(|remark| remark.text + "\n").collect()
}

/// Each table as `name(column, column) rows`.
fn shapes(catalog: &Catalog) -> String {
    let shape = |entry: &lazaret_tables::Entry| {
        let columns: Vec<_> =
            entry.table.columns.iter().map(|column| column.name.as_str()).collect();
        format!("{}({}) {}", entry.name, columns.join(", "), entry.table.rows)
    };
    catalog.entries().iter().map(shape).collect::<Vec<_>>().join("; ")
}
