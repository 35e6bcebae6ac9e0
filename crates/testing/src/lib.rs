//! Lets one test suite run on both databases.
//!
//! Tests use SQLite, unless `TEST_POSTGRES_URL` names a PostgreSQL server and its superuser, as in
//! `postgres://admin@127.0.0.1:5432`. Each then gets a database of its own. `psql` and `pg_dump`
//! must be on the path. With `TEST_ON_SQLITE` set too, only the tests about PostgreSQL use it.

use std::process::Command;

/// An empty PostgreSQL database, which is dropped with this.
pub struct ScratchDatabase {
    server: String,
    name: String,
}

impl ScratchDatabase {
    /// One if this run of the suite is on PostgreSQL.
    pub fn if_asked_for() -> Option<Self> {
        let is_asked_for = std::env::var_os("TEST_POSTGRES_URL").is_some()
            && std::env::var_os("TEST_ON_SQLITE").is_none();
        is_asked_for.then(Self::required)
    }

    /// For a test that is about PostgreSQL itself.
    pub fn required() -> Self {
        let server = std::env::var("TEST_POSTGRES_URL").expect("run this under .ci/postgres");
        let database = Self { server, name: format!("test_{:x}", fastrand::u64(..)) };
        let create = format!("CREATE DATABASE {}", database.name);
        psql(&format!("{}/postgres", database.server), &create).unwrap();
        database
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn url(&self) -> String {
        format!("{}/{}", self.server, self.name)
    }

    /// The URL for another user of the same server.
    pub fn url_for(&self, user: &str) -> String {
        let url = self.url();
        format!("postgres://{user}@{}", url.split_once('@').unwrap().1)
    }

    /// Runs `sql` as the superuser, and returns its rows, a line each.
    pub fn sql(&self, sql: &str) -> String {
        psql(&self.url(), sql).unwrap()
    }

    /// Every row of every table, with the text in binary values left readable.
    pub fn dump(&self) -> String {
        let mut dump = Command::new("pg_dump");
        dump.args(["--data-only", "--exclude-table=_sqlx*", &self.url()])
            .env("PGOPTIONS", "-c bytea_output=escape");
        output(&mut dump).unwrap()
    }
}

impl Drop for ScratchDatabase {
    fn drop(&mut self) {
        let remove = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        drop(psql(&format!("{}/postgres", self.server), &remove));
    }
}

fn psql(url: &str, sql: &str) -> Result<String, String> {
    output(Command::new("psql").args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql, url]))
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| error.to_string())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
