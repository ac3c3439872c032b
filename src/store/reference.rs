//! The reference tables.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::take;

use anyhow::Result;
use chrono::NaiveDate;

use super::erasure::{Screened, screen_course};
use super::horizon::Horizon;
use super::replacement::{Changes, CourseRows, Replacement};
use super::results::note_revision;
use super::sql::{Access, Json, Lock, Row, Transaction, Value, values};
use super::{Store, events};
use crate::domain::{
    Assessment, Calendar, Course, CourseId, CourseRecords, DayTotals, Fact, FinalResult, MarkRow,
    Outcome, OutcomeRow, ReferenceTables, Role, RosterRow, StudentId,
};

const COURSE_COLUMNS: &str =
    "course, module, first_day, last_day, title, aliases, instructors, pass_mark, is_simulated";
const ROSTER_COLUMNS: &str =
    "student, is_staff, name, tutor, aliases, enrolled, withdrawn, attributes";
const MARK_COLUMNS: &str = "student, assessment, submitted, mark, marked, due, is_excused";

/// All that is stored under a course's ids, read in one snapshot.
#[derive(Debug)]
pub struct CourseData {
    pub records: CourseRecords,
    pub facts: Vec<Fact>,
    pub days: Vec<DayTotals>,
}

impl Store {
    /// Each table replaces the rows of the courses that it names. Tables that change nothing are no
    /// revision, and so set off no analysis.
    pub async fn replace_tables(
        &self,
        mut tables: ReferenceTables,
        replacement: Replacement,
    ) -> Result<Changes> {
        let access = if replacement.is_dry_run { Access::Read } else { Access::Write };
        let replacing = self.transact(access, move |store| {
            if access == Access::Write {
                store.lock(Lock::Reference)?;
            }
            let mut stored: HashMap<_, _> =
                courses(store)?.into_iter().map(|course| (course.id.clone(), course)).collect();
            let erased = Screened::of(store, &mut tables.records)?;
            let unfinished = if replacement.is_dry_run { None } else { erased.save(store)? };
            let (mut changes, horizon) =
                (Changes { erased, ..Changes::default() }, Horizon::stored_day(store)?);
            for (id, mut new) in by_course(tables) {
                let course = new.course.as_ref().or(stored.get(&id));
                if course.is_some_and(|course| Horizon::has_passed(horizon, course)) {
                    let CourseRecords { roster, marks, outcomes, .. } = &mut new.records;
                    changes.expired_rows +=
                        take(roster).len() + take(marks).len() + take(outcomes).len();
                }
                let old = CourseRows { course: stored.remove(&id), records: records(store, &id)? };
                let changed = replacement.decide(&id, old, new, &mut changes, |course, day| {
                    let keys = events::day_totals(store, course, day)?.into_iter().map(|it| it.key);
                    Ok(keys.filter(|key| key.day < day).map(|key| key.student).collect())
                })?;
                if !replacement.is_dry_run {
                    replace_courses(store, changed.course.as_slice())?;
                    replace_rosters(store, &changed.records.roster)?;
                    replace_work(store, &changed.records)?;
                }
            }
            if changes.changed_courses > 0 && !replacement.is_dry_run {
                note_revision(store)?;
            }
            Ok((changes, unfinished))
        });
        let (changes, unfinished) = replacing.await?;
        if let Some(unfinished) = unfinished {
            self.finish(unfinished).await?;
        }
        Ok(changes)
    }

    /// In order of id.
    pub async fn courses(&self) -> Result<Vec<Course>> {
        self.read(courses).await
    }

    pub async fn course(&self, id: CourseId) -> Result<Option<Course>> {
        let sql = format!("SELECT {COURSE_COLUMNS} FROM courses WHERE course = ?1");
        Ok(self.read(move |store| store.select(&sql, &values![&id], read_course)).await?.pop())
    }

