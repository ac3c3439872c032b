//! The SQL of the reference tables.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use rusqlite::{Transaction, params};
use serde_json::to_string as json;

use super::results::note_revision;
use super::rows::{from_json, id, select};
use crate::domain::{
    Assessment, Calendar, Course, CourseId, CourseRecords, FinalResult, MarkRow, Outcome,
    OutcomeRow, ReferenceTables, Role, RosterRow,
};
use crate::store::MissingStudents;

pub(super) fn replace(
    store: &Transaction<'_>,
    tables: &ReferenceTables,
    missing: MissingStudents,
) -> Result<()> {
    let records = &tables.records;
    let mut insert = store.prepare("REPLACE INTO courses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for course in &tables.courses {
        insert.execute(params![
            course.id.as_str(),
            course.module.as_str(),
            course.calendar.start,
            course.calendar.end,
            course.title,
            json(&course.aliases)?,
            json(&course.instructors)?,
            course.pass_mark,
            course.is_simulated,
        ])?;
    }
    replace_rosters(store, &records.roster, missing)?;

    clear(store, "assessments", records.assessments.iter().map(|row| &row.course))?;
    let mut insert = store.prepare("INSERT INTO assessments VALUES (?, ?, ?, ?)")?;
    for row in &records.assessments {
        insert.execute((row.course.as_str(), row.id.as_str(), row.due, row.weight))?;
    }

    clear(store, "marks", records.marks.iter().map(|row| &row.course))?;
    let mut insert = store.prepare("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
    for row in &records.marks {
        insert.execute(params![
            row.course.as_str(),
            row.student.as_str(),
            row.assessment.as_str(),
            row.submitted,
            row.mark,
            row.marked,
            row.due,
            row.is_excused,
        ])?;
    }

    clear(store, "outcomes", records.outcomes.iter().map(|row| &row.course))?;
    let mut insert = store.prepare("INSERT INTO outcomes VALUES (?, ?, ?, ?)")?;
    for OutcomeRow { course, student, outcome } in &records.outcomes {
        let result = outcome.result.map(FinalResult::name);
        insert.execute((course.as_str(), student.as_str(), outcome.mark, result))?;
    }
    note_revision(store)
}

pub(super) fn courses(store: &Transaction<'_>) -> Result<Vec<Course>> {
    select(store, "SELECT * FROM courses ORDER BY course", [], |row| {
        Ok(Course {
            id: id(row, "course")?,
            module: id(row, "module")?,
            calendar: Calendar { start: row.get("first_day")?, end: row.get("last_day")? },
            title: row.get("title")?,
            aliases: from_json(row, "aliases")?,
            instructors: from_json(row, "instructors")?,
            pass_mark: row.get("pass_mark")?,
            is_simulated: row.get("is_simulated")?,
        })
    })
}

pub(super) fn courses_with_outcomes(store: &Transaction<'_>) -> Result<HashSet<CourseId>> {
    let sql = "SELECT course FROM courses WHERE EXISTS (SELECT 1 FROM outcomes WHERE course = courses.course)";
    Ok(select(store, sql, [], |row| id(row, "course"))?.into_iter().collect())
}

pub(super) fn records(store: &Transaction<'_>, course: &CourseId) -> Result<CourseRecords> {
    let key = [course.as_str()];
    let assessments = select(store, "SELECT * FROM assessments WHERE course = ?", key, |row| {
        let (due, weight) = (row.get("due")?, row.get("weight")?);
        Ok(Assessment { course: course.clone(), id: id(row, "assessment")?, due, weight })
    })?;
    let marks = select(store, "SELECT * FROM marks WHERE course = ?", key, |row| {
        Ok(MarkRow {
            course: course.clone(),
            student: id(row, "student")?,
            assessment: id(row, "assessment")?,
            submitted: row.get("submitted")?,
            mark: row.get("mark")?,
            marked: row.get("marked")?,
            due: row.get("due")?,
            is_excused: row.get("is_excused")?,
        })
    })?;
    let outcomes = select(store, "SELECT * FROM outcomes WHERE course = ?", key, |row| {
        let name = row.get_ref("result")?.as_str_or_null()?;
        let result = FinalResult::ALL.into_iter().find(|result| Some(result.name()) == name);
        let outcome = Outcome { mark: row.get("mark")?, result };
        Ok(OutcomeRow { course: course.clone(), student: id(row, "student")?, outcome })
    })?;
    Ok(CourseRecords { roster: roster(store, course)?, assessments, marks, outcomes })
}

fn replace_rosters(
    store: &Transaction<'_>,
    rows: &[RosterRow],
    missing: MissingStudents,
) -> Result<()> {
    let mut by_course: BTreeMap<&CourseId, Vec<&RosterRow>> = BTreeMap::new();
    for row in rows {
        by_course.entry(&row.course).or_default().push(row);
    }
    let mut insert = store.prepare("INSERT INTO roster VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for (course, new) in by_course {
        let kept = missing.carry_over(roster(store, course)?, &new);
        clear(store, "roster", [course].into_iter())?;
        for row in new.into_iter().chain(&kept) {
            insert.execute(params![
                course.as_str(),
                row.student.as_str(),
                row.role == Role::Staff,
                row.name,
                row.tutor,
                json(&row.aliases)?,
                row.enrolled,
                row.withdrawn,
                json(&row.attributes)?,
            ])?;
        }
    }
    Ok(())
}

fn roster(store: &Transaction<'_>, course: &CourseId) -> Result<Vec<RosterRow>> {
    select(store, "SELECT * FROM roster WHERE course = ?", [course.as_str()], |row| {
        Ok(RosterRow {
            course: course.clone(),
            student: id(row, "student")?,
            role: if row.get("is_staff")? { Role::Staff } else { Role::Student },
            name: row.get("name")?,
            tutor: row.get("tutor")?,
            aliases: from_json(row, "aliases")?,
            enrolled: row.get("enrolled")?,
            withdrawn: row.get("withdrawn")?,
            attributes: from_json(row, "attributes")?,
        })
    })
}

fn clear<'a>(
    store: &Transaction<'_>,
    table: &'static str,
    courses: impl Iterator<Item = &'a CourseId>,
) -> Result<()> {
    for course in courses.collect::<BTreeSet<_>>() {
        store.execute(&format!("DELETE FROM {table} WHERE course = ?"), [course.as_str()])?;
    }
    Ok(())
}
