//! Backup, restore and copy. Each moves one snapshot of a store into another in one transaction. A
//! backup is an SQLite store, whichever database it came from.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use chrono_tz::Tz;
use tempfile::TempPath;
use tokio::task::spawn_blocking;

use super::credentials::{revoke_tokens, revoked_tokens};
use super::erasure::Carried;
use super::results::note_revision;
use super::sql::{Access, Database, ROWS_AT_ONCE, Transaction, Value, values};
use super::sqlite::{CHECKSUM, Sqlite};
use super::{IfMissing, PostgresSettings, Store, connect, format, names_a_database, settings};

/// Tables whose loss could not be made good, with their keys, by which they are read so that the
/// copy is compact.
const DATA_TABLES: &[(&str, &str)] = &[
    ("days", "day, course, student, format"),
    ("facts", "course, student, microsecond, change, assessment, mark"),
    ("courses", "course"),
    ("roster", "course, student"),
    ("assessments", "course, assessment"),
    ("marks", "course, student, assessment"),
    ("outcomes", "course, student"),
    ("results", "course"),
    ("flags", "course, week, student"),
    ("actions", "course, student, sequence"),
];
const BOOKKEEPING_TABLES: &[(&str, &str)] = &[
    ("pauses", "course"),
    ("mails", "recipient"),
    ("mailed_flags", "recipient, course, student"),
    ("settings", "name"),
    ("positions", "topic, partition"),
    ("rejects", "sequence"),
    ("memos", "digest"),
    ("outbox", "owner, student"),
    ("tokens", "name"),
];
/// The target keeps its own rows beside the copied ones, so that a restore undoes no erasure and
/// hides no deed.
const LASTING_TABLES: &[(&str, &str)] =
    &[("erasures", "key, hash, course, claim"), ("audit", "microsecond, nonce")];
/// Emptied and not copied, so that work begun on the old content cannot be saved into the new,
/// and a restore revives no link or session that was ended.
const CLAIM_TABLES: [&str; 3] = ["jobs", "leases", "credentials"];
/// Reports and memos are large, so a bulk statement is limited in bytes as well as in rows.
const BYTES_AT_ONCE: usize = 8 << 20;

/// The rows of each table.
pub type Transferred = BTreeMap<&'static str, u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfOccupied {
    Fail,
    Replace,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} holds data already; pass --replace to overwrite it")]
struct Occupied(String);

impl Store {
    /// Opens a store to copy from. A migration would spoil a backup made for going back, and stop
    /// the replicas of the older release.
    pub async fn open_unchanged(
        location: &str,
        settings: &PostgresSettings,
        zone: Option<Tz>,
    ) -> Result<Self> {
        let (location, settings) = (location.to_owned(), settings.clone());
        let opening = spawn_blocking(move || {
            let database = connect(&location, &settings, IfMissing::Fail)?;
            ensure!(
                !is_older(database.transact(Access::Read, |store| store.format())?),
                "{} is from an older release; use that release, so that the store is not changed",
                database.name()
            );
            Store::on(database, zone, IfMissing::Fail)
        });
        opening.await?
    }

    /// Writes a backup, which appears at `path` only once it is whole.
    pub async fn back_up(&self, path: PathBuf, if_occupied: IfOccupied) -> Result<Transferred> {
        let name = backup_name(&path)?;
        let is_in_use = Path::new(&format!("{name}-wal")).exists();
        ensure!(!is_in_use, "{name} is a store in use; choose another file");
        ensure!(if_occupied == IfOccupied::Replace || !path.exists(), Occupied(name.clone()));
        let store = self.clone();
        let writing = spawn_blocking(move || write_backup(&store, &std::path::absolute(path)?));
        writing.await?.with_context(|| format!("cannot write the backup {name}"))
    }

    /// Checks and opens a backup, which is never changed: one of an older format is migrated in a copy.
    pub async fn open_backup(path: PathBuf) -> Result<Self> {
        let name = backup_name(&path)?;
        let opening = spawn_blocking(move || {
            let file = Sqlite::open_read_only(&path)?;
            let format = (&file as &dyn Database).transact(Access::Read, |store| store.format())?;
            ensure!(format > 0, "it is empty");
            file.verify()?;
            let file = if is_older(format) { file.temporary_copy()? } else { file };
            Store::on(Arc::new(file), None, IfMissing::Fail)
        });
        opening.await?.with_context(|| format!("the backup {name} cannot be used"))
    }

    /// Changes whenever the store's content is replaced.
    pub async fn incarnation(&self) -> Result<Option<String>> {
        self.read(|store| settings::get(store, "incarnation")).await
    }

