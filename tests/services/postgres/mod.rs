//! The store's suite on PostgreSQL, and what only a server can get wrong.

pub mod server;
#[path = "../../support/store/mod.rs"]
mod suite;

use std::sync::atomic::{AtomicU32, Ordering};

use weekwise::store::{IfMissing, PostgresSettings, Store, Unreachable};

use self::server::{PASSWORD, POSTGRES, Postgres, psql};
use crate::support::Workspace;

struct Place {
    location: String,
}

impl Place {
    fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("store{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self { location: POSTGRES.database(&name) }
    }

    fn execute(&self, sql: &str) {
        psql(&self.location, sql);
    }

    fn set_format(&self, format: u32) {
        self.execute(&format!("UPDATE weekwise_format SET number = {format}"));
    }
}

async fn open(url: &str) -> anyhow::Result<Store> {
    Store::open(url, &PostgresSettings::default(), Some(chrono_tz::UTC), IfMissing::Create).await
}

#[test]
fn a_copy_from_sqlite_gives_the_same_vectors_and_flags() {
    let (space, url) = (Workspace::new().with_quick_search(), Place::new().location);
    space.run("simulate --modules 1 --terms 1 --students 60 --out .");
    for table in ["courses", "roster", "assessments", "marks", "outcomes"] {
        space.run(&format!("import {table} {table}.csv"));
    }
    space.run("import events events.jsonl");
    let courses = space.read("courses.csv");
    let course = courses.lines().last().unwrap().split(',').next().unwrap();
    let _daemon = space.serve("");
    space.run(&format!("store copy {url}"));
    for command in ["weeks", "flags --json"] {
        let on_sqlite = space.run(&format!("{command} {course}"));
        assert!(on_sqlite.len() > 1_000);
        assert!(space.run(&format!("{command} {course} --store {url}")) == on_sqlite, "{command}");
    }
}

#[test]
fn the_server_is_verified_as_the_url_asks_and_the_password_never_prints() {
    let url = Place::new().location;
    let (by_name, roots) = (url.replace("127.0.0.1", "localhost"), POSTGRES.certificate.display());
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nC,M,2025-03-03,2025-05-04\n");
    for (url, refusal) in [
        (format!("{url}?sslmode=verify-full&sslrootcert={roots}"), None),
        (format!("{by_name}?sslmode=verify-ca&sslrootcert={roots}"), None),
        (format!("{url}?sslmode=require"), None),
        (format!("{url}?sslmode=verify-full"), Some("postgres.root_certificate")),
        (format!("{by_name}?sslrootcert={roots}"), Some("hostname mismatch")),
        (url.replace(PASSWORD, &format!("{PASSWORD}x")), Some("password authentication failed")),
        (format!("{url}x"), Some("does not exist")),
    ] {
        let output = space.command(&format!("import courses table.csv --store {url}")).output();
        let (status, said) = output.map(|it| (it.status, String::from_utf8(it.stderr))).unwrap();
        let said = said.unwrap();
        assert_eq!(status.success(), refusal.is_none(), "{url}: {said}");
        assert!(said.contains(refusal.unwrap_or_default()) && !said.contains(PASSWORD), "{said}");
    }
    space.write("password", format!("{PASSWORD}\n"));
    let space = space
        .with("STORE", url.replace(&format!(":{PASSWORD}"), ""))
        .with("POSTGRES_PASSWORD_FILE", "password")
        .with("POSTGRES_ROOT_CERTIFICATE", roots);
    space.run("weeks C");
}

#[tokio::test]
async fn a_replica_stops_writing_once_a_newer_one_has_migrated_the_store() {
    let place = Place::new();
    let store = open(&place.location).await.unwrap();
    place.set_format(99);
    let refusal = store.commit(Default::default()).await.unwrap_err();
    assert!(format!("{refusal:#}").contains("newer release"), "{refusal:#}");
}

#[tokio::test]
async fn an_outage_is_told_from_a_wrong_setting_and_passes() {
    let server = Postgres::start("outage");
    let url = server.database("store");
    let store = open(&url).await.unwrap();
    server.stop();
    assert!(store.courses().await.unwrap_err().is::<Unreachable>());
    assert!(open(&url).await.err().unwrap().is::<Unreachable>());
    server.resume();
    store.commit(Default::default()).await.unwrap();
    server.restart();
    assert!(!open(&format!("{url}x")).await.err().unwrap().is::<Unreachable>());
    assert_eq!(store.courses().await.unwrap(), []);
}

#[tokio::test]
async fn a_database_that_cannot_hold_every_name_is_refused() {
    let url = Place::new().location;
    psql(&url, "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0");
    let refusal = open(&format!("{}/latin", url.rsplit_once('/').unwrap().0)).await.err().unwrap();
    assert!(format!("{refusal:#}").contains("ENCODING 'UTF8'"));
}

#[tokio::test]
async fn writing_resumes_once_the_database_is_no_longer_read_only() {
    let url = Place::new().location;
    let (server, name) = url.rsplit_once('/').unwrap();
    let alter =
        |change| psql(&format!("{server}/postgres"), &format!("ALTER DATABASE {name} {change}"));
    open(&url).await.unwrap();
    alter("SET default_transaction_read_only = on");
    let store = open(&url).await.unwrap();
    let write = || store.remove_credential(vec![1]);
    assert!(write().await.unwrap_err().is::<Unreachable>());
    alter("RESET ALL");
    write().await.unwrap();
}

#[tokio::test]
async fn a_new_schema_earlier_in_the_search_path_does_not_hide_the_store() {
    let place = Place::new();
    open(&place.location).await.unwrap();
    place.execute("CREATE SCHEMA weekwise");
    open(&place.location).await.unwrap();
    assert_eq!(
        psql(&place.location, "SELECT count(*) FROM pg_tables WHERE tablename = 'days'"),
        "1"
    );
}