    pub async fn courses_with_outcomes(&self) -> Result<HashSet<CourseId>> {
        let sql = "SELECT course FROM courses
            WHERE (SELECT course FROM outcomes WHERE course = courses.course LIMIT 1) IS NOT NULL";
        let courses = self.read(|store| store.select(sql, &[], |row| row.take()));
        Ok(courses.await?.into_iter().collect())
    }

    /// The rows that hang on a course, whether or not a courses table has named it.
    pub async fn records(&self, course: CourseId) -> Result<CourseRecords> {
        self.read(move |store| records(store, &course)).await
    }

    /// Leaves out the days after `until`, which only saves reading them.
    pub async fn course_data(&self, course: Course, until: NaiveDate) -> Result<CourseData> {
        let reading = self.read(move |store| {
            let (records, facts) = (records(store, &course.id)?, events::facts(store, &course)?);
            let days = events::day_totals(store, &course, until)?;
            screen_course(store, CourseData { records, facts, days })
        });
        reading.await
    }

    /// The course's tables, with the days and facts of one student alone.
    pub async fn student_data(&self, course: Course, student: StudentId) -> Result<CourseData> {
        let reading = self.read(move |store| {
            let records = records(store, &course.id)?;
            let listed = records.roster.iter().find(|row| row.student == student);
            let ids: BTreeSet<_> =
                listed.into_iter().flat_map(RosterRow::ids).chain([&student]).collect();
            let (days, facts) = events::own_days_and_facts(store, &course, &Vec::from_iter(ids))?;
            screen_course(store, CourseData { records, facts, days })
        });
        reading.await
    }
}

fn by_course(
    ReferenceTables { courses, records }: ReferenceTables,
) -> BTreeMap<CourseId, CourseRows> {
    let mut all: BTreeMap<CourseId, CourseRows> = BTreeMap::new();
    for course in courses {
        all.insert(course.id.clone(), CourseRows { course: Some(course), ..Default::default() });
    }
    for row in records.roster {
        all.entry(row.course.clone()).or_default().records.roster.push(row);
    }
    for row in records.assessments {
        all.entry(row.course.clone()).or_default().records.assessments.push(row);
    }
    for row in records.marks {
        all.entry(row.course.clone()).or_default().records.marks.push(row);
    }
    for row in records.outcomes {
        all.entry(row.course.clone()).or_default().records.outcomes.push(row);
    }
    all
}

fn replace_courses(store: &dyn Transaction, courses: &[Course]) -> Result<()> {
    clear(store, "courses", courses.iter().map(|course| &course.id))?;
    let rows = courses.iter().map(|course| {
        values![
            &course.id,
            &course.module,
            course.calendar.start,
            course.calendar.end,
            course.title.as_deref(),
            Json(&course.aliases),
            Json(&course.instructors),
            course.pass_mark,
            course.is_simulated,
        ]
    });
    store.insert(&format!("courses ({COURSE_COLUMNS})"), "", rows).map(drop)
}

pub(super) fn courses(store: &dyn Transaction) -> Result<Vec<Course>> {
    store.select(&format!("SELECT {COURSE_COLUMNS} FROM courses ORDER BY course"), &[], read_course)
}

fn read_course(row: &mut Row<'_>) -> Result<Course> {
    Ok(Course {
        id: row.take()?,
        module: row.take()?,
        calendar: Calendar { start: row.take()?, end: row.take()? },
        title: row.take()?,
        aliases: row.take_json()?,
        instructors: row.take_json()?,
        pass_mark: row.take()?,
        is_simulated: row.take()?,
    })
}

fn replace_rosters(store: &dyn Transaction, rows: &[RosterRow]) -> Result<()> {
    clear(store, "roster", rows.iter().map(|row| &row.course))?;
    let rows = rows.iter().map(|row| {
        values![
            &row.course,
            &row.student,
            row.role == Role::Staff,
            row.name.as_deref(),
            row.tutor.as_deref(),
            Json(&row.aliases),
            row.enrolled,
            row.withdrawn,
            Json(&row.attributes),
        ]
    });
    store.insert(&format!("roster (course, {ROSTER_COLUMNS})"), "", rows).map(drop)
}

