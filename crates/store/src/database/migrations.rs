//! The schema's steps. Each is written once for both databases, but for the index's.

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::Dialect;

enum Step {
    Shared(&'static str),
    Apart { sqlite: &'static str, postgres: &'static str },
}

const STEPS: &[(&str, Step)] = &[
    ("sources", Step::Shared(include_str!("../../migrations/1_sources.sql"))),
    (
        "index",
        Step::Apart {
            sqlite: include_str!("../../migrations/2_index.sqlite.sql"),
            postgres: include_str!("../../migrations/2_index.postgres.sql"),
        },
    ),
    ("approvals", Step::Shared(include_str!("../../migrations/3_approvals.sql"))),
    ("accounts", Step::Shared(include_str!("../../migrations/4_accounts.sql"))),
    ("chats", Step::Shared(include_str!("../../migrations/5_chats.sql"))),
    ("operating", Step::Shared(include_str!("../../migrations/6_operating.sql"))),
    ("dismissals", Step::Shared(include_str!("../../migrations/7_dismissals.sql"))),
    ("notes", Step::Shared(include_str!("../../migrations/8_notes.sql"))),
    ("installation", Step::Shared(include_str!("../../migrations/9_installation.sql"))),
    ("jobs", Step::Shared(include_str!("../../migrations/10_jobs.sql"))),
];

pub(crate) const SCHEMA_VERSION: i64 = STEPS.len() as i64;

impl Step {
    fn sql(&self, dialect: Dialect) -> String {
        match (self, dialect) {
            (Self::Shared(sql) | Self::Apart { sqlite: sql, .. }, Dialect::Sqlite) => (*sql).into(),
            (Self::Apart { postgres, .. }, Dialect::Postgres) => (*postgres).into(),
            // Text sorts by its bytes, as in SQLite, whatever the server's locale.
            (Self::Shared(sql), Dialect::Postgres) => {
                sql.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\"")
            }
        }
    }
}

pub(super) fn migrator(dialect: Dialect) -> Migrator {
    let migrations = STEPS.iter().zip(1..).map(|((name, step), version)| {
        let sql = AssertSqlSafe(step.sql(dialect)).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, sql, false)
    });
    Migrator::with_migrations(migrations.collect())
}
