//! The store as one SQLite file.

mod connections;
mod events;
mod migrate;
mod reference;
mod results;
mod rows;

use std::collections::{HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use async_trait::async_trait;
use chrono::{DateTime, Days, NaiveDate, Utc};
use chrono_tz::Tz;
use rusqlite::OptionalExtension;

use self::connections::Connections;
use super::{
    Commit, CourseData, CourseStatus, IfMissing, Job, KEEP_UNUSED, Message, MissingStudents,
    Position, Receipt, Store, Verdict,
};
use crate::domain::{Course, CourseId, DayKey, DaySet, ReferenceTables, local_day};

pub(super) struct Sqlite {
    connections: Connections,
    zone: Tz,
    daemon_lock: OnceLock<File>,
}

impl Sqlite {
    pub async fn open(path: &Path, zone: Option<Tz>, if_missing: IfMissing) -> Result<Self> {
        ensure!(
            if_missing == IfMissing::Create || path.exists(),
            "there is no store at {}; import something first, or pass --store",
            path.display()
        );
        let opening = async {
            let connections = Connections::open(path)?;
            // Looking first spares readers a wait for the write lock.
            let zone = match connections.read(move |store| migrate::inspect(store, zone)).await? {
                Some(zone) => zone,
                None => connections.write(move |store| migrate::migrate(store, zone)).await?,
            };
            anyhow::Ok(Self { connections, zone, daemon_lock: OnceLock::new() })
        };
        opening.await.with_context(|| format!("the store {} cannot be used", path.display()))
    }
}

#[async_trait]
impl Store for Sqlite {
    fn zone(&self) -> Tz {
        self.zone
    }

    fn admit_daemon(&self) -> Result<()> {
        let path = self.connections.path();
        // Closing a second handle on the store itself would drop SQLite's own locks.
        let lock = File::create(path.with_added_extension("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another daemon is running on {}", path.display())
            }
            locked => locked?,
        }
        self.daemon_lock.get_or_init(|| lock);
        Ok(())
    }

    async fn commit(&self, commit: Arc<Commit>) -> Result<Receipt> {
        let settled_before = local_day(Utc::now(), self.zone) - Days::new(1);
        self.connections.write(move |store| events::commit(store, &commit, settled_before)).await
    }

    async fn positions(&self) -> Result<Vec<Position>> {
        self.connections.read(events::positions).await
    }

    async fn set_position(&self, position: Position) -> Result<()> {
        self.connections.write(move |store| events::set_position(store, &position)).await
    }

    async fn replace_tables(
        &self,
        tables: ReferenceTables,
        missing: MissingStudents,
    ) -> Result<()> {
        self.connections.write(move |store| reference::replace(store, &tables, missing)).await
    }

    async fn courses(&self) -> Result<Vec<Course>> {
        self.connections.read(reference::courses).await
    }

    async fn courses_with_outcomes(&self) -> Result<HashSet<CourseId>> {
        self.connections.read(reference::courses_with_outcomes).await
    }

    async fn course_data(&self, course: Course, until: NaiveDate) -> Result<CourseData> {
        let read = self.connections.read(move |store| {
            Ok(CourseData {
                records: reference::records(store, &course.id)?,
                facts: events::facts(store, &course)?,
                days: events::day_totals(store, &course, until)?,
            })
        });
        read.await
    }

    async fn day_sets(&self, keys: Vec<DayKey>) -> Result<HashMap<DayKey, DaySet>> {
        self.connections.read(move |store| events::day_sets(store, keys)).await
    }

    async fn last_revision(&self) -> Result<Option<DateTime<Utc>>> {
        self.connections.read(results::last_revision).await
    }

    async fn enqueue_jobs(&self, courses: Vec<CourseId>, slot: DateTime<Utc>) -> Result<()> {
        self.connections.write(move |store| results::enqueue_jobs(store, &courses, slot)).await
    }

    async fn claim_job(&self, now: DateTime<Utc>, until: DateTime<Utc>) -> Result<Option<Job>> {
        self.connections.write(move |store| results::claim_job(store, now, until)).await
    }

    async fn extend_lease(&self, job: Job, until: DateTime<Utc>) -> Result<()> {
        self.connections.write(move |store| results::extend_lease(store, &job, until)).await
    }

    async fn save_verdict(
        &self,
        course: CourseId,
        verdict: Verdict,
        job: Option<Job>,
        now: DateTime<Utc>,
    ) -> Result<bool> {
        self.connections
            .write(move |store| results::save_verdict(store, &course, verdict, job, now))
            .await
    }

    async fn statuses(&self) -> Result<Vec<CourseStatus>> {
        self.connections.read(results::statuses).await
    }

    async fn report(&self, course: CourseId) -> Result<Option<String>> {
        self.connections.read(move |store| results::report(store, &course)).await
    }

    async fn memo(&self, digest: String, now: DateTime<Utc>) -> Result<Option<String>> {
        let key = digest.clone();
        let found = self.connections.read(move |store| {
            let sql = "SELECT json, used FROM memos WHERE digest = ?";
            Ok(store.query_one(sql, [key], |row| <(String, i64)>::try_from(row)).optional()?)
        });
        let Some((json, used)) = found.await? else { return Ok(None) };
        // Noting every use would make each reader wait for the write lock.
        if used < (now - KEEP_UNUSED / 2).timestamp() {
            self.save_memo(digest, json.clone(), now).await?;
        }
        Ok(Some(json))
    }

    async fn save_memo(&self, digest: String, json: String, now: DateTime<Utc>) -> Result<()> {
        let write = self.connections.write(move |store| {
            store.execute("DELETE FROM memos WHERE used < ?", [(now - KEEP_UNUSED).timestamp()])?;
            store
                .execute("REPLACE INTO memos VALUES (?, ?, ?)", (digest, now.timestamp(), json))?;
            Ok(())
        });
        write.await
    }

    async fn outbox(&self, limit: u32) -> Result<Vec<(i64, Message)>> {
        self.connections.read(move |store| results::outbox(store, limit)).await
    }

    async fn outbox_size(&self) -> Result<u64> {
        let read = self.connections.read(|store| {
            Ok(store.query_one("SELECT count(*) FROM outbox", [], |row| row.get::<_, i64>(0))?)
        });
        Ok(read.await?.try_into()?)
    }

    async fn mark_delivered(&self, sequences: Vec<i64>) -> Result<()> {
        self.connections.write(move |store| results::mark_delivered(store, &sequences)).await
    }

    async fn add_credential(&self, hash: Vec<u8>, expires: DateTime<Utc>) -> Result<()> {
        let write = self.connections.write(move |store| {
            store.execute("DELETE FROM credentials WHERE expires < unixepoch()", [])?;
            store.execute("INSERT INTO credentials VALUES (?, ?)", (hash, expires.timestamp()))?;
            Ok(())
        });
        write.await
    }

    async fn credentials(&self, now: DateTime<Utc>) -> Result<Vec<Vec<u8>>> {
        let read = self.connections.read(move |store| {
            let sql = "SELECT hash FROM credentials WHERE expires > ?";
            rows::select(store, sql, [now.timestamp()], |row| Ok(row.get(0)?))
        });
        read.await
    }
}
