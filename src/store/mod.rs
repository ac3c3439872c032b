//! Everything that is kept, behind one trait with a method for each transaction.

mod commit;
mod results;
mod roster;
mod sqlite;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;

pub use self::commit::{Commit, Position, Receipt, Reject, Span, StoredFact};
pub use self::results::{CourseResult, CourseState, CourseStatus, Job, Message, Subject, Verdict};
pub use self::roster::MissingStudents;
use crate::domain::{
    Course, CourseId, CourseRecords, DayKey, DaySet, DayTotals, Fact, ReferenceTables,
};

/// How many rejected records are remembered.
const MAX_REJECTS: i64 = 10_000;
/// A job that has failed this often waits for the next slot of the schedule.
const MAX_JOB_ATTEMPTS: i64 = 3;
/// How long an unused selection or an undelivered message is kept.
const KEEP_UNUSED: chrono::TimeDelta = chrono::TimeDelta::days(60);

/// Whether opening may create the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    Create,
    Fail,
}

/// All that is stored under a course's ids, read in one snapshot.
#[derive(Debug)]
pub struct CourseData {
    pub records: CourseRecords,
    pub facts: Vec<Fact>,
    pub days: Vec<DayTotals>,
}

#[async_trait]
pub trait Store: Send + Sync {
    /// The zone in which days are counted, fixed when the store was created.
    fn zone(&self) -> Tz;

    /// Called once by a daemon. It fails where the store cannot have a second one.
    fn admit_daemon(&self) -> Result<()>;

    /// Saves events, facts, rejects and positions together, durably. Repeating it changes no count.
    async fn commit(&self, commit: Arc<Commit>) -> Result<Receipt>;
    async fn positions(&self) -> Result<Vec<Position>>;
    /// Sets where a partition is read from, whatever was stored.
    async fn set_position(&self, position: Position) -> Result<()>;

    async fn replace_tables(&self, tables: ReferenceTables, missing: MissingStudents)
    -> Result<()>;
    /// In order of id.
    async fn courses(&self) -> Result<Vec<Course>>;
    async fn courses_with_outcomes(&self) -> Result<HashSet<CourseId>>;
    /// Leaves out the days after `until`, which only saves reading them.
    async fn course_data(&self, course: Course, until: NaiveDate) -> Result<CourseData>;
    async fn day_sets(&self, keys: Vec<DayKey>) -> Result<HashMap<DayKey, DaySet>>;

    /// When a reference table, or a day before yesterday, last changed. Results made before then
    /// may rest on half the data.
    async fn last_revision(&self) -> Result<Option<DateTime<Utc>>>;

    /// Asks for each course to be analysed, unless it already was for this slot or a later one.
    async fn enqueue_jobs(&self, courses: Vec<CourseId>, slot: DateTime<Utc>) -> Result<()>;
    /// Takes a waiting job, or one whose lease has run out.
    async fn claim_job(&self, now: DateTime<Utc>, until: DateTime<Utc>) -> Result<Option<Job>>;
    /// Keeps a job from others: while it runs, or as a pause before it is tried again.
    async fn extend_lease(&self, job: Job, until: DateTime<Utc>) -> Result<()>;

    /// Saves what an analysis came to, with its outbox messages, and ends its job unless it failed.
    /// Saves nothing, and returns false, if the job has passed to another worker.
    async fn save_verdict(
        &self,
        course: CourseId,
        verdict: Verdict,
        job: Option<Job>,
        now: DateTime<Utc>,
    ) -> Result<bool>;
    /// In order of course.
    async fn statuses(&self) -> Result<Vec<CourseStatus>>;
    /// The course's latest report, as JSON.
    async fn report(&self, course: CourseId) -> Result<Option<String>>;

    /// A result of long work, kept under a digest of its inputs.
    async fn memo(&self, digest: String, now: DateTime<Utc>) -> Result<Option<String>>;
    async fn save_memo(&self, digest: String, json: String, now: DateTime<Utc>) -> Result<()>;

    /// The oldest undelivered messages, with their sequence numbers.
    async fn outbox(&self, limit: u32) -> Result<Vec<(i64, Message)>>;
    async fn outbox_size(&self) -> Result<u64>;
    async fn mark_delivered(&self, sequences: Vec<i64>) -> Result<()>;

    async fn add_credential(&self, hash: Vec<u8>, expires: DateTime<Utc>) -> Result<()>;
    /// The hashes of the credentials that have not expired.
    async fn credentials(&self, now: DateTime<Utc>) -> Result<Vec<Vec<u8>>>;
}

/// Opens the store and brings its format up to date. `zone` must match the stored one; a new store
/// takes the machine's zone when none is given.
pub async fn open(
    location: &str,
    zone: Option<Tz>,
    if_missing: IfMissing,
) -> Result<Arc<dyn Store>> {
    if let Some((scheme, _)) = location.split_once("://") {
        anyhow::bail!("the store must be the path of an SQLite file; {scheme}:// is not supported");
    }
    Ok(Arc::new(sqlite::Sqlite::open(Path::new(location), zone, if_missing).await?))
}

fn settle_zone(stored: Option<String>, asked: Option<Tz>) -> Result<Tz> {
    use anyhow::Context;
    match (stored, asked) {
        (Some(stored), Some(asked)) if stored != asked.name() => anyhow::bail!(
            "it counts days in {stored}, not {asked}, and that cannot change; \
             leave the time zone unset, or make a new store"
        ),
        (Some(stored), _) => Ok(stored.parse()?),
        (None, Some(asked)) => Ok(asked),
        (None, None) => {
            machine_zone().context("the machine's time zone is unknown; pass --timezone")
        }
    }
}

pub fn machine_zone() -> Option<Tz> {
    let named = |name: String| name.trim_start_matches(':').parse().ok();
    let zone =
        std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok()).and_then(named)?;
    Some(if zone == Tz::Etc__UTC { Tz::UTC } else { zone })
}
