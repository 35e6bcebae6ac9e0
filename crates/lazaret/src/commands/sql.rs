use std::io::Write;
use std::path::PathBuf;

use lazaret_engine::tables::Audience;
use lazaret_engine::{Engine, Settings};
use lazaret_guard::Untrusted;

use super::inputs::Inputs;
use super::spellings::Spellings;
use crate::failure::Failure;
use crate::{grid, terminal};

/// Run one read-only SQL statement over the tables in files and folders
#[derive(clap::Args)]
pub struct Sql {
    /// In SQLite's dialect. `lazaret tables` lists the tables' names
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print CSV, in which no text is a formula to a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    spellings: Spellings,
    #[command(flatten)]
    inputs: Inputs,
}

impl Sql {
    pub async fn run(self, settings: Settings) -> Result<(), Failure> {
        // An export is whole. A screenful is for reading.
        let most_rows = if self.json || self.csv { usize::MAX } else { settings.tables.query_rows };
        let engine = Engine::open(self.spellings.over(settings)).await?;
        let scope = self.inputs.scope(&engine, &self.paths).await?;
        let tables = engine.tables(&scope, Audience::Person).await?;
        let result = match engine.sql(&tables, &Untrusted::new(self.query, []), most_rows).await? {
            Ok(result) => result,
            Err(error) => {
                terminal::notices(&scope.notices());
                return Err(if tables.is_empty() { Failure::NoTables } else { error.into() });
            }
        };
        let notices = [scope.notices(), result.notices.clone()].concat();
        if self.json {
            terminal::json(&lazaret_engine::tables::QueryResult {
                notices: notices.clone(),
                ..result
            })?;
        } else if self.csv {
            std::io::stdout().write_all(&result.to_csv())?;
        } else {
            writeln!(terminal::out(), "{}", grid::of_cells(&result.columns, &result.rows))?;
            if result.total_rows > result.rows.len() {
                let (shown, all) = (result.rows.len(), result.total_rows);
                terminal::aside(format_args!("the first {shown} of {all} rows; --csv gives all"));
            }
        }
        terminal::notices(&notices);
        Ok(())
    }
}
