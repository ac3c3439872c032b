//! The university's reference tables.

use std::collections::BTreeMap;
use std::fmt;

use chrono::NaiveDate;

use super::University;
use super::student::Student;
use super::university::Course;
use crate::domain::{
    self, Assessment, CourseRecords, DEFAULT_PASS_MARK, MarkRow, OutcomeRow, ReferenceTables, Role,
    RosterRow,
};

const TUTOR_GROUP_SIZE: usize = 25;

/// The two ids of the student with this number. It displays as ours.
#[derive(Clone, Copy, Debug)]
pub(super) struct StudentNumber(pub u32);

impl StudentNumber {
    /// Moodle's first users are the guest and the administrator.
    pub fn in_moodle(self) -> u32 {
        self.0 + 1000
    }
}

impl fmt::Display for StudentNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sim-{:04}", self.0)
    }
}

impl University {
    /// The tables as they stood when the plan's `today` began.
    pub fn tables(&self) -> ReferenceTables {
        let mut tables = ReferenceTables::default();
        for course in &self.courses {
            tables.courses.push(course_row(course));
            tables.records.assessments.extend(assessments(course));
            for (seat, student) in course.students.iter().enumerate() {
                add_student(&mut tables.records, course, student, seat, self.plan.today);
            }
        }
        tables
    }
}

fn course_row(course: &Course) -> domain::Course {
    domain::Course {
        id: course.id.clone(),
        module: course.syllabus.module.clone(),
        calendar: course.calendar,
        title: Some(course.syllabus.title.clone()),
        aliases: vec![id(course.number)],
        instructors: vec![address(course, "instructor")],
        pass_mark: DEFAULT_PASS_MARK,
        is_simulated: true,
    }
}

fn assessments(course: &Course) -> impl Iterator<Item = Assessment> {
    let deadlines = &course.syllabus.deadlines;
    deadlines.iter().map(|&week| Assessment {
        course: course.id.clone(),
        id: id(course.activity(week)),
        due: Some(course.calendar.last_day(week)),
        weight: Some((100.0 / deadlines.len() as f64).round()),
    })
}

fn add_student(
    records: &mut CourseRecords,
    course: &Course,
    student: &Student,
    seat: usize,
    today: NaiveDate,
) {
    let number = StudentNumber(student.number);
    records.roster.push(RosterRow {
        course: course.id.clone(),
        student: id(number),
        role: Role::Student,
        name: Some(format!("Simulated student {:04}", student.number)),
        tutor: Some(address(course, &format!("tutor{}", seat / TUTOR_GROUP_SIZE + 1))),
        aliases: vec![id(number.in_moodle())],
        enrolled: Some(student.enrolled),
        withdrawn: student.withdrawn.filter(|day| *day < today),
        attributes: BTreeMap::new(),
    });
    for hand_in in student.hand_ins.iter().filter(|hand_in| hand_in.day < today) {
        let is_marked = hand_in.marked < today;
        records.marks.push(MarkRow {
            course: course.id.clone(),
            student: id(number),
            assessment: id(course.activity(hand_in.deadline)),
            submitted: Some(hand_in.day),
            mark: is_marked.then_some(hand_in.mark),
            marked: is_marked.then_some(hand_in.marked),
            due: None,
            is_excused: false,
        });
    }
    if course.calendar.end < today {
        let outcome = student.outcome(&course.syllabus, &course.calendar);
        records.outcomes.push(OutcomeRow {
            course: course.id.clone(),
            student: id(number),
            outcome,
        });
    }
}

fn id<Id: for<'a> From<&'a str>>(value: impl ToString) -> Id {
    value.to_string().as_str().into()
}

fn address(course: &Course, person: &str) -> String {
    format!("{person}.{}@example.org", course.syllabus.module.as_str().to_lowercase())
}
