//! Reads and saves reference tables, whether they come from a file or over HTTP.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use chrono::NaiveDate;
use serde::Serialize;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::privacy::notes_on_import;
use super::{App, Prepared, Preview, Totals};
use crate::analysis::words::{count, list};
use crate::domain::{
    CourseId, CourseRecords, ReferenceTables, RosterRow, StudentId, staff_address,
};
use crate::store::{Changes, Replacement};
use crate::tables::reference::{self, Contents, Options, TableKind};

/// A reference table or a gradebook, and how to read it.
pub struct TableFile {
    pub kind: TableKind,
    /// For messages.
    pub name: String,
    pub bytes: bytes::Bytes,
    pub options: Options,
    pub totals: Totals,
}

/// What the caller means by its tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// The old roster was wrong, so those missing from this one are forgotten.
    pub replace: bool,
    /// Nobody is watching, so tables that look cut short or reset are not believed.
    pub is_guarded: bool,
    pub dry_run: bool,
    /// The tables' source has no place for some columns.
    pub is_partial: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Saved {
    /// Without those that a guard left out.
    pub rows: usize,
    pub dry_run: bool,
    #[serde(flatten)]
    pub changes: Changes,
    pub notes: Vec<String>,
    /// Each row of a gradebook that was left out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
}

impl App {
    /// Changes nothing. A fault of the file is a [`crate::tables::TableError`].
    pub async fn read_table(&self, file: TableFile) -> Result<Prepared> {
        let TableFile { kind, name, bytes, mut options, totals } = file;
        if options.hints.year.is_some() {
            let courses = self.store.courses().await?.into_iter();
            options.calendars = courses.map(|it| (it.id, it.calendar)).collect();
        }
        let course = options.course.clone();
        match spawn_blocking(move || reference::read_any(kind, &name, &bytes, &options)).await?? {
            Contents::Rows(tables, notes) => Ok(Prepared { tables, notes, unmatched: Vec::new() }),
            Contents::Gradebook(book) => self.join_gradebook(kind, book, course, totals).await,
        }
    }

    /// All the tables are saved in one transaction, or none is.
    pub async fn save_tables(
        &self,
        Prepared { tables, mut notes, unmatched }: Prepared,
        intent: Intent,
        today: NaiveDate,
    ) -> Result<Saved> {
        let CourseRecords { roster, assessments, marks, outcomes } = &tables.records;
        let rows =
            tables.courses.len() + roster.len() + assessments.len() + marks.len() + outcomes.len();
        notes.extend(self.note_strangers(&tables.records).await?);
        notes.extend(note_on_addresses(&tables));
        let mut unknown = named_courses(&tables.records);
        for course in self.store.courses().await?.iter().chain(&tables.courses) {
            unknown.remove(&course.id);
        }
        let is_guarded = intent.is_guarded && !intent.replace;
        let replacement = Replacement {
            today: Some(today),
            forgets_roster: intent.replace,
            max_loss: is_guarded.then_some(self.config.tables.max_loss),
            is_partial: intent.is_partial,
            is_dry_run: intent.dry_run,
        };
        let changes = self.store.replace_tables(tables, replacement).await?;
        let preview = match intent.dry_run {
            true => Some(self.preview_tables(&changes.rehearsed, changes.withdrawn).await?),
            false => None,
        };
        if !unknown.is_empty() {
            let courses = some_of(&Vec::from_iter(unknown));
            notes.push(format!("the rows of {courses} wait for a courses table that names them"));
        }
        if changes.missing > 0 && !intent.dry_run {
            let students = count(changes.missing, "missing student");
            notes.push(format!("{students} kept as withdrawn on {today}"));
        }
        if !changes.kept.is_empty() {
            notes.push(format!(
                "the stored rows of {} stay: much is missing after the end, as after a reset; if \
                 the new rows are right, send them with the option allow_loss",
                some_of(&changes.kept)
            ));
        }
        if changes.unsaved_rows > 0 {
            let unsaved = count(changes.unsaved_rows, "row");
            notes.push(format!("{unsaved} of finished courses left out, as after a reset"));
        }
        notes.extend(notes_on_import(&changes));
        if changes.erased.new_ids > 0 && !intent.dry_run {
            self.refresh_report_files().await?;
        }
        let rows = rows - changes.unsaved_rows - changes.erased.left_out - changes.expired_rows;
        Ok(Saved { rows, dry_run: intent.dry_run, changes, notes, unmatched, preview })
    }

    /// A note for each course whose roster lacks some of the outcomes' students.
    async fn note_strangers(&self, records: &CourseRecords) -> Result<Vec<String>> {
        let mut by_course: BTreeMap<&CourseId, Vec<&StudentId>> = BTreeMap::new();
        for row in &records.outcomes {
            by_course.entry(&row.course).or_default().push(&row.student);
        }
        let mut notes = Vec::new();
        for (course, mut students) in by_course {
            let stored = self.store.records(course.clone()).await?.roster;
            let roster = stored.iter().chain(&records.roster).filter(|row| row.course == *course);
            let known: HashSet<&StudentId> = roster.flat_map(RosterRow::ids).collect();
            students.retain(|id| !known.contains(id));
            if let Some(first) = students.first().filter(|_| !known.is_empty()) {
                notes.push(format!(
                    "the roster of {course} lacks {} with an outcome, such as {:?}",
                    count(students.len(), "student"),
                    first.as_str()
                ));
            }
        }
        Ok(notes)
    }
}

pub(super) fn named_courses(records: &CourseRecords) -> BTreeSet<CourseId> {
    (records.roster.iter().map(|row| &row.course))
        .chain(records.assessments.iter().map(|row| &row.course))
        .chain(records.marks.iter().map(|row| &row.course))
        .chain(records.outcomes.iter().map(|row| &row.course))
        .cloned()
        .collect()
}

pub fn some_of(items: &[impl std::fmt::Display]) -> String {
    const MAX_NAMED: usize = 8;
    let others = items.len().checked_sub(MAX_NAMED + 1).map(|others| count(others + 1, "other"));
    list(items.iter().take(MAX_NAMED).map(ToString::to_string).chain(others))
}

/// A name still makes a group, so the table is taken.
fn note_on_addresses(tables: &ReferenceTables) -> Option<String> {
    let tutors = tables.records.roster.iter().filter_map(|row| row.tutor.as_ref());
    let staff = tables.courses.iter().flat_map(|course| &course.instructors).chain(tutors);
    let odd = BTreeSet::from_iter(staff.filter(|it| staff_address(it).is_err()));
    let odd = Vec::from_iter(odd.into_iter().map(|it| format!("{it:?}")));
    (!odd.is_empty()).then(|| {
        format!(
            "nobody can sign in or get mail as {}; write each instructor and tutor as an e-mail \
             address, with one tutor for a student",
            some_of(&odd)
        )
    })
}
