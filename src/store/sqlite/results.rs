//! The SQL of jobs, results and the outbox.

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use rusqlite::{OptionalExtension, Transaction};
use serde_json::to_string as json;

use super::rows::{from_json, id, select};
use crate::domain::{CourseId, Trend};
use crate::store::{
    CourseResult, CourseState, CourseStatus, Job, KEEP_UNUSED, MAX_JOB_ATTEMPTS, Message, Subject,
    Verdict,
};

pub(super) fn note_revision(store: &Transaction<'_>) -> Result<()> {
    store.execute("REPLACE INTO settings VALUES ('revised', ?)", [Utc::now()])?;
    Ok(())
}

pub(super) fn last_revision(store: &Transaction<'_>) -> Result<Option<DateTime<Utc>>> {
    let sql = "SELECT value FROM settings WHERE name = 'revised'";
    Ok(store.query_one(sql, [], |row| row.get(0)).optional()?)
}

/// A running job keeps its lease, so a schedule faster than the work cannot start it twice.
pub(super) fn enqueue_jobs(
    store: &Transaction<'_>,
    courses: &[CourseId],
    slot: DateTime<Utc>,
) -> Result<()> {
    let mut upsert = store.prepare_cached(
        "INSERT INTO jobs (course, slot) VALUES (?, ?) ON CONFLICT (course) DO UPDATE
         SET slot = excluded.slot, is_done = 0, attempts = 0 WHERE excluded.slot > slot",
    )?;
    for course in courses {
        upsert.execute((course.as_str(), slot.timestamp_millis()))?;
    }
    Ok(())
}

pub(super) fn claim_job(
    store: &Transaction<'_>,
    now: DateTime<Utc>,
    until: DateTime<Utc>,
) -> Result<Option<Job>> {
    let sql = "UPDATE jobs
        SET claim = claim + 1, attempts = attempts + 1, claimed_slot = slot, leased_until = ?
        WHERE course = (
            SELECT course FROM jobs WHERE NOT is_done AND leased_until <= ? AND attempts < ?
            ORDER BY claimed_slot, course LIMIT 1)
        RETURNING course, claim";
    let params = (until.timestamp(), now.timestamp(), MAX_JOB_ATTEMPTS);
    let jobs = select(store, sql, params, |row| {
        Ok(Job { course: id(row, "course")?, claim: row.get("claim")? })
    })?;
    Ok(jobs.into_iter().next())
}

pub(super) fn extend_lease(store: &Transaction<'_>, job: &Job, until: DateTime<Utc>) -> Result<()> {
    store.execute(
        "UPDATE jobs SET leased_until = ? WHERE course = ? AND claim = ? AND leased_until > 0",
        (until.timestamp(), job.course.as_str(), job.claim),
    )?;
    Ok(())
}

pub(super) fn save_verdict(
    store: &Transaction<'_>,
    course: &CourseId,
    verdict: Verdict,
    job: Option<Job>,
    now: DateTime<Utc>,
) -> Result<bool> {
    let state = verdict.state();
    if let Some(job) = job
        && !settle_job(store, &job, state)?
    {
        return Ok(false);
    }
    let published = select(
        store,
        "SELECT student FROM results JOIN flags USING (course, week) WHERE course = ?",
        [course.as_str()],
        |row| id(row, "student"),
    )?;
    store.execute(
        "INSERT INTO results (course, state, reason) VALUES (?, ?, ?)
         ON CONFLICT (course) DO UPDATE SET state = excluded.state, reason = excluded.reason",
        (course.as_str(), state.name(), verdict.reason()),
    )?;
    let effects = verdict.effects(course, published);
    if let Some(result) = effects.result {
        replace_result(store, course, &result, now)?;
    }
    enqueue_messages(store, &effects.messages, now)?;
    Ok(true)
}

pub(super) fn statuses(store: &Transaction<'_>) -> Result<Vec<CourseStatus>> {
    let sql = "SELECT course, state, reason, analysed, summary FROM results ORDER BY course";
    select(store, sql, [], |row| {
        let name = row.get_ref("state")?.as_str()?;
        let state = CourseState::ALL.into_iter().find(|state| state.name() == name);
        let latest =
            match row.get::<_, Option<i64>>("analysed")?.and_then(DateTime::from_timestamp_secs) {
                Some(analysed) => Some((from_json(row, "summary")?, analysed)),
                None => None,
            };
        let state = state.context("a stored result has an unknown state")?;
        Ok(CourseStatus { course: id(row, "course")?, state, reason: row.get("reason")?, latest })
    })
}

pub(super) fn report(store: &Transaction<'_>, course: &CourseId) -> Result<Option<String>> {
    let sql = "SELECT report FROM results WHERE course = ?";
    Ok(store.query_one(sql, [course.as_str()], |row| row.get(0)).optional()?.flatten())
}

pub(super) fn outbox(store: &Transaction<'_>, limit: u32) -> Result<Vec<(i64, Message)>> {
    select(store, "SELECT * FROM outbox ORDER BY sequence LIMIT ?", [limit], |row| {
        let subject = Subject::from_columns(
            row.get_ref("owner")?.as_str()?,
            row.get_ref("student")?.as_str()?,
        );
        Ok((row.get("sequence")?, Message { subject, payload: row.get("payload")? }))
    })
}

pub(super) fn mark_delivered(store: &Transaction<'_>, sequences: &[i64]) -> Result<()> {
    let mut delete = store.prepare_cached("DELETE FROM outbox WHERE sequence = ?")?;
    for sequence in sequences {
        delete.execute([sequence])?;
    }
    Ok(())
}

/// Whether the job is still this worker's. A failed one keeps its lease, as a pause before a retry.
fn settle_job(store: &Transaction<'_>, job: &Job, state: CourseState) -> Result<bool> {
    let sql = match state {
        CourseState::Failed => "UPDATE jobs SET is_done = 0 WHERE course = ? AND claim = ?",
        _ => {
            "UPDATE jobs SET is_done = (slot = claimed_slot), leased_until = 0 WHERE course = ? AND claim = ?"
        }
    };
    Ok(store.execute(sql, (job.course.as_str(), job.claim))? > 0)
}

fn replace_result(
    store: &Transaction<'_>,
    course: &CourseId,
    result: &CourseResult,
    now: DateTime<Utc>,
) -> Result<()> {
    let (course, week) = (course.as_str(), result.summary.week);
    store.execute(
        "UPDATE results SET week = ?, analysed = ?, summary = ?, report = ? WHERE course = ?",
        (week, now.timestamp(), json(&result.summary)?, &result.report, course),
    )?;
    store.execute("DELETE FROM flags WHERE course = ? AND week = ?", (course, week))?;
    let mut insert = store.prepare_cached("INSERT INTO flags VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for flag in &result.flags {
        insert.execute((
            course,
            week,
            flag.student.as_str(),
            flag.risk,
            flag.band.name(),
            flag.change.map(Trend::name),
            json(&flag.reasons)?,
        ))?;
    }
    Ok(())
}

fn enqueue_messages(
    store: &Transaction<'_>,
    messages: &[Message],
    now: DateTime<Utc>,
) -> Result<()> {
    let mut replace = store.prepare_cached(
        "REPLACE INTO outbox (queued, owner, student, payload) VALUES (?, ?, ?, ?)",
    )?;
    for message in messages {
        let (owner, student) = message.subject.columns();
        replace.execute((now.timestamp(), owner, student, &message.payload))?;
    }
    store.execute("DELETE FROM outbox WHERE queued < ?", [(now - KEEP_UNUSED).timestamp()])?;
    Ok(())
}
