//! Brings a store's format up to date. A released migration is never edited.

use anyhow::{Result, ensure};
use chrono_tz::Tz;
use rusqlite::Transaction;

use crate::store::settle_zone;

const MIGRATIONS: &[&str] = &[include_str!("migrations/001_initial.sql")];
/// "WKWS", in the file's header.
const APPLICATION_ID: i64 = 0x574b_5753;

/// The store's zone, if its format is current. Refuses a file that isn't ours to change.
pub(super) fn inspect(store: &Transaction<'_>, zone: Option<Tz>) -> Result<Option<Tz>> {
    if version(store)? < MIGRATIONS.len() {
        return Ok(None);
    }
    Ok(Some(settle_zone(Some(stored_zone(store)?), zone)?))
}

pub(super) fn migrate(store: &Transaction<'_>, zone: Option<Tz>) -> Result<Tz> {
    let version = version(store)?;
    for migration in &MIGRATIONS[version..] {
        store.execute_batch(migration)?;
    }
    store.pragma_update(None, "application_id", APPLICATION_ID)?;
    store.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
    let zone = settle_zone((version > 0).then(|| stored_zone(store)).transpose()?, zone)?;
    store.execute("INSERT OR IGNORE INTO settings VALUES ('timezone', ?)", [zone.name()])?;
    Ok(zone)
}

fn version(store: &Transaction<'_>) -> Result<usize> {
    let pragma = |name: &str| store.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let is_empty =
        store.query_one("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))?;
    ensure!(is_empty || pragma("application_id")? == APPLICATION_ID, "it is not a Weekwise store");
    let version = usize::try_from(pragma("user_version")?)?;
    ensure!(
        version <= MIGRATIONS.len(),
        "it has format {version}, from a newer release; this one reads up to {}",
        MIGRATIONS.len()
    );
    Ok(version)
}

fn stored_zone(store: &Transaction<'_>) -> Result<String> {
    Ok(store
        .query_one("SELECT value FROM settings WHERE name = 'timezone'", [], |row| row.get(0))?)
}
