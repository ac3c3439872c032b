//! Makes marks or outcomes of a gradebook, with what the store knows of its course.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use chrono::NaiveDate;

use super::App;
use crate::analysis::words::count;
use crate::domain::{
    Assessment, AssessmentId, Course, CourseId, CourseRecords, FinalResult, MarkRow, Outcome,
    OutcomeRow, ReferenceTables, Role, StudentId, local_day,
};
use crate::features::MARKING_DAYS;
use crate::tables::TableError;
use crate::tables::gradebook::{Entry, Gradebook, Mark, Person};
use crate::tables::reference::TableKind;

/// Rows that are ready to import.
#[derive(Debug, Default)]
pub struct Prepared {
    pub tables: ReferenceTables,
    /// What was guessed.
    pub notes: Vec<String>,
    /// Each row that was left out, and why.
    pub unmatched: Vec<String>,
}

/// What the user says of a gradebook's totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Totals {
    Final,
    MayBeRunning,
}

/// One course's part of a gradebook.
struct Class<'a> {
    id: CourseId,
    course: Option<&'a Course>,
    stored: CourseRecords,
    students: Vec<(StudentId, &'a Entry)>,
    exported: NaiveDate,
}

impl App {
    /// `kind` is marks or outcomes, and `course` is that of rows that name none. A fault of the
    /// file is a [`TableError`].
    pub(super) async fn join_gradebook(
        &self,
        kind: TableKind,
        book: Gradebook,
        course: Option<CourseId>,
        totals: Totals,
    ) -> Result<Prepared> {
        let refuse = |problem: String| Err(TableError::new(&book.name, problem).into());
        let mut prepared = Prepared { notes: book.notes.clone(), ..Prepared::default() };
        if kind == TableKind::Outcomes {
            prepared.notes.extend(book.total.clone()?);
        } else if book.assessments.is_empty() {
            return refuse("has neither a column called \"assessment\" nor a column of marks for each assessment; name the first with --map assessment=HEADER".to_owned());
        }
        let mut by_course: BTreeMap<&CourseId, Vec<&Entry>> = BTreeMap::new();
        for entry in &book.students {
            let Some(course) = entry.course.as_ref().or(course.as_ref()) else {
                return refuse(
                    "is a gradebook that doesn't name its course; pass --course".to_owned(),
                );
            };
            by_course.entry(course).or_default().push(entry);
        }
        let courses = self.store.courses().await?;
        let exported = book.exported.map(|time| local_day(time, self.store.zone()));
        let exported = exported.map_or(self.today(), |day| day.min(self.today()));
        for (id, entries) in by_course {
            let stored = self.store.records(id.clone()).await?;
            let students = identify(&entries, &stored, &mut prepared);
            if students.is_empty() {
                return refuse(format!(
                    "no row matches a student of {id}; import its roster with names, or with ID numbers or e-mail addresses as aliases, or pass --student-column"
                ));
            }
            let course = courses.iter().find(|course| course.id == *id);
            let class = Class { id: id.clone(), course, stored, students, exported };
            if kind != TableKind::Outcomes {
                class.add_marks(&book, &mut prepared);
            } else if let Some(doubt) = class.doubt().filter(|_| totals != Totals::Final) {
                return refuse(format!(
                    "{doubt}, so these may be running totals; if they are final, pass --final"
                ));
            } else {
                prepared.tables.records.outcomes.extend(class.outcomes());
            }
        }
        Ok(prepared)
    }
}

