//! Each course's latest result, and its flags week by week.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};

use super::actions::pauses;
use super::erasure::{screen_report, screen_result};
use super::sql::{Json, Lock, Transaction, slices, values};
use super::{
    CourseResult, CourseState, CourseStatus, Job, Store, Subject, Verdict, audit, jobs, outbox,
    settings,
};
use crate::domain::{
    AuditEntry, CourseId, CourseSummary, Deed, PastFlag, StudentId, Trend, Viewer, Week, provenance,
};

impl Store {
    /// When a reference table, or a day before yesterday, last changed. Results made before then
    /// may rest on half the data.
    pub async fn last_revision(&self) -> Result<Option<DateTime<Utc>>> {
        let revised = self.read(|store| settings::get(store, "revised")).await?;
        Ok(revised.map(|text| text.parse()).transpose()?)
    }

    /// Saves what an analysis came to, with its outbox messages, and ends its job unless it failed.
    /// Saves nothing, and returns false, if the job has passed to another worker.
    pub async fn save_verdict(
        &self,
        course: CourseId,
        mut verdict: Verdict,
        job: Option<Job>,
        now: DateTime<Utc>,
    ) -> Result<bool> {
        let saving = self.write(move |store| {
            store.lock(Lock::Results)?;
            let state = verdict.state();
            if let Some(job) = job
                && !jobs::settle(store, &job, state)?
            {
                return Ok(false);
            }
            if let Verdict::Scored(result) | Verdict::Unscored(_, result) = &mut verdict {
                screen_result(store, &course, result)?;
            }
            let published = published_students(store, &course)?;
            store.insert(
                "results (course, state, reason)",
                "ON CONFLICT (course) DO UPDATE SET state = excluded.state, reason = excluded.reason",
                [values![&course, state.name(), verdict.reason()]],
            )?;
            let mut effects = verdict.effects(&course, published);
            if pauses(store)?.contains_key(&course) {
                effects.messages.retain(|it| !matches!(it.subject, Subject::Flag(..)));
            }
            if let Some(result) = effects.result {
                replace_result(store, &course, result, now)?;
            }
            outbox::enqueue(store, &effects.messages, now)?;
            Ok(true)
        });
        saving.await
    }

    /// In order of course.
    pub async fn statuses(&self) -> Result<Vec<CourseStatus>> {
        self.read(|store| statuses(store, None)).await
    }

    pub async fn status(&self, course: CourseId) -> Result<Option<CourseStatus>> {
        Ok(self.read(|store| statuses(store, Some(course))).await?.pop())
    }

    /// Oldest first, up to the week of the course's latest result.
    pub async fn flag_history(
        &self,
        course: CourseId,
        student: StudentId,
    ) -> Result<Vec<PastFlag>> {
        self.read(move |store| flags_in(store, &course, &student, flagged_weeks(store, &course)?))
            .await
    }

    /// The last of [`Self::flag_history`].
    pub async fn last_flag(
        &self,
        course: CourseId,
        student: StudentId,
    ) -> Result<Option<PastFlag>> {
        let reading = self.read(move |store| {
            let flag = |week| Ok(flags_in(store, &course, &student, week..=week)?.pop());
            flagged_weeks(store, &course)?.rev().find_map(|week| flag(week).transpose()).transpose()
        });
        reading.await
    }

    /// The course's latest report, as JSON.
    pub async fn report(&self, course: CourseId) -> Result<Option<String>> {
        let reading = self.read(move |store| {
            let Some(mut report) = stored_report(store, &course)? else { return Ok(None) };
            screen_report(store, &course, &mut report)?;
            Ok(Some(report))
        });
        reading.await
    }

    /// When each course's report was last made, or had somebody taken out. It is empty until
    /// something has been removed, since no file is then outdated in a way that matters.
    pub async fn report_changes(&self) -> Result<Vec<(CourseId, DateTime<Utc>)>> {
        let sql = "SELECT course, CASE WHEN redacted > coalesce(analysed, 0) THEN redacted ELSE analysed END
            FROM results WHERE redacted IS NOT NULL
            OR analysed IS NOT NULL AND (SELECT 1 FROM erasures LIMIT 1) = 1";
        self.read(|store| store.select(sql, &[], |row| Ok((row.take()?, row.take()?)))).await
    }
}

pub(super) fn stored_report(store: &dyn Transaction, course: &CourseId) -> Result<Option<String>> {
    Ok(store
        .select_one("SELECT report FROM results WHERE course = ?1", &values![course])?
        .flatten())
}

/// Comes last in its transaction, since every writer that revises the past waits on this one row.
pub(super) fn note_revision(store: &dyn Transaction) -> Result<()> {
    settings::set(store, "revised", &Utc::now().to_rfc3339())
}

pub(super) fn published_students(
    store: &dyn Transaction,
    course: &CourseId,
) -> Result<Vec<StudentId>> {
    let sql = "SELECT student FROM flags
        WHERE course = ?1 AND week = (SELECT week FROM results WHERE course = ?1)";
    store.select(sql, &values![course], |row| row.take())
}

