//! Records an action on a flag, and pauses or resumes a course's flags.

use anyhow::{Result, bail, ensure};
use chrono::{NaiveDate, TimeDelta};

use super::Refusal;
use crate::app::{App, WrongCall};
use crate::domain::{Action, AuditEntry, Deed, MAX_NOTE_CHARS, Pause, Step, Viewer};
use crate::report::ActionView;
use crate::store::{Added, MAX_ACTIONS};

/// Longer than this, and a student could be forgotten for the rest of the course.
const MAX_SNOOZE_WEEKS: i64 = 8;

impl App {
    pub async fn act(
        &self,
        viewer: &Viewer,
        course: &str,
        student: &str,
        step: Step,
        note: &str,
        today: NaiveDate,
    ) -> Result<Action> {
        let (course, student) = self.student_in_sight(viewer, course, student).await?;
        ensure!(viewer.may_act(), Refusal::Forbidden("a token for reading cannot record actions"));
        let last_day = today + TimeDelta::weeks(MAX_SNOOZE_WEEKS);
        ensure!(
            step.until().is_none_or(|until| today < until && until <= last_day),
            WrongCall(format!("a snooze must end after {today}, and by {last_day}"))
        );
        let note = checked("note", note)?;
        let flag = self.store.last_flag(course.id.clone(), student.clone()).await?;
        let flag = flag.ok_or(Refusal::NotFound("flag"))?;
        let detail =
            format!("{}, on the {} flag of {}", step.name(), flag.band.name(), flag.provenance());
        let entry = AuditEntry::new(viewer, Deed::Acted).of_course(&course.id).of_student(&student);
        let author = viewer.name.clone();
        let action =
            Action { student, day: today, week: flag.week, band: flag.band, author, step, note };
        match self.store.add_action(course.id, action.clone(), entry.with_detail(detail)).await? {
            Added::Yes => Ok(action),
            Added::NoFlag => bail!(Refusal::NotFound("flag")),
            Added::Paused => bail!(Refusal::Paused),
            Added::TooMany => {
                bail!(WrongCall(format!("a student can have {MAX_ACTIONS} actions in a course")))
            }
        }
    }

    /// Those on the students whom `viewer` may see, in order of student, oldest first.
    pub async fn actions(
        &self,
        viewer: &Viewer,
        course: &str,
        student: Option<&str>,
    ) -> Result<Vec<ActionView>> {
        let (course, sight) = self.sight(viewer, course).await?;
        let (mut actions, tutors, pause) = tokio::try_join!(
            self.store.actions(course.id.clone(), student.map(Into::into)),
            self.store.tutors(course.id.clone()),
            self.store.pause_of(course.id.clone()),
        )?;
        actions.retain(|it| sight.covers(tutors.get(&it.student).map(String::as_str)));
        let entry = AuditEntry::new(viewer, Deed::Viewed).of_course(&course.id);
        // A name that is nobody's, or an erased student's, stays out of the log.
        let student = student.and(actions.first()).map(|it| it.student.clone());
        self.audit_later(AuditEntry { student, ..entry.with_detail("actions") });
        Ok(ActionView::all(actions, pause.as_ref()))
    }

    pub async fn pause(&self, viewer: &Viewer, course: &str, reason: &str) -> Result<()> {
        let (author, reason) = (viewer.name.clone(), checked("reason", reason)?);
        self.set_pause(viewer, course, Some(Pause { since: self.today(), author, reason })).await
    }

    pub async fn resume(&self, viewer: &Viewer, course: &str) -> Result<()> {
        self.set_pause(viewer, course, None).await
    }

    async fn set_pause(&self, viewer: &Viewer, course: &str, pause: Option<Pause>) -> Result<()> {
        let (course, _) = self.sight(viewer, course).await?;
        viewer.check_admin()?;
        let deed = if pause.is_some() { Deed::Paused } else { Deed::Resumed };
        let entry = AuditEntry::new(viewer, deed).of_course(&course.id);
        self.store.set_pause(course.id.clone(), pause, entry).await?;
        self.write_report(&course.id).await?;
        self.write_index(self.today()).await
    }
}

/// A browser sends each line end as two characters, though it counts one against the limit.
fn checked(what: &str, text: &str) -> Result<String, WrongCall> {
    let text = text.trim().replace("\r\n", "\n");
    match text.chars().count() {
        ..=MAX_NOTE_CHARS => Ok(text),
        count => Err(WrongCall(format!(
            "the {what} has {count} characters, and the limit is {MAX_NOTE_CHARS}"
        ))),
    }
}