    /// Makes `target` what this store is now. Both may be in use meanwhile.
    pub async fn copy_into(&self, target: &Store, if_occupied: IfOccupied) -> Result<Transferred> {
        ensure!(
            self.zone == target.zone,
            "{} counts days in {}, but {} in {}; use a new store",
            self.name(),
            self.zone,
            target.name(),
            target.zone
        );
        let (source, target) = (self.clone(), target.clone());
        spawn_blocking(move || transfer(&source, &target, if_occupied)).await?
    }
}

fn is_older(format: usize) -> bool {
    (1..format::CURRENT).contains(&format)
}

fn backup_name(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    ensure!(!names_a_database(&name), "a backup is a file; `store copy` takes a postgres:// URL");
    ensure!(!path.is_dir(), "{name} is a folder; name a file");
    Ok(name)
}

/// The unfinished file has a fixed name, so that the next run replaces one that a kill left behind.
fn write_backup(store: &Store, path: &Path) -> Result<Transferred> {
    let folder = path.parent().context("it has no folder")?;
    std::fs::create_dir_all(folder)?;
    let partial = path.with_added_extension("partial");
    let turn = OpenOptions::new().create(true).append(true).mode(0o600).open(&partial)?;
    turn.try_lock().context("another backup to it is under way")?;
    turn.set_len(0)?;
    let partial = TempPath::try_from_path(partial)?;
    let file = Arc::new(Sqlite::create_alone(&partial)?);
    let backup = Store::on(file.clone(), Some(store.zone), IfMissing::Create)?;
    let transferred = transfer(store, &backup, IfOccupied::Fail)?;
    file.seal()?;
    partial.persist(path)?;
    File::open(folder)?.sync_all()?;
    Ok(transferred)
}

fn transfer(source: &Store, target: &Store, if_occupied: IfOccupied) -> Result<Transferred> {
    // The target is locked before the snapshot is taken, so copying a store onto itself loses nothing.
    target.database.transact(Access::Exclusive, |into| {
        for (table, _) in DATA_TABLES.iter().filter(|_| if_occupied == IfOccupied::Fail) {
            let any = into.select_one::<i64>(&format!("SELECT 1 FROM {table} LIMIT 1"), &[])?;
            ensure!(any.is_none(), Occupied(target.name().to_owned()));
        }
        let tables = || DATA_TABLES.iter().chain(BOOKKEEPING_TABLES).copied();
        let (carried, revoked) = (Carried::from(into)?, revoked_tokens(into)?);
        // Unlike PostgreSQL's TRUNCATE, this leaves readers their snapshots.
        for table in tables().map(|(table, _)| table).chain(CLAIM_TABLES) {
            into.execute(&format!("DELETE FROM {table}"), &[])?;
        }
        let transferred = source.database.transact(Access::Read, |from| {
            let replaced = tables().map(|table| (table, ""));
            let added = LASTING_TABLES.iter().map(|table| (*table, "ON CONFLICT DO NOTHING"));
            let copy = |((table, key), on_conflict)| {
                Ok((table, copy_table(from, into, table, key, on_conflict)?))
            };
            replaced.chain(added).map(copy).collect()
        })?;
        into.execute("DELETE FROM settings WHERE name = ?1", &values![CHECKSUM])?;
        settings::set(into, "incarnation", &rand::random::<u64>().to_string())?;
        carried.apply(into)?;
        revoke_tokens(into, &revoked)?;
        note_revision(into)?;
        Ok(transferred)
    })
}

fn copy_table(
    from: &dyn Transaction,
    into: &dyn Transaction,
    table: &str,
    key: &str,
    on_conflict: &str,
) -> Result<u64> {
    let names = into.column_names(table)?;
    let columns = names.join(", ");
    let destination = format!("{table} ({columns})");
    let (mut rows, mut num_bytes, mut num_copied) = (Vec::new(), 0, 0);
    from.visit(&format!("SELECT {columns} FROM {table} ORDER BY {key}"), &[], &mut |row| {
        let values = names.iter().map(|_| row.take_value().map(Value::into_owned));
        let values = values.collect::<Result<Vec<_>>>()?;
        num_bytes += values.iter().map(size).sum::<usize>();
        rows.push(values);
        if rows.len() == ROWS_AT_ONCE || num_bytes >= BYTES_AT_ONCE {
            num_copied += into.insert(&destination, on_conflict, rows.drain(..))?;
            num_bytes = 0;
        }
        Ok(())
    })?;
    Ok(num_copied + into.insert(&destination, on_conflict, rows)?)
}

fn size(value: &Value<'_>) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::Blob(blob) => blob.len(),
        Value::Null | Value::Integer(_) | Value::Real(_) => size_of::<i64>(),
    }
}
