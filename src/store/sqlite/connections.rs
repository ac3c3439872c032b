//! One writing connection and a few reading ones, used from blocking threads.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

const MAX_READERS: usize = 8;
/// An import and the daemon take turns at writing. The wait for a turn is polled this often...
const BUSY_POLL: Duration = Duration::from_millis(2);
/// ...for about two minutes.
const MAX_BUSY_POLLS: i32 = 60_000;

pub(super) struct Connections {
    path: PathBuf,
    writer: Arc<tokio::sync::Mutex<Connection>>,
    idle_readers: Arc<Mutex<Vec<Connection>>>,
    reader_turns: Arc<Semaphore>,
}

impl Connections {
    pub fn open(path: &Path) -> Result<Self> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        // Student data is for the owner only. SQLite gives its side files the same mode.
        if !path.exists() {
            OpenOptions::new().create(true).append(true).mode(0o600).open(path)?;
        }
        let writer = connect_writer(path).map_err(|error| explain(error, "open", path))?;
        Ok(Self {
            path: path.to_owned(),
            writer: Arc::new(tokio::sync::Mutex::new(writer)),
            idle_readers: Arc::default(),
            reader_turns: Arc::new(Semaphore::new(MAX_READERS)),
        })
    }

    /// Runs `work` in a transaction that is durable when this returns.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut writer = self.writer.clone().lock_owned().await;
        let written = spawn_blocking(move || -> Result<T> {
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        });
        written.await?.map_err(|error| explain(error, "write to", &self.path))
    }

    /// Runs `work` on one snapshot, without waiting for the writer.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.reader_turns.clone().acquire_owned().await?;
        let (path, idle) = (self.path.clone(), self.idle_readers.clone());
        let read = spawn_blocking(move || -> Result<T> {
            let _turn = turn;
            let pool = || idle.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let reused = pool().pop();
            let mut reader = reused.map_or_else(|| connect(&path), Ok)?;
            let value = work(&reader.transaction()?);
            pool().push(reader);
            value
        });
        read.await?.map_err(|error| explain(error, "read", &self.path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn explain(error: anyhow::Error, action: &str, path: &Path) -> anyhow::Error {
    let path = path.display();
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    match code {
        Some(ErrorCode::DiskFull) => anyhow::anyhow!(
            "cannot {action} {path}: the disk is full; what was committed is safe, so free some space"
        ),
        Some(ErrorCode::SystemIoFailure) => anyhow::anyhow!(
            "cannot {action} {path}: the disk refused; check its free space, quota and health"
        ),
        Some(_) => anyhow::anyhow!("cannot {action} {path}: {error}"),
        None => error,
    }
}

fn connect_writer(path: &Path) -> Result<Connection> {
    let writer = connect(path)?;
    writer.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA cache_size = -32768; PRAGMA synchronous = FULL;
         PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 134217728;",
    )?;
    switch_to_wal(&writer)?;
    Ok(writer)
}

fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // To SQLite, some relative names, such as `:memory:`, are not files.
    let mut connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    // SQLite's own handler backs off to 100 ms, and would keep missing a busy importer's gaps.
    connection.busy_handler(Some(|polls| {
        std::thread::sleep(BUSY_POLL);
        polls < MAX_BUSY_POLLS
    }))?;
    Ok(connection)
}

/// The switch doesn't call the busy handler, so processes that create a store together retry.
fn switch_to_wal(connection: &Connection) -> Result<()> {
    for _ in 0..MAX_BUSY_POLLS {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                std::thread::sleep(BUSY_POLL);
            }
            result => return Ok(result?),
        }
    }
    None.context("another process keeps it locked")
}