/// Those that meet the SQL `condition` and are then `wanted`, in order of course and student.
pub(super) fn roster_rows(
    store: &dyn Transaction,
    condition: &str,
    params: &[Value<'_>],
    wanted: impl Fn(&RosterRow) -> bool,
) -> Result<Vec<RosterRow>> {
    let sql = format!(
        "SELECT course, {ROSTER_COLUMNS} FROM roster WHERE {condition} ORDER BY course, student"
    );
    let mut rows = Vec::new();
    store.visit(&sql, params, &mut |row| {
        let row = RosterRow {
            course: row.take()?,
            student: row.take()?,
            role: if row.take()? { Role::Staff } else { Role::Student },
            name: row.take()?,
            tutor: row.take()?,
            aliases: row.take_json()?,
            enrolled: row.take()?,
            withdrawn: row.take()?,
            attributes: row.take_json()?,
        };
        rows.extend(Some(row).filter(&wanted));
        Ok(())
    })?;
    Ok(rows)
}

/// Assessments, marks and outcomes.
fn replace_work(store: &dyn Transaction, records: &CourseRecords) -> Result<()> {
    clear(store, "assessments", records.assessments.iter().map(|row| &row.course))?;
    let rows = records.assessments.iter().map(|it| values![&it.course, &it.id, it.due, it.weight]);
    store.insert("assessments (course, assessment, due, weight)", "", rows)?;

    clear(store, "marks", records.marks.iter().map(|row| &row.course))?;
    let rows = records.marks.iter().map(|row| {
        let MarkRow { course, student, assessment, submitted, mark, marked, due, is_excused } = row;
        values![course, student, assessment, *submitted, *mark, *marked, *due, *is_excused]
    });
    store.insert(&format!("marks (course, {MARK_COLUMNS})"), "", rows)?;

    clear(store, "outcomes", records.outcomes.iter().map(|row| &row.course))?;
    let rows = records.outcomes.iter().map(|OutcomeRow { course, student, outcome }| {
        values![course, student, outcome.mark, outcome.result.map(FinalResult::name)]
    });
    store.insert("outcomes (course, student, mark, result)", "", rows).map(drop)
}

fn records(store: &dyn Transaction, course: &CourseId) -> Result<CourseRecords> {
    let key = &values![course];
    let sql =
        "SELECT assessment, due, weight FROM assessments WHERE course = ?1 ORDER BY assessment";
    let assessments = store.select(sql, key, |row| {
        let course = course.clone();
        Ok(Assessment { course, id: row.take()?, due: row.take()?, weight: row.take()? })
    })?;
    let sql =
        format!("SELECT {MARK_COLUMNS} FROM marks WHERE course = ?1 ORDER BY student, assessment");
    let marks = store.select(&sql, key, |row| {
        Ok(MarkRow {
            course: course.clone(),
            student: row.take()?,
            assessment: row.take()?,
            submitted: row.take()?,
            mark: row.take()?,
            marked: row.take()?,
            due: row.take()?,
            is_excused: row.take()?,
        })
    })?;
    let sql = "SELECT student, mark, result FROM outcomes WHERE course = ?1 ORDER BY student";
    let outcomes = store.select(sql, key, |row| {
        let (student, mark, name) = (row.take()?, row.take()?, row.take::<Option<String>>()?);
        let result = FinalResult::ALL.into_iter().find(|it| Some(it.name()) == name.as_deref());
        Ok(OutcomeRow { course: course.clone(), student, outcome: Outcome { mark, result } })
    })?;
    let roster = roster_rows(store, "course = ?1", key, |_| true)?;
    Ok(CourseRecords { roster, assessments, marks, outcomes })
}

fn clear<'a>(
    store: &dyn Transaction,
    table: &'static str,
    courses: impl Iterator<Item = &'a CourseId>,
) -> Result<()> {
    for course in courses.collect::<BTreeSet<_>>() {
        store.execute(&format!("DELETE FROM {table} WHERE course = ?1"), &values![course])?;
    }
    Ok(())
}
