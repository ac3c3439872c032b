//! The store as one SQLite file, with one writing connection and a few reading ones.

mod seal;
mod transaction;

use std::fs::{File, OpenOptions, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

pub(super) use self::seal::CHECKSUM;
use super::IfMissing;
use super::sql::{Access, Database, Transaction};

const MAX_READERS: usize = 8;
/// An import and the daemon take turns at writing. The wait for a turn is polled this often...
const BUSY_POLL: Duration = Duration::from_millis(2);
/// ...for about two minutes.
const MAX_BUSY_POLLS: i32 = 60_000;
const MAX_CHECKPOINTS: usize = 5;
const CHECKPOINT_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Sqlite {
    path: PathBuf,
    name: String,
    flags: OpenFlags,
    writer: Mutex<Connection>,
    idle_readers: Mutex<Vec<Connection>>,
    daemon_lock: OnceLock<File>,
    _temporary: Option<tempfile::TempPath>,
}

impl Sqlite {
    pub fn open(path: &Path, if_missing: IfMissing) -> Result<Self> {
        ensure!(
            if_missing == IfMissing::Create || path.exists(),
            "there is no store at {}; import something first, or pass --store",
            path.display()
        );
        let opening = || {
            let file = Self::create_alone(path)?;
            switch_to_wal(&held(&file.writer))?;
            Ok(file)
        };
        opening().map_err(|error| explain(error, "open", &path.display().to_string()))
    }

    /// A file with no write-ahead log beside it, which is whole whenever no write is under way.
    pub fn create_alone(path: &Path) -> Result<Self> {
        create_privately(path)
            .with_context(|| format!("cannot create the store {}", path.display()))?;
        let file = Self::new(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        held(&file.writer).execute_batch(
            "PRAGMA page_size = 8192; PRAGMA cache_size = -16384; PRAGMA synchronous = FULL;
             PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 134217728;",
        )?;
        Ok(file)
    }

    pub fn open_read_only(path: &Path) -> Result<Self> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        Self::new(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    /// Adds a checksum to a finished backup.
    pub fn seal(&self) -> Result<()> {
        seal::seal(&held(&self.writer))
    }

    pub fn verify(&self) -> Result<()> {
        seal::verify(&held(&self.writer))
    }

    /// A copy that is deleted when dropped.
    pub fn temporary_copy(&self) -> Result<Self> {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        held(&self.writer).execute("VACUUM INTO ?", [path.to_string_lossy()])?;
        let copy = Self::create_alone(&path)?;
        Ok(Self { name: self.name.clone(), _temporary: Some(path), ..copy })
    }

    fn new(path: &Path, flags: OpenFlags) -> Result<Self> {
        let name = path.display().to_string();
        // To SQLite, some relative names, such as `:memory:`, are not files.
        let path = std::path::absolute(path)?;
        let writer = Mutex::new(connect(&path, flags)?);
        let (idle_readers, daemon_lock) = Default::default();
        Ok(Self { path, name, flags, writer, idle_readers, daemon_lock, _temporary: None })
    }

    fn read(&self, work: &mut dyn FnMut(&dyn Transaction) -> Result<()>) -> Result<()> {
        let reused = held(&self.idle_readers).pop();
        let mut reader = reused.map_or_else(|| connect(&self.path, self.flags), Ok)?;
        let result = work(&reader.transaction()?);
        held(&self.idle_readers).push(reader);
        result
    }

    fn write(&self, work: &mut dyn FnMut(&dyn Transaction) -> Result<()>) -> Result<()> {
        let mut writer = held(&self.writer);
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        work(&transaction)?;
        Ok(transaction.commit()?)
    }
}

impl Database for Sqlite {
    fn name(&self) -> &str {
        &self.name
    }

    fn turns(&self, access: Access) -> usize {
        if access == Access::Read { MAX_READERS } else { 1 }
    }

    fn admit_daemon(&self) -> Result<()> {
        // Closing a second handle on the store itself would drop SQLite's own locks.
        let lock = File::create(self.path.with_added_extension("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another daemon is running on {}", self.name),
            locked => locked?,
        }
        self.daemon_lock.get_or_init(|| lock);
        Ok(())
    }

    /// `secure_delete` would not do: it misses the copies that splitting a page leaves behind.
    fn compact(&self) -> Result<()> {
        let writer = held(&self.writer);
        let compacting = || {
            writer.execute_batch("VACUUM")?;
            // A checkpoint does not wait for another process's, so it may need several tries.
            for _ in 0..MAX_CHECKPOINTS {
                let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
                if !writer.query_one(sql, [], |is_busy| is_busy.get::<_, bool>(0))? {
                    return Ok(());
                }
                std::thread::sleep(CHECKPOINT_PAUSE);
            }
            bail!("another process keeps reading {}", self.name)
        };
        compacting().map_err(|error| explain(error, "compact", &self.name))
    }

    fn run(
        &self,
        access: Access,
        work: &mut dyn FnMut(&dyn Transaction) -> Result<()>,
    ) -> Result<()> {
        match access {
            Access::Read => self.read(work).map_err(|error| explain(error, "read", &self.name)),
            Access::Write | Access::Exclusive => {
                self.write(work).map_err(|error| explain(error, "write to", &self.name))
            }
        }
    }
}

fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Student data is for the owner only. SQLite gives its side files the same mode.
fn create_privately(path: &Path) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    if !path.exists() {
        OpenOptions::new().create(true).append(true).mode(0o600).open(path)?;
    }
    Ok(())
}

fn explain(error: anyhow::Error, action: &str, path: &str) -> anyhow::Error {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    match code {
        Some(ErrorCode::DiskFull) => anyhow!(
            "cannot {action} {path}: the disk is full; what was committed is safe, so free some space"
        ),
        Some(ErrorCode::SystemIoFailure) => anyhow!(
            "cannot {action} {path}: the disk refused; check its free space, quota and health"
        ),
        Some(ErrorCode::DatabaseCorrupt) => anyhow!(
            "cannot {action} {path}: it is damaged; stop the daemon, move it and any {path}-wal \
             and {path}-shm aside, and restore a backup"
        ),
        Some(_) => anyhow!("cannot {action} {path}: {error}"),
        None => error,
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let mut connection =
        Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // SQLite's own handler backs off to 100 ms, and would keep missing a busy importer's gaps.
    connection.busy_handler(Some(|polls| {
        std::thread::sleep(BUSY_POLL);
        polls < MAX_BUSY_POLLS
    }))?;
    connection.set_prepared_statement_cache_capacity(64);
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
    bail!("another process keeps it locked")
}
