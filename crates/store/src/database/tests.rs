//! What each database must enforce by itself: walls between tenants, and turns between writers.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::time::Duration;

use jiff::Timestamp;
use lazaret_guard::Origins;
use lazaret_testing::ScratchDatabase;
use tempfile::TempDir;

use super::*;
use crate::sql::{rows_of, statement};
use crate::{CollectionKind, Identity, NewAccount, Power, RequestId};

/// A store on whichever database this run of the suite uses.
pub(crate) struct Scratch {
    pub store: Store,
    _kept: (TempDir, Option<ScratchDatabase>),
}

impl Scratch {
    pub async fn new() -> Self {
        let (folder, database) = (tempfile::tempdir().unwrap(), ScratchDatabase::if_asked_for());
        let store = open(&folder, database.as_ref().map(ScratchDatabase::url)).await.unwrap();
        Self { store, _kept: (folder, database) }
    }
}

async fn open(folder: &TempDir, url: Option<String>) -> Result<Store, StoreError> {
    let (url, connections) = (url.map(Into::into), NonZeroU32::new(4).unwrap());
    Store::open(folder.path(), url.as_ref().map(|url| PostgresSettings { url, connections }), None)
        .await
}

/// Someone in a tenant of their own, who has rows in tables with a tenant and in those without.
async fn resident(store: &Store, name: &str) -> Principal {
    let tenant = store.create_tenant(Operator::LOCAL, name).await.unwrap().id;
    let email = format!("{name}@example.org");
    let new = NewAccount { tenant, name: name.into(), email, password_hash: None, operator: false };
    let user = store.create_account(new).await.unwrap().principal();
    store.create_collection(user, name, CollectionKind::Files).await.unwrap();
    store.create_chat(user, name).await.unwrap();
    store.remember(user, name).await.unwrap();
    store.create_api_token(user, name, &BTreeSet::from([Power::Read]), None).await.unwrap();
    let identity = Identity { issuer: "issuer".into(), subject: name.into() };
    store.link_identity(user, &identity).await.unwrap();
    store.propose(user, "query", name, &Origins::new(), Timestamp::MAX).await.unwrap();
    let (request, hour) = (RequestId::random(), Duration::from_secs(3600));
    store.keep_prompts(user, request, name.into(), &Origins::new(), hour).await.unwrap();
    user
}

async fn count(store: &Store, reach: impl Into<Reach>, table: &str) -> i64 {
    let mut connection = store.connect(reach).await.unwrap();
    let sql = format!("SELECT COUNT(*) FROM {table}");
    rows_of::<(i64,)>(sql).fetch_one(&mut *connection).await.unwrap().0
}

