//! Runs a statement in a confined process, which is handed its tables and can open nothing.

use std::time::Duration;

use lazaret_guard::Untrusted;
use lazaret_sandbox::{Limits, Stop};
use lazaret_tables::{Query, QueryLimits, Rows, SqlError};
use serde::{Deserialize, Serialize};

use super::{QueryResult, TableSet};
use crate::engine::blocking;
use crate::worker::{AnyJob, Job, Parent};
use crate::{Engine, EngineError, Work};

const MB: u64 = 1_000_000;

/// The program itself and its allocator, which count against a worker's memory.
const PROGRAM_BYTES: u64 = 200 * MB;

/// SQLite stops itself at the limit. The worker is killed only if one step outlasts this too.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub(crate) struct SqlJob(QueryLimits);

impl Job for SqlJob {
    type Output = Result<Rows, SqlError>;

    fn run(self, input: Vec<u8>, _: &Parent<'_>) -> Self::Output {
        postcard::from_bytes::<Query>(&input).map_err(|_| SqlError::Invalid)?.run(self.0)
    }

    fn into_any(self) -> AnyJob {
        AnyJob::Sql(self)
    }
}

impl Engine {
    /// Runs one read-only statement over `tables`, and keeps up to `most_rows` of its result.
    pub async fn sql(
        &self,
        tables: &TableSet,
        sql: &Untrusted,
        most_rows: usize,
    ) -> Result<Result<QueryResult, SqlError>, EngineError> {
        let _place = self.place_for(Work::Program, tables.principal).await?;
        let (engine, tables, sql) = (self.clone(), tables.clone(), sql.clone());
        blocking(move || {
            let settings = engine.settings.tables;
            let query = match tables.catalog.query(sql.expose()) {
                Ok(query) => postcard::to_stdvec(&query).map_err(|_| EngineError::Internal)?,
                Err(error) => return Ok(Err(error)),
            };
            let (time, memory) =
                (Duration::from_secs(settings.query_seconds), settings.query_mb.saturating_mul(MB));
            let limits = Limits {
                time: time.saturating_add(GRACE),
                memory_bytes: memory.saturating_add(PROGRAM_BYTES + 2 * query.len() as u64),
                output_bytes: memory,
            };
            let rows = match engine.workers.run(
                SqlJob(QueryLimits { time, rows: most_rows }),
                &query,
                limits,
            ) {
                Ok(rows) => rows,
                Err(Stop::Time) => Err(SqlError::OutOfTime),
                Err(Stop::Memory | Stop::Output) => Err(SqlError::OutOfMemory),
                Err(stop) => return Err(EngineError::Query(stop)),
            };
            Ok(rows.map(|rows| QueryResult::new(&tables, &sql, rows)))
        })
        .await?
    }
}
