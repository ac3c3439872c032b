//! Where a student stands with staff, given the actions on their flags.

use std::collections::HashMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CourseReport;
use crate::domain::{Action, Band, Pause, Step, Week};

/// For how many weeks "wrong flag" keeps a student off the list. A flag can become right.
pub(super) const WRONG_FLAG_WEEKS: Week = 4;
/// For how many weeks a report tells what followed a contact.
const WATCHED_WEEKS: Week = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FollowUp {
    pub last_contact: Option<Action>,
    /// Whether they were active on a day after a recent contact. Absent until a report can tell.
    pub came_back: Option<bool>,
    /// The snooze or "wrong flag" that keeps them off the list.
    pub set_aside: Option<Action>,
}

impl FollowUp {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn is_contacted_in(&self, week: Week) -> bool {
        self.last_contact.as_ref().is_some_and(|contact| contact.week == week)
    }
}

impl CourseReport {
    /// `actions` are in order of student, oldest first. A pause takes every flag away.
    pub fn follow_up(&mut self, actions: &[Action], pause: Option<Pause>, today: NaiveDate) {
        if let Some(pause) = &pause {
            self.unscored = Some(pause.explanation());
            self.students.clear();
            self.unusual.clear();
        }
        self.pause = pause;
        let by_student = actions.chunk_by(|one, other| one.student == other.student);
        let by_student: HashMap<_, _> = by_student.map(|own| (&own[0].student, own)).collect();
        let (week, last_day) = (self.week, self.course.calendar.last_day(self.week));
        for row in &mut self.students {
            let Some(own) = by_student.get(&row.flag.student) else { continue };
            let newest_first = || own.iter().rev().filter(|action| action.week <= week);
            let contacts = || newest_first().filter(|action| action.step == Step::Contacted);
            let watched = contacts()
                .find(|contact| contact.day < last_day && week - contact.week <= WATCHED_WEEKS);
            let aside = newest_first().find(|action| action.step != Step::Contacted);
            row.follow_up = FollowUp {
                last_contact: contacts().next().cloned(),
                came_back: watched.map(|contact| row.last_seen > Some(contact.day)),
                set_aside: aside.filter(|it| holds(it, week, row.flag.band, today)).cloned(),
            };
        }
    }
}

fn holds(action: &Action, week: Week, band: Band, today: NaiveDate) -> bool {
    match action.step {
        Step::Snoozed { until } => today < until,
        Step::WrongFlag => week - action.week < WRONG_FLAG_WEEKS && band <= action.band,
        Step::Contacted | Step::Reopened => false,
    }
}
