//! A database that replicas share, used under a role that cannot pass the walls between tenants.

use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Connection};

use super::migrations::migrator;
use super::{Dialect, Reach};
use crate::StoreError;

/// Long enough to ride out a restart of the database, and short enough to beat a proxy's timeout.
const PATIENCE: Duration = Duration::from_secs(10);

/// The timeouts free the turn of a replica that has frozen or been cut off. Compiling a query
/// takes longer than running any of ours.
const SESSION: &str = "SET lock_timeout = '60s'; SET idle_in_transaction_session_timeout = '60s';
                       SET jit = off; SET default_transaction_isolation = 'read committed'";

/// A superuser passes every wall, so it only sets up a role that does not.
const PREPARE_ROLE: &str = "DO $$ BEGIN
    BEGIN CREATE ROLE lazaret_walled NOLOGIN;
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END;
    EXECUTE format('GRANT USAGE, CREATE ON SCHEMA %I TO lazaret_walled', current_schema());
END $$";

#[derive(Clone, Copy)]
pub struct PostgresSettings<'a> {
    pub url: &'a SecretString,
    /// The most that this process opens.
    pub connections: NonZeroU32,
}

/// Why a PostgreSQL database cannot be used. Each says what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PostgresFault {
    #[error("database_url takes the form postgres://USER:PASSWORD@HOST/DATABASE")]
    Url,
    #[error("PostgreSQL does not accept the user or password in database_url")]
    SignIn,
    #[error("the database that database_url names does not exist; create it first")]
    NoDatabase,
    #[error("PostgreSQL's certificate is not trusted, or it does not offer TLS")]
    Tls,
    #[error(
        "the database has no pgvector; install it, and run CREATE EXTENSION vector as a superuser"
    )]
    NoPgvector,
    #[error("the user in database_url is not allowed to do that; it should own the database")]
    Privilege,
    #[error("the role that owns Lazaret's tables can bypass row-level security; take that away")]
    BypassesWalls,
    #[error("the database's encoding is not UTF8")]
    Encoding,
}

pub(super) async fn open(settings: PostgresSettings<'_>) -> Result<AnyPool, StoreError> {
    let url = settings.url.expose_secret();
    let options = url.parse::<AnyConnectOptions>().ok();
    let options = options
        .filter(|options| matches!(options.database_url.scheme(), "postgres" | "postgresql"))
        .ok_or(PostgresFault::Url)?;
    let first = tokio::time::timeout(PATIENCE, options.connect()).await;
    let mut first = first.map_err(|_| StoreError::Unreachable)?.map_err(why_refused)?;
    let role = prepare(&mut first).await?;
    first.close().await?;

    let pool = AnyPoolOptions::new()
        .max_connections(settings.connections.get())
        .acquire_timeout(PATIENCE)
        .test_before_acquire(false)
        .after_connect(move |connection, _| {
            let setup = AssertSqlSafe(format!("SET ROLE {role}; {SESSION}"));
            Box::pin(async move { sqlx::raw_sql(setup).execute(connection).await.map(drop) })
        });
    Ok(pool.connect_lazy_with(options))
}

/// A certificate that is refused comes as an I/O error.
fn why_refused(error: sqlx::Error) -> StoreError {
    match error {
        sqlx::Error::Io(error) if error.kind() == ErrorKind::InvalidData => {
            PostgresFault::Tls.into()
        }
        error => error.into(),
    }
}

/// Brings the schema up to date, and returns the quoted name of the role that owns it.
async fn prepare(connection: &mut AnyConnection) -> Result<String, StoreError> {
    // Replicas that start together take turns. The lock goes with the connection.
    run(connection, "SELECT pg_advisory_lock(0); SET lazaret.tenant = 0".into()).await?;
    let (encoding, is_superuser, user, owner): (String, bool, String, Option<String>) =
        sqlx::query_as(
            "SELECT current_setting('server_encoding'), current_setting('is_superuser') = 'on',
               quote_ident(current_user),
               (SELECT relowner::regrole::text FROM pg_class WHERE oid = to_regclass('_sqlx_migrations'))",
        )
        .fetch_one(&mut *connection)
        .await?;
    if encoding != "UTF8" {
        return Err(PostgresFault::Encoding.into());
    }
    let pgvector = run(connection, "CREATE EXTENSION IF NOT EXISTS vector".into()).await;
    pgvector.map_err(|_| PostgresFault::NoPgvector)?;
    let role = match owner {
        Some(owner) => owner,
        None if is_superuser => {
            run(connection, PREPARE_ROLE.into()).await.map(|()| "lazaret_walled".into())?
        }
        None => user,
    };
    run(connection, format!("SET ROLE {role}")).await?;
    let bypasses = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user";
    if sqlx::query_scalar(bypasses).fetch_one(&mut *connection).await? {
        return Err(PostgresFault::BypassesWalls.into());
    }
    // One transaction, so that no table is ever there without its wall.
    let mut transaction = connection.begin().await?;
    migrator(Dialect::Postgres).run_direct(None, &mut *transaction, false).await?;
    run(&mut transaction, include_str!("../../migrations/walls.postgres.sql").into()).await?;
    transaction.commit().await?;
    Ok(role)
}

/// Every use of a connection starts by saying whose rows it may touch.
pub(super) async fn connect(
    pool: &AnyPool,
    reach: Reach,
) -> Result<PoolConnection<Any>, StoreError> {
    let tenant = match reach {
        Reach::Tenant(tenant) => tenant.0,
        Reach::Installation => 0,
    };
    // After a restart of the database, each connection in the pool fails here once.
    for _ in 0..=pool.options().get_max_connections() {
        let mut connection = pool.acquire().await?;
        if run(&mut connection, format!("SET lazaret.tenant = {tenant}")).await.is_ok() {
            return Ok(connection);
        }
        connection.close_on_drop();
    }
    Err(StoreError::Unreachable)
}

/// Begins a transaction, and locks the way down from the installation to the tenant to the
/// subject: the last for itself, and those above it shared. Ids that agree in their low bits only
/// wait for each other.
pub(super) fn begin_in_turn(reach: Reach, subject: Option<i64>) -> String {
    let tenant = match reach {
        Reach::Tenant(tenant) => Some(tenant.0),
        Reach::Installation => None,
    };
    let levels = [Some(0), tenant, subject].into_iter().zip(0..);
    let mut levels = levels.filter_map(|(id, level)| Some((id?, level))).peekable();
    let mut sql = String::from("BEGIN");
    while let Some((id, level)) = levels.next() {
        let mode = if levels.peek().is_some() { "_shared" } else { "" };
        sql += &format!("; SELECT pg_advisory_xact_lock{mode}({level}, {})", id & 0x7fff_ffff);
    }
    sql
}

async fn run(connection: &mut AnyConnection, sql: String) -> Result<(), StoreError> {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(connection).await?;
    Ok(())
}
