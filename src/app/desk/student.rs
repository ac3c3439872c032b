//! One student, as a viewer who may see them does.

use anyhow::Result;
use chrono::NaiveDate;

use super::Refusal;
use crate::app::App;
use crate::domain::{AuditEntry, Course, Deed, Sight, StudentId, Viewer};
use crate::report::{ActionView, CourseReport, StudentView};

impl App {
    /// Activity and hand-ins are read afresh, so that nobody is chased for work that came in today.
    pub async fn student_view(
        &self,
        viewer: &Viewer,
        course: &str,
        student: &str,
        today: NaiveDate,
    ) -> Result<StudentView> {
        let (course, id) = self.student_in_sight(viewer, course, student).await?;
        let (cohort, mut report, flags, actions, pause) = tokio::try_join!(
            self.cohort_of_one(&course, &id, today),
            self.published_report(&course.id),
            self.store.flag_history(course.id.clone(), id.clone()),
            self.store.actions(course.id.clone(), Some(id.clone())),
            self.store.pause_of(course.id.clone()),
        )?;
        let student = cohort.student(&id).ok_or(Refusal::NotFound("student"))?;
        if let Some(report) = &mut report {
            report.follow_up(&actions, pause.clone(), today);
        }
        let detail = report.as_ref().map_or(String::new(), CourseReport::provenance);
        let entry = AuditEntry::new(viewer, Deed::Viewed).of_course(&course.id).of_student(&id);
        self.audit_later(entry.with_detail(detail));
        Ok(StudentView {
            flags: if pause.is_some() { Vec::new() } else { flags },
            actions: ActionView::all(actions, pause.as_ref()),
            pause,
            profile_url: self.config.pages.profile_of(&course, &id),
            ..StudentView::new(&cohort, student, report.as_ref())
        })
    }

    /// The student need not exist, if the viewer sees the whole course.
    pub(super) async fn student_in_sight(
        &self,
        viewer: &Viewer,
        course: &str,
        student: &str,
    ) -> Result<(Course, StudentId)> {
        let (course, sight) = self.sight(viewer, course).await?;
        let student = StudentId::from(student.trim());
        let is_covered = sight == Sight::Whole
            || sight.covers(self.store.tutor(course.id.clone(), student.clone()).await?.as_deref());
        Ok(is_covered.then_some((course, student)).ok_or(Refusal::NotFound("student"))?)
    }
}