/// Keeps hidden for good the counts that a pause hid.
pub(super) fn forget_bands(store: &dyn Transaction, course: &CourseId) -> Result<()> {
    let Some(mut summary) = stored_summary(store, course)? else { return Ok(()) };
    clear_bands(&mut summary);
    let sql = "UPDATE results SET summary = ?1 WHERE course = ?2";
    store.execute(sql, &values![Json(&summary), course]).map(drop)
}

/// Up to the week of the course's latest result.
fn flagged_weeks(store: &dyn Transaction, course: &CourseId) -> Result<RangeInclusive<Week>> {
    let sql = "SELECT week FROM results WHERE course = ?1";
    let latest: Option<Week> = store.select_one(sql, &values![course])?.flatten();
    Ok(0..=latest.unwrap_or(-1))
}

/// Flags are keyed by week before student, so this makes a seek for each week.
fn flags_in(
    store: &dyn Transaction,
    course: &CourseId,
    student: &StudentId,
    weeks: RangeInclusive<Week>,
) -> Result<Vec<PastFlag>> {
    let seeks: Vec<_> = weeks.map(|week| values![course, week, student]).collect();
    let sql = "SELECT week, risk, band, reasons, model FROM flags
        WHERE course = ?1 AND week = ?2 AND student = ?3";
    let mut flags = Vec::new();
    store.visit_each(sql, &slices(&seeks), &mut |row| {
        let (week, risk, band) = (row.take()?, row.take()?, row.take()?);
        flags.push(PastFlag { week, risk, band, reasons: row.take_json()?, model: row.take()? });
        Ok(())
    })?;
    Ok(flags)
}

fn stored_summary(store: &dyn Transaction, course: &CourseId) -> Result<Option<CourseSummary>> {
    let summary: Option<Option<Json<_>>> =
        store.select_one("SELECT summary FROM results WHERE course = ?1", &values![course])?;
    Ok(summary.flatten().map(|Json(summary)| summary))
}

fn clear_bands(summary: &mut CourseSummary) {
    (summary.bands, summary.outlook, summary.high_shares) = Default::default();
}

/// A paused course's summary has no bands, so that nothing made from it can show any.
fn statuses(store: &dyn Transaction, only: Option<CourseId>) -> Result<Vec<CourseStatus>> {
    let filter = if only.is_some() { "WHERE course = ?1" } else { "" };
    let sql = format!(
        "SELECT course, state, reason, summary, analysed FROM results {filter} ORDER BY course"
    );
    let (params, pauses) = (Vec::from_iter(only.as_ref().map(Into::into)), pauses(store)?);
    store.select(&sql, &params, |row| {
        let (course, name, reason) = (row.take()?, row.take::<String>()?, row.take()?);
        let state = CourseState::ALL.into_iter().find(|state| state.name() == name);
        let state = state.context("a stored result has an unknown state")?;
        let summary = row.take::<Option<_>>()?.map(|Json(summary)| summary);
        let mut status = CourseStatus { course, state, reason, latest: summary.zip(row.take()?) };
        if let Some(pause) = pauses.get(&status.course) {
            if state != CourseState::Ended {
                status.state = CourseState::Paused;
            }
            status.reason = Some(pause.explanation());
            if let Some((summary, _)) = &mut status.latest {
                clear_bands(summary);
            }
        }
        Ok(status)
    })
}

fn replace_result(
    store: &dyn Transaction,
    course: &CourseId,
    mut result: CourseResult,
    now: DateTime<Utc>,
) -> Result<()> {
    let week = result.summary.week;
    result.summary.continue_from(stored_summary(store, course)?);
    store.execute(
        "UPDATE results SET week = ?1, analysed = ?2, summary = ?3, report = ?4 WHERE course = ?5",
        &values![week, now, Json(&result.summary), &*result.report, course],
    )?;
    audit_model(store, course, &result)?;
    store.execute("DELETE FROM flags WHERE course = ?1 AND week = ?2", &values![course, week])?;
    let rows = result.flags.iter().map(|flag| {
        let (change, model) = (flag.change.map(Trend::name), result.model.as_deref());
        values![
            course,
            week,
            &flag.student,
            flag.risk,
            flag.band,
            change,
            Json(&flag.reasons),
            model
        ]
    });
    store
        .insert("flags (course, week, student, risk, band, change, reasons, model)", "", rows)
        .map(drop)
}

/// Each cycle publishes the week's flags again, so only a new week or model is an entry.
fn audit_model(store: &dyn Transaction, course: &CourseId, result: &CourseResult) -> Result<()> {
    let (week, model) = (result.summary.week, result.model.as_deref());
    let sql = "SELECT model FROM flags WHERE course = ?1 AND week = ?2 LIMIT 1";
    let stored = store.select_one::<Option<String>>(sql, &values![course, week])?.flatten();
    if result.flags.is_empty() || stored.as_deref() == model {
        return Ok(());
    }
    let entry = AuditEntry::new(&Viewer::daemon(), Deed::Published).of_course(course);
    let detail = format!("{}: {}", provenance(week, model), result.model_facts);
    audit::record(store, &[entry.with_detail(detail)])
}
