//! A course's students, as known on a given day.

use chrono::{Days, NaiveDate};

use super::Student;
use crate::domain::{Assessment, Course, FinalResult, Outcome, StudentId, Week};

#[derive(Clone, Debug, PartialEq)]
pub struct Cohort {
    pub course: Course,
    /// Without a roster, the students are those seen acting as learners.
    pub has_roster: bool,
    /// In order of id. Leavers are included.
    pub students: Vec<Student>,
    /// In order of id.
    pub assessments: Vec<Assessment>,
    /// Nothing that happened after this day is here.
    pub known_until: NaiveDate,
}

impl Cohort {
    /// What was known when `last_day` ended, by event time. Analysis is given only such copies,
    /// so it cannot look ahead by mistake.
    pub fn known_on(&self, last_day: NaiveDate) -> Cohort {
        self.clone().forget_after(last_day)
    }

    /// As [`Self::known_on`], without the copy.
    pub fn forget_after(mut self, last_day: NaiveDate) -> Cohort {
        self.known_until = self.known_until.min(last_day);
        let is_finished = self.is_finished();
        self.students.retain_mut(|student| {
            student.forget_after(last_day);
            let has_joined =
                student.enrolled.is_none_or(|day| day <= last_day) || !student.days.is_empty();
            student.outcome = student.outcome.filter(|_| is_finished);
            let is_known = self.has_roster || !student.days.is_empty() || student.outcome.is_some();
            has_joined && is_known
        });
        self
    }

    /// What was known when `week` ended.
    pub fn known_at(&self, week: Week) -> Cohort {
        self.known_on(self.course.calendar.last_day(week))
    }

    /// Those who were in the class when `week` ended.
    pub fn enrolled_at(&self, week: Week) -> impl Iterator<Item = &Student> {
        let last_day = self.course.calendar.last_day(week);
        // With no roster, an outcome alone would bring in someone of whom nothing was known then.
        let was_known = |student: &&Student| self.has_roster || !student.days.is_empty();
        self.students
            .iter()
            .filter(was_known)
            .filter(move |student| student.is_enrolled_on(last_day))
    }

    pub fn student(&self, id: &StudentId) -> Option<&Student> {
        self.students
            .binary_search_by(|student| student.id.cmp(id))
            .ok()
            .map(|index| &self.students[index])
    }

    pub fn is_finished(&self) -> bool {
        self.course.calendar.end <= self.known_until
    }

    /// Whether the course can teach a model: it has finished, and its results are in.
    pub fn has_outcomes(&self) -> bool {
        self.is_finished() && self.students.iter().any(|student| student.outcome.is_some())
    }

    pub fn has_activity(&self) -> bool {
        self.students.iter().any(|student| !student.days.is_empty())
    }

    /// Whether all seven days of `week` are known.
    pub fn covers(&self, week: Week) -> bool {
        let calendar = &self.course.calendar;
        calendar.weeks().contains(&week) && calendar.last_day(week) <= self.known_until
    }

    /// Whether a student left before the end. An LMS often clears out a class in its last days, so
    /// a pass or a fail overrules an un-enrolment, and a mark overrules a late one.
    pub fn is_leaver(&self, student: &Student) -> bool {
        let end = self.course.calendar.end;
        match student.outcome {
            Some(Outcome { result: Some(result), .. }) => result == FinalResult::Withdrawn,
            Some(_) => student.has_left_by(end - Days::new(7)),
            None => student.has_left_by(end),
        }
    }

    /// Whether a student failed or withdrew, where that is known.
    pub fn was_at_risk(&self, student: &Student) -> Option<bool> {
        match student.outcome {
            Some(outcome) => Some(outcome.is_at_risk(self.course.pass_mark)),
            None => self.is_leaver(student).then_some(true),
        }
    }
}
