use std::io::Write;
use std::path::PathBuf;

use lazaret_engine::tables::{Audience, Cell, ColumnSummary, TableSummary};
use lazaret_engine::{Engine, Settings, Shown, counted};

use super::inputs::Inputs;
use super::spellings::Spellings;
use crate::failure::Failure;
use crate::grid;
use crate::terminal::{self, ACCENT, STRONG};

/// Longer values are cut in a profile.
const LONGEST_VALUE: usize = 24;

/// Show each table's name, columns, types, profile and notices
#[derive(clap::Args)]
pub struct Tables {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print a line of JSON for each table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    spellings: Spellings,
    #[command(flatten)]
    inputs: Inputs,
}

impl Tables {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        let engine = Engine::open(self.spellings.over(settings)).await?;
        let scope = self.inputs.scope(&engine, &self.paths).await?;
        let tables = engine.tables(&scope, Audience::Person).await?;
        for table in tables.summaries() {
            if self.json { terminal::json(&table)? } else { print(&table)? }
        }
        terminal::notices(&scope.notices());
        if tables.is_empty() {
            terminal::aside(Failure::NoTables);
        }
        Ok(())
    }
}

fn print(table: &TableSummary) -> Result<(), Failure> {
    let mut out = terminal::out();
    let list = |texts: &[Shown]| texts.iter().map(terminal::line).collect::<Vec<_>>().join(", ");
    let place = match table.parts.is_empty() {
        true => list(
            &table
                .sources
                .iter()
                .chain(&table.sheet)
                .chain(&table.range)
                .cloned()
                .collect::<Vec<_>>(),
        ),
        false => format!("{} as one", list(&table.parts)),
    };
    let (name, rows) = (terminal::line(&table.name), counted(table.rows as usize, "row"));
    writeln!(out, "{STRONG}{name}{STRONG:#}  {rows}  {ACCENT}{place}{ACCENT:#}")?;
    if let Some(title) = &table.title {
        writeln!(out, "{}", terminal::line(title))?;
    }
    let header = ["Column", "Type", "Empty", "Distinct", "Values"].map(Shown::plain);
    let rows: Vec<Vec<Cell>> = table.columns.iter().map(row).collect();
    writeln!(out, "{}", grid::of_cells(&header, &rows))?;
    for notice in &table.notices {
        let detail = terminal::line(&notice.detail);
        let detail = detail.strip_prefix(&format!("table \"{name}\" ")).unwrap_or(&detail);
        writeln!(out, "{}", terminal::wrapped(detail, "- ", "  "))?;
    }
    Ok(writeln!(out)?)
}

fn row(column: &ColumnSummary) -> Vec<Cell> {
    let short = |cell: &Cell| {
        let text = terminal::line(&cell.shown());
        match text.char_indices().nth(LONGEST_VALUE).and_then(|(end, _)| text.get(..end)) {
            Some(start) => format!("{start}…"),
            None => text,
        }
    };
    let values = match column.min.as_ref().zip(column.max.as_ref()) {
        Some((min, max)) => format!("{} to {}", short(min), short(max)),
        None => {
            let each =
                column.commonest.iter().map(|(value, count)| format!("{} ({count})", short(value)));
            each.collect::<Vec<_>>().join(", ")
        }
    };
    let unit = column.unit.as_ref().map(|unit| format!(", {}", terminal::line(unit)));
    let text = |text: String| Cell::Text(Shown::plain(text));
    vec![
        Cell::Text(column.name.clone()),
        text(format!("{}{}", column.kind, unit.unwrap_or_default())),
        Cell::Integer(column.empty.into()),
        Cell::Integer(column.distinct.into()),
        text(values),
    ]
}
