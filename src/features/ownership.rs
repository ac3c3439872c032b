//! Which course a day belongs to, when an LMS id was reset and used again.

use std::cmp::Reverse;

use chrono::NaiveDate;

use crate::domain::{Calendar, Course, CourseId};

pub(super) struct Ownership {
    calendar: Calendar,
    /// Each LMS id that another course shares, with that course's dates.
    rivals: Vec<(CourseId, Calendar)>,
}

impl Ownership {
    pub fn new(course: &Course, all_courses: &[Course]) -> Self {
        let others = all_courses.iter().filter(|other| other.id != course.id);
        let rivals = others
            .flat_map(|other| other.lms_ids().map(|id| (id, other.calendar)))
            .filter(|(id, _)| course.lms_ids().any(|own| own == *id))
            .map(|(id, calendar)| (id.clone(), calendar))
            .collect();
        Self { calendar: course.calendar, rivals }
    }

    /// A day between two courses goes to the nearer, or on a tie to the later. Courses that run
    /// at once both own it, and their rosters tell the students apart.
    pub fn owns(&self, lms_id: &CourseId, day: NaiveDate) -> bool {
        let claim = |calendar: &Calendar| (calendar.days_outside(day), Reverse(calendar.start));
        let mut rivals = self.rivals.iter().filter(|(id, _)| id == lms_id);
        self.calendar.is_running(day)
            || rivals.all(|(_, rival)| claim(&self.calendar) <= claim(rival))
    }
}
