//! The analysis cycle: each course's result goes to the store, the outbox and an HTML file.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use chrono::Utc;

use super::Analyst;
use super::analyse::latest_week;
use crate::analysis::risk::Basis;
use crate::domain::{Course, CourseId, CourseSummary};
use crate::publish::messages;
use crate::store::{CourseResult, CourseState, Job, Unreachable, Verdict};

/// How one course's analysis ended.
#[derive(Debug)]
pub struct Analysed {
    pub course: CourseId,
    pub state: CourseState,
    pub reason: Option<String>,
    pub summary: Option<CourseSummary>,
    pub is_published: bool,
    /// The HTML report, if one was written.
    pub file: Option<PathBuf>,
}

impl Analyst {
    /// The courses that are running, and those that have ended or been put off with their flags still out.
    pub async fn due_courses(&self) -> Result<Vec<Course>> {
        let statuses = self.app.store.statuses().await?;
        let out = statuses.iter().filter(|it| it.state != CourseState::Ended);
        let out: HashSet<&CourseId> = out.map(|it| &it.course).collect();
        let is_due = |course: &&Course| {
            let is_off =
                course.calendar.end < self.as_of || course.calendar.start > self.app.today();
            course.calendar.is_running(self.as_of) || (is_off && out.contains(&course.id))
        };
        Ok(self.courses.iter().filter(is_due).cloned().collect())
    }

    /// Analyses a course and publishes the result. A failed analysis is a result too: only the
    /// store being out of reach is an error.
    pub async fn publish(&mut self, course: &CourseId, job: Option<Job>) -> Result<Analysed> {
        let verdict = match self.courses.iter().find(|it| it.id == *course).cloned() {
            Some(course) if course.calendar.is_running(self.as_of) => self.verdict(&course).await?,
            _ => Verdict::Ended,
        };
        let mut analysed = Analysed::of(course, &verdict);
        analysed.is_published =
            self.app.store.save_verdict(course.clone(), verdict, job, Utc::now()).await?;
        if analysed.is_published {
            self.is_index_stale = true;
            match self.app.write_report(course).await {
                Ok(file) => analysed.file = file,
                Err(error) => tracing::error!(%course, "{error:#}"),
            }
        }
        Ok(analysed)
    }

    /// Ends a cycle. The index lists every course, so it is written once for all that were published.
    pub async fn finish(&self) {
        if self.is_index_stale
            && let Err(error) = self.app.write_index(self.as_of).await
        {
            tracing::error!("{error:#}");
        }
    }

    /// Analyses a course and publishes nothing.
    pub async fn preview(&mut self, course: &Course) -> Result<Analysed> {
        Ok(Analysed::of(&course.id, &self.verdict(course).await?))
    }

    async fn verdict(&mut self, course: &Course) -> Result<Verdict> {
        let judging = async {
            let report = self.report(course, latest_week(course, self.as_of)?).await?;
            let result = CourseResult {
                summary: report.summary(self.outlook(&report).await?),
                flags: report.students.iter().map(|row| row.flag.clone()).collect(),
                model: report.model_version(),
                model_facts: report.basis.as_ref().map(Basis::facts).unwrap_or_default(),
                report: serde_json::to_string(&report)?,
                messages: messages::of(&report),
            };
            anyhow::Ok(match report.unscored {
                Some(reason) => Verdict::Unscored(reason, result),
                None => Verdict::Scored(result),
            })
        };
        match judging.await {
            Err(error) if !error.is::<Unreachable>() => Ok(Verdict::Failed(format!("{error:#}"))),
            result => result,
        }
    }
}

impl Analysed {
    fn of(course: &CourseId, verdict: &Verdict) -> Self {
        let summary = match verdict {
            Verdict::Scored(result) | Verdict::Unscored(_, result) => Some(result.summary.clone()),
            Verdict::Failed(_) | Verdict::Ended => None,
        };
        let reason = verdict.reason().map(str::to_owned);
        Self {
            course: course.clone(),
            state: verdict.state(),
            reason,
            summary,
            is_published: false,
            file: None,
        }
    }
}