impl Class<'_> {
    /// A running total would teach the model that most of a class fails.
    fn doubt(&self) -> Option<String> {
        let Self { id, exported, .. } = self;
        match self.course.map(|course| course.calendar.end) {
            None => Some(format!("no courses table says when {id} ends")),
            Some(end) if *exported <= end => {
                Some(format!("it is from {exported}, and {id} runs until {end}"))
            }
            Some(_) => None,
        }
    }

    /// Leavers drop out of a gradebook, or stay in it with a total that doesn't say they left.
    fn outcomes(&self) -> impl Iterator<Item = OutcomeRow> {
        let mut outcomes: BTreeMap<&StudentId, Outcome> =
            self.stored.outcomes.iter().map(|row| (&row.student, row.outcome)).collect();
        for (student, entry) in &self.students {
            let Some(new) = entry.outcome else { continue };
            let old = outcomes.get(student).and_then(|it| it.result);
            let result = new.result.or(old.filter(|it| *it == FinalResult::Withdrawn));
            outcomes.insert(student, Outcome { result, ..new });
        }
        outcomes.into_iter().map(|(student, outcome)| OutcomeRow {
            course: self.id.clone(),
            student: student.clone(),
            outcome,
        })
    }

    /// The stored rows on which a gradebook with these `columns` is silent. Losing one would make
    /// work look missed. Bare marks of an unlisted assessment go, since its column was renamed or
    /// deleted.
    fn untouched_marks(&self, columns: &HashSet<&AssessmentId>) -> Vec<MarkRow> {
        let students: HashSet<&StudentId> = self.students.iter().map(|(id, _)| id).collect();
        let is_kept = |row: &&MarkRow| {
            let is_listed = || self.stored.assessments.iter().any(|it| it.id == row.assessment);
            let is_bare = !row.is_excused && row.submitted.or(row.due).is_none();
            !students.contains(&row.student)
                || (!columns.contains(&row.assessment) && (!is_bare || is_listed()))
        };
        self.stored.marks.iter().filter(is_kept).cloned().collect()
    }

    /// The row of the assessments table that a column means. Headers change their letter case.
    fn listed(&self, column: &AssessmentId, book: &Gradebook) -> Option<&Assessment> {
        let is_alike =
            |id: &AssessmentId| id.as_str().to_lowercase() == column.as_str().to_lowercase();
        let is_alone = book.assessments.iter().filter(|id| is_alike(id)).count() == 1;
        let mut listed = self.stored.assessments.iter();
        let exact = listed.clone().find(|it| it.id == *column);
        exact.or_else(|| listed.find(|it| is_alone && is_alike(&it.id)))
    }

    /// A gradebook has no dates. Its marks were known by the day of the export, and nothing shows
    /// that they were known sooner, except a deadline or an earlier import.
    fn add_marks(&self, book: &Gradebook, prepared: &mut Prepared) {
        let stored = self.stored.marks.iter().map(|row| ((&row.student, &row.assessment), row));
        let stored: HashMap<_, _> = stored.collect();
        let end = self.course.map(|course| course.calendar.end);
        let mut num_undated = 0;
        let mut columns = HashSet::new();
        for (at, assessment) in book.assessments.iter().enumerate() {
            let listed = self.listed(assessment, book);
            let assessment = listed.map_or(assessment, |it| &it.id);
            columns.insert(assessment);
            let class_due = listed.and_then(|it| it.due);
            num_undated += usize::from(class_due.is_none());
            for (student, entry) in &self.students {
                let old = stored.get(&(student, assessment));
                let (submitted, due) = old.map_or((None, None), |old| (old.submitted, old.due));
                let mark = if let Mark::Given(mark) = entry.marks[at] { Some(mark) } else { None };
                let is_excused = entry.marks[at] == Mark::Excused
                    || (mark.is_none() && old.is_some_and(|old| old.is_excused));
                let presumed =
                    submitted.or(due).or(class_due).or(end).map(|day| day + MARKING_DAYS);
                let marked = match old {
                    _ if mark.is_none() => None,
                    Some(old) if old.mark == mark => old.marked,
                    // The last import lacked this mark, so it must not reach back to earlier weeks.
                    _ if !stored.is_empty() && end.is_some_and(|end| self.exported <= end) => {
                        Some(self.exported)
                    }
                    _ => presumed.filter(|day| self.exported < *day).map(|_| self.exported),
                };
                if mark.is_some() || is_excused || submitted.or(due).is_some() {
                    let (course, student, assessment) =
                        (self.id.clone(), student.clone(), assessment.clone());
                    let row = MarkRow {
                        course,
                        student,
                        assessment,
                        submitted,
                        mark,
                        marked,
                        due,
                        is_excused,
                    };
                    prepared.tables.records.marks.push(row);
                }
            }
        }
        let untouched = self.untouched_marks(&columns);
        if !untouched.is_empty() {
            let rows = count(untouched.len(), "stored row");
            prepared.notes.push(format!("kept {rows} of {} that the gradebook omits", self.id));
        }
        prepared.tables.records.marks.extend(untouched);
        if num_undated > 0 {
            prepared.notes.push(format!(
                "no assessments table gives a deadline for {} of {}, whose marks therefore play no part in earlier weeks",
                count(num_undated, "assessment"),
                self.id
            ));
        }
    }
}

/// With no roster, only the LMS's own ids can meet events.
fn identify<'a>(
    entries: &[&'a Entry],
    stored: &CourseRecords,
    prepared: &mut Prepared,
) -> Vec<(StudentId, &'a Entry)> {
    let roster = stored.roster.iter().filter(|row| row.role == Role::Student);
    let mut people: Vec<Person> = roster
        .map(|row| Person {
            id: &row.student,
            aliases: &row.aliases,
            name: row.name.as_deref().or(Some(row.student.as_str())),
        })
        .collect();
    if people.is_empty() {
        let ids = entries.iter().filter_map(|entry| entry.id.as_ref());
        people.extend(ids.map(|id| Person { id, aliases: &[], name: None }));
    }
    let mut students = Vec::new();
    for (entry, place) in entries.iter().zip(Entry::join(entries, &people, &mut prepared.notes)) {
        match place {
            Ok(at) => students.push((people[at].id.clone(), *entry)),
            Err(reason) => prepared.unmatched.push(format!("{} {reason}", entry.label())),
        }
    }
    students
}
