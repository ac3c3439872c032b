//! The plan, and the courses that follow from it.

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use chrono_tz::Tz;
use rand::RngExt;

use super::chance::Seed;
use super::student::Student;
use super::syllabus::Syllabus;
use crate::domain::{Calendar, CourseId, ModuleId, Week};

const TERM_SPACING_WEEKS: i64 = 26;
const COMPLETE_WEEKS_OF_RUNNING_TERM: i64 = 8;
const MAX_FINISHED_TERMS: u32 = 40;
const MAX_ENROLMENTS: u64 = 2_000_000;

#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    pub modules: u32,
    /// Finished terms. One more is running, with eight complete weeks on `today`.
    pub terms: u32,
    /// In a course, give or take a tenth.
    pub students: u32,
    /// Everything before this day has happened, and nothing on it has.
    pub today: NaiveDate,
    pub zone: Tz,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadPlan {
    #[error("a simulation needs at least one module and one student")]
    Empty,
    #[error("a simulation has at most {MAX_FINISHED_TERMS} finished terms; ask for fewer")]
    TooManyTerms,
    #[error("a simulation has at most {MAX_ENROLMENTS} students over all courses; ask for fewer")]
    TooManyStudents,
    #[error("a simulation's last day must be in the years 2000 to 2199")]
    OutOfRange,
}

/// Holds the courses and their students. Events are drawn as they are asked for.
#[derive(Debug)]
pub struct University {
    pub(super) plan: Plan,
    pub(super) courses: Vec<Course>,
}

#[derive(Debug)]
pub(super) struct Course {
    pub id: CourseId,
    /// Moodle's id for it.
    pub number: u32,
    pub syllabus: Syllabus,
    pub calendar: Calendar,
    pub students: Vec<Student>,
}

impl Plan {
    /// Enough history to find the planted weeks in, and few enough events to stream in seconds.
    pub fn demo(today: NaiveDate, zone: Tz) -> Self {
        Self { seed: 1, modules: 3, terms: 3, students: 300, today, zone }
    }

    fn check(&self) -> Result<(), BadPlan> {
        let per_term = u64::from(self.modules) * u64::from(self.students);
        if per_term == 0 {
            return Err(BadPlan::Empty);
        }
        if self.terms > MAX_FINISHED_TERMS {
            return Err(BadPlan::TooManyTerms);
        }
        if per_term.saturating_mul(u64::from(self.terms) + 1) > MAX_ENROLMENTS {
            return Err(BadPlan::TooManyStudents);
        }
        if (2000..2200).contains(&self.today.year()) { Ok(()) } else { Err(BadPlan::OutOfRange) }
    }

    /// Terms count from 0, and start on a Monday.
    fn start_of(&self, term: u32) -> NaiveDate {
        let earlier = TERM_SPACING_WEEKS * i64::from(self.terms - term);
        let monday = self.today.week(Weekday::Mon).first_day();
        monday - TimeDelta::weeks(COMPLETE_WEEKS_OF_RUNNING_TERM + earlier)
    }
}

impl University {
    pub fn new(plan: &Plan) -> Result<Self, BadPlan> {
        plan.check()?;
        let mut courses = Vec::new();
        let mut student_numbers = 1..;
        for module in 0..plan.modules {
            let seed = Seed(plan.seed).part("module", module);
            let syllabus = Syllabus::new(module, seed);
            for term in 0..=plan.terms {
                let seed = seed.part("term", term);
                let start = plan.start_of(term);
                let end = start + TimeDelta::weeks(syllabus.weeks.into()) - TimeDelta::days(1);
                let calendar = Calendar { start, end };
                let spread = plan.students / 10;
                let size = seed.rng().random_range(plan.students - spread..=plan.students + spread);
                let students = (0..size).zip(&mut student_numbers).map(|(seat, number)| {
                    Student::new(number, seed.part("student", seat), &syllabus, &calendar)
                });
                let id = format!("{}-{}-{:02}", syllabus.module, start.year(), start.month());
                courses.push(Course {
                    id: id.as_str().into(),
                    // Moodle's course 1 is the front page.
                    number: courses.len() as u32 + 2,
                    students: students.collect(),
                    syllabus: syllabus.clone(),
                    calendar,
                });
            }
        }
        Ok(Self { plan: plan.clone(), courses })
    }

    /// The weeks whose activity goes into the module's final marks. An unknown module has none.
    pub fn planted_weeks(&self, module: &ModuleId) -> &[Week] {
        let course = self.courses.iter().find(|course| course.syllabus.module == *module);
        course.map_or(&[], |course| &course.syllabus.planted)
    }
}

impl Course {
    /// Moodle's id for one of the course's hundred activities. An assessment's is its id.
    pub fn activity(&self, place: i32) -> i64 {
        i64::from(self.number) * 100 + i64::from(place)
    }
}
