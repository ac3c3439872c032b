//! The data set's courses, students and assessments, as reference tables.

use std::collections::HashMap;
use std::path::Path;

use chrono::{NaiveDate, TimeDelta};

use super::{MAX_DAY_OFFSET, find_course, read_courses, read_file};
use crate::domain::{
    Assessment, AssessmentId, Course, CourseRecords, MarkRow, Outcome, OutcomeRow, ReferenceTables,
    Role, RosterRow, Site, StudentId,
};
use crate::tables::TableError;
use crate::tables::fields::Fields;
use crate::tables::reference::RESULTS;

const STUDENT_KEY: [&str; 3] = ["code_module", "code_presentation", "id_student"];
const ATTRIBUTES: [&str; 8] = [
    "gender",
    "region",
    "highest_education",
    "imd_band",
    "age_band",
    "num_of_prev_attempts",
    "studied_credits",
    "disability",
];

/// Reads all five reference tables from the data set's folder.
pub fn read_tables(dir: &Path) -> Result<ReferenceTables, TableError> {
    let courses = read_courses(dir)?;
    let (roster, outcomes): (_, Vec<_>) = read_students(dir, &courses)?.into_iter().unzip();
    let assessments = read_assessments(dir, &courses)?;
    let records = CourseRecords {
        roster,
        marks: read_marks(dir, &assessments)?,
        assessments: assessments.into_iter().map(|(assessment, _)| assessment).collect(),
        outcomes: outcomes.into_iter().flatten().collect(),
    };
    Ok(ReferenceTables { courses, records })
}

fn read_students(
    dir: &Path,
    courses: &[Course],
) -> Result<Vec<(RosterRow, Option<OutcomeRow>)>, TableError> {
    let dates = ["date_registration", "date_unregistration"];
    let names = [&STUDENT_KEY[..], &dates].concat();
    let registrations = read_file(dir, "studentRegistration.csv", &names, |fields| {
        let (course, student) = (course(fields, courses)?, student(fields)?);
        Some(((&course.id, student), dates.map(|column| day(fields, column, course))))
    })?;
    let registrations: HashMap<_, _> = registrations.into_iter().collect();

    let names = [&STUDENT_KEY[..], &ATTRIBUTES, &["final_result"]].concat();
    read_file(dir, "studentInfo.csv", &names, |fields| {
        let (course, student) = (&course(fields, courses)?.id, student(fields)?);
        let [enrolled, withdrawn] =
            registrations.get(&(course, student.clone())).copied().unwrap_or_default();
        let outcome = fields.keyword("final_result", &RESULTS).map(|result| OutcomeRow {
            course: course.clone(),
            student: student.clone(),
            outcome: Outcome { mark: None, result: Some(result) },
        });
        let attribute = |name: &&str| Some((name.to_string(), fields.text(name)?.to_owned()));
        let row = RosterRow {
            course: course.clone(),
            student,
            role: Role::Student,
            name: None,
            tutor: None,
            aliases: Vec::new(),
            // A registration dated after the withdrawal would read as a return to the course.
            enrolled: enrolled.map(|day| withdrawn.map_or(day, |left| day.min(left))),
            withdrawn,
            attributes: ATTRIBUTES.iter().filter_map(attribute).collect(),
        };
        Some((row, outcome))
    })
}

fn read_assessments<'a>(
    dir: &Path,
    courses: &'a [Course],
) -> Result<Vec<(Assessment, &'a Course)>, TableError> {
    let names = ["code_module", "code_presentation", "id_assessment", "date", "weight"];
    read_file(dir, "assessments.csv", &names, |fields| {
        let course = course(fields, courses)?;
        let assessment = Assessment {
            course: course.id.clone(),
            id: fields.id("id_assessment", &Site::default())?,
            due: day(fields, "date", course),
            weight: fields.number("weight"),
        };
        Some((assessment, course))
    })
}

fn read_marks(
    dir: &Path,
    assessments: &[(Assessment, &Course)],
) -> Result<Vec<MarkRow>, TableError> {
    let courses: HashMap<_, _> = assessments.iter().map(|(it, course)| (&it.id, *course)).collect();
    let names = ["id_assessment", "id_student", "date_submitted", "is_banked", "score"];
    read_file(dir, "studentAssessment.csv", &names, |fields| {
        let assessment: AssessmentId = fields.id("id_assessment", &Site::default())?;
        let course = courses
            .get(&assessment)
            .or_else(|| fields.refuse("id_assessment", "is not in assessments.csv"))?;
        let submitted = day(fields, "date_submitted", course);
        Some(MarkRow {
            course: course.id.clone(),
            student: student(fields)?,
            assessment,
            submitted,
            mark: fields.number("score"),
            // A banked mark was earned in an earlier attempt, so nobody waited for it.
            marked: submitted.filter(|_| fields.is_yes("is_banked")),
            due: None,
            is_excused: false,
        })
    })
}

fn course<'a>(fields: &mut Fields, courses: &'a [Course]) -> Option<&'a Course> {
    let text = |column: &str| fields.text(column).unwrap_or_default();
    find_course(courses, text("code_module"), text("code_presentation"))
        .or_else(|| fields.refuse("code_presentation", "is not in courses.csv for this module"))
}

fn student(fields: &mut Fields) -> Option<StudentId> {
    fields.id("id_student", &Site::default())
}

fn day(fields: &mut Fields, column: &str, course: &Course) -> Option<NaiveDate> {
    let offset = fields.number_within(column, -MAX_DAY_OFFSET as f64..=MAX_DAY_OFFSET as f64)?;
    Some(course.calendar.start + TimeDelta::days(offset as i64))
}
