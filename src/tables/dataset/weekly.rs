//! OULAD's courses as the paper's tables: a row of weekly counts for each student.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use crate::domain::{Calendar, CourseId, FinalResult};
use crate::learn::{Column, Dataset};
use crate::tables::TableError;
use crate::tables::oulad::{CLICKS_FILE, read_clicks, read_tables};

pub struct CourseWeeks {
    pub course: CourseId,
    /// The students who stayed to the end. Those who passed have the second class.
    pub stayers: Dataset,
    /// With the leavers too, in the first class.
    pub everyone: Dataset,
}

/// The paper's 24 weeks, which start two weeks before the course.
const WEEKS: usize = 24;

/// A table for each course in the folder.
pub fn oulad_weeks(dir: &Path) -> Result<Vec<CourseWeeks>, TableError> {
    let tables = read_tables(dir)?;
    let outcomes = &tables.records.outcomes;
    let calendars: HashMap<_, _> = tables.courses.iter().map(|c| (&c.id, &c.calendar)).collect();
    let rows: HashMap<_, _> =
        outcomes.iter().enumerate().map(|(row, it)| ((&it.course, &it.student), row)).collect();

    let name = |index| format!("week {}", Calendar::week_at(index));
    let column = |index| Column::numeric(name(index), vec![0.0; outcomes.len()]);
    let mut columns: Vec<Column> = (0..WEEKS).map(column).collect();
    let unreadable = |why: String| TableError::new(&dir.display().to_string(), why);
    let file = File::open(dir.join(CLICKS_FILE))
        .map_err(|error| unreadable(format!("{CLICKS_FILE} can't be read ({error})")))?;
    for event in read_clicks(dir, file)? {
        let event = event.map_err(|error| unreadable(error.to_string()))?;
        let Some(&row) = rows.get(&(&event.course, &event.student)) else { continue };
        let week = calendars[&event.course].week_of(event.day);
        if let Some(column) = columns.get_mut(Calendar::index_of(week)) {
            column.values[row] += f64::from(event.count);
        }
    }

    let ended_as = |row: usize, result| outcomes[row].outcome.result == Some(result);
    let labels = (0..outcomes.len()).map(|row| ended_as(row, FinalResult::Pass).into()).collect();
    let all = Dataset::new(columns, labels, vec!["did not pass".into(), "passed".into()]);
    let course_weeks = |course: &CourseId| {
        let mut rows =
            Vec::from_iter((0..outcomes.len()).filter(|&r| outcomes[r].course == *course));
        let everyone = all.with_rows(&rows);
        rows.retain(|&row| !ended_as(row, FinalResult::Withdrawn));
        CourseWeeks { course: course.clone(), stayers: all.with_rows(&rows), everyone }
    };
    Ok(tables.courses.iter().map(|course| course_weeks(&course.id)).collect())
}