async fn assert_walled(database: &ScratchDatabase, url: String) {
    let folder = tempfile::tempdir().unwrap();
    let store = open(&folder, Some(url)).await.unwrap();
    let unwalled = "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace
                    AND relkind IN ('r', 'p') AND NOT relforcerowsecurity ORDER BY 1";
    assert_eq!(
        database.sql(unwalled),
        "_sqlx_migrations\ncounters\ndiscarded_files\nfile_holds\ninstallation\nplans\nsettings_versions"
    );

    let (east, west) = (resident(&store, "east").await, resident(&store, "west").await);
    let tables = "tenants users chats memories tokens identities approvals kept_prompts";
    let one_each = tables.split(' ').map(|table| (table, 1));
    for (table, each) in one_each.chain([("collections", 2), ("access", 2)]) {
        assert_eq!(count(&store, east, table).await, each, "{table}");
        assert!(count(&store, Reach::Installation, table).await >= 2 * each, "{table}");
    }

    let mut connection = store.connect(east).await.unwrap();
    let mut run = async |sql: String| {
        let result = statement(sql).execute(&mut *connection).await;
        result.map(|result| result.rows_affected()).map_err(StoreError::from)
    };
    let (tenant, user, refused) =
        (west.tenant.0, west.user.0, Err(PostgresFault::Privilege.into()));
    assert_eq!(run(format!("UPDATE memories SET tenant_id = {tenant}")).await, refused);
    assert_eq!(run(format!("INSERT INTO identities VALUES ('a', 'b', {user})")).await, refused);
    assert_eq!(run("DELETE FROM memories".into()).await, Ok(1));
    assert_eq!(store.memories(west).await.unwrap().len(), 1);

    run("RESET lazaret.tenant".into()).await.unwrap();
    assert!(run("SELECT * FROM users".into()).await.is_err());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_query_with_no_filter_stays_in_its_tenant_even_with_a_superusers_url() {
    let database = ScratchDatabase::required();
    assert_walled(&database, database.url()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_ordinary_owner_is_walled_and_one_that_could_bypass_the_walls_is_refused() {
    let (database, folder) = (ScratchDatabase::required(), tempfile::tempdir().unwrap());
    let (name, url) = (database.name(), database.url_for(database.name()));
    let refusal = async || open(&folder, Some(url.clone())).await.err();
    assert_eq!(refusal().await, Some(PostgresFault::SignIn.into()));
    database.sql(&format!("CREATE ROLE {name} LOGIN"));
    assert_eq!(refusal().await, Some(PostgresFault::NoPgvector.into()));
    database.sql("CREATE EXTENSION vector");
    assert_eq!(refusal().await, Some(PostgresFault::Privilege.into()));
    database.sql(&format!("ALTER DATABASE {name} OWNER TO {name}"));
    assert_walled(&database, url.clone()).await;

    database.sql(&format!("ALTER ROLE {name} BYPASSRLS"));
    assert_eq!(refusal().await, Some(PostgresFault::BypassesWalls.into()));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_start_together_and_outlive_their_connections() {
    let (database, folder) = (ScratchDatabase::required(), tempfile::tempdir().unwrap());
    let starts = (0..4).map(|_| open(&folder, Some(database.url())));
    let stores = futures::future::try_join_all(starts).await.unwrap();
    let user = resident(&stores[0], "east").await;
    database.sql(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
         WHERE datname = current_database() AND pid <> pg_backend_pid()",
    );
    for store in stores {
        assert_eq!(store.memories(user).await.unwrap().len(), 1);
    }
}

#[tokio::test]
async fn of_two_operators_who_step_down_at_once_one_stays() {
    let Scratch { store, _kept } = Scratch::new().await;
    let mut operators = Vec::new();
    for name in ["a", "b"] {
        let (tenant, email) = (TenantId::DEFAULT, format!("{name}@example.org"));
        let new =
            NewAccount { tenant, name: name.into(), email, password_hash: None, operator: true };
        operators.push(store.create_account(new).await.unwrap().id);
    }
    let set = |id, operator| {
        let change = crate::AccountChange { operator: Some(operator), ..Default::default() };
        store.change_account(Operator::LOCAL, id, change)
    };
    for _ in 0..20 {
        let (first, second) = tokio::join!(set(operators[0], false), set(operators[1], false));
        assert_eq!(first.and(second).err(), Some(StoreError::LastOperator));
        for id in &operators {
            set(*id, true).await.unwrap();
        }
    }
}

#[tokio::test]
async fn a_nul_is_stored_alike_in_both_databases() {
    let Scratch { store, _kept } = Scratch::new().await;
    store.remember(Principal::LOCAL, "a\0b").await.unwrap();
    assert_eq!(store.memories(Principal::LOCAL).await.unwrap()[0].text, "a\u{fffd}b");
}

#[tokio::test]
async fn an_answer_whose_source_was_erased_while_it_was_written_is_not_kept() {
    let (Scratch { store, _kept }, user) = (Scratch::new().await, Principal::LOCAL);
    let (chat, gone) = (store.create_chat(user, "").await.unwrap().id, crate::new_revision_id());
    let new = crate::NewMessage {
        id: crate::MessageId::random(),
        question: "When does it close?",
        answer: "At 17:30.".into(),
        quoted: [gone].into(),
        recollection: lazaret_guard::Untrusted::new("At 17:30.", [gone]),
        cleared: None,
        in_place_of: None,
    };
    store.add_message(user, chat, new).await.unwrap();
    let words = "messages WHERE answer IS NOT NULL OR recollection <> ''";
    assert_eq!((count(&store, user, "messages").await, count(&store, user, words).await), (1, 0));
}
