//! A course's latest report, as one viewer may see it.

use std::collections::BTreeSet;

use anyhow::Result;
use chrono::NaiveDate;

use super::told_to;
use crate::app::App;
use crate::domain::{AuditEntry, Course, CourseId, Deed, Sight, Viewer};
use crate::report::CourseReport;
use crate::store::CourseStatus;

#[derive(Debug)]
pub struct CourseView {
    pub course: Course,
    pub sight: Sight,
    /// Absent before the first analysis.
    pub status: Option<CourseStatus>,
    pub report: Option<CourseReport>,
    /// The tutors whose groups the viewer may ask for, in lower case and in order.
    pub tutors: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    View,
    /// No student will be shown, or the caller writes to the audit log itself.
    Count,
}

impl App {
    /// `tutor` narrows the view to one group, and never widens it.
    pub async fn course_view(
        &self,
        viewer: &Viewer,
        course: &str,
        tutor: Option<&str>,
        today: NaiveDate,
        purpose: Purpose,
    ) -> Result<CourseView> {
        let (course, sight) = self.sight(viewer, course).await?;
        let (status, mut report) =
            tokio::try_join!(self.store.status(course.id.clone()), self.current(&course, today))?;
        let status = status.map(|it| told_to(viewer, it));
        let mut tutors = BTreeSet::new();
        if let Some(report) = &mut report {
            if let Sight::Group(own) = &sight {
                report.keep_tutor(own);
            }
            let addresses = report.students.iter().filter_map(|row| row.tutor.as_deref());
            tutors.extend(addresses.map(str::to_ascii_lowercase));
            if let Some(tutor) = tutor {
                report.keep_tutor(tutor);
            }
        }
        if purpose == Purpose::View {
            let detail = report.as_ref().map_or(String::new(), CourseReport::provenance);
            let entry = AuditEntry::new(viewer, Deed::Viewed).of_course(&course.id);
            self.audit_later(entry.with_detail(detail));
        }
        Ok(CourseView { course, sight, status, report, tutors: tutors.into_iter().collect() })
    }

    /// Adds what staff have done, and takes the flags away if they are paused.
    pub async fn follow_up(&self, report: &mut CourseReport, today: NaiveDate) -> Result<()> {
        let id = || report.course.id.clone();
        let (actions, pause) =
            tokio::try_join!(self.store.actions(id(), None), self.store.pause_of(id()))?;
        report.follow_up(&actions, pause, today);
        Ok(())
    }

    /// The course's latest published report, as it was saved.
    pub async fn published_report(&self, course: &CourseId) -> Result<Option<CourseReport>> {
        let Some(json) = self.store.report(course.clone()).await? else { return Ok(None) };
        Ok(tokio::task::spawn_blocking(move || serde_json::from_str(&json)).await??)
    }

    /// The whole class, with today's tutors: a student who has moved is at once the new tutor's.
    async fn current(&self, course: &Course, today: NaiveDate) -> Result<Option<CourseReport>> {
        let (report, mut tutors) = tokio::try_join!(
            self.published_report(&course.id),
            self.store.tutors(course.id.clone())
        )?;
        let Some(mut report) = report else { return Ok(None) };
        report.course.title.clone_from(&course.title);
        for row in &mut report.students {
            row.tutor = tutors.remove(&row.flag.student);
        }
        self.follow_up(&mut report, today).await?;
        Ok(Some(report))
    }
}
