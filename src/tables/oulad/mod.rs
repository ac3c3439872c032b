//! The Open University Learning Analytics Dataset, in its published layout.

mod clicks;
mod records;
#[cfg(test)]
mod tests;

use std::path::Path;

use chrono::{NaiveDate, TimeDelta};

pub use clicks::{CLICKS_FILE, ClickError, Clicks, read_clicks};
pub use records::read_tables;

use super::fields::{Columns, Fields};
use super::reference::MAX_COURSE_DAYS;
use super::{Table, TableError};
use crate::domain::{Calendar, Course, ModuleId, Site};

/// The data set's description calls a score below 40 a fail.
const PASS_MARK: f64 = 40.0;

/// How far from its course's start a day may lie. The published ones lie within two years.
const MAX_DAY_OFFSET: i64 = 3650;

/// What `read` makes of each row of one of the small files. All of `names` are required.
fn read_file<T>(
    dir: &Path,
    file: &str,
    names: &[&str],
    read: impl FnMut(&mut Fields) -> Option<T>,
) -> Result<Vec<T>, TableError> {
    let path = dir.join(file);
    let name = path.display().to_string();
    let bytes = std::fs::read(&path).map_err(|error| {
        let fix = "give the folder that holds the data set's unpacked CSV files";
        TableError::new(&name, format!("can't be read ({error}); {fix}"))
    })?;
    let table = Table::from_bytes(&name, &bytes, names)?;
    let mut columns = Columns::find(&table, names, names.len())?;
    let rows = columns.rows(read);
    columns.errors.into_result()?;
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

fn read_courses(dir: &Path) -> Result<Vec<Course>, TableError> {
    let length = "module_presentation_length";
    read_file(dir, "courses.csv", &["code_module", "code_presentation", length], |fields| {
        let module: ModuleId = fields.id("code_module", &Site::default())?;
        let presentation = fields.text("code_presentation").unwrap_or_default();
        let start = start_of(presentation)
            .or_else(|| fields.refuse("code_presentation", "must be like 2013B or 2014J"))?;
        let lengths = 1.0..=MAX_COURSE_DAYS as f64;
        let days = fields.required(length, |fields, it| fields.number_within(it, lengths))?;
        Some(Course {
            id: format!("{module}-{presentation}").as_str().into(),
            module,
            calendar: Calendar { start, end: start + TimeDelta::days(days as i64 - 1) },
            title: None,
            aliases: Vec::new(),
            instructors: Vec::new(),
            pass_mark: PASS_MARK,
            is_simulated: false,
        })
    })
}

/// The data set gives only the month in which a presentation starts.
fn start_of(presentation: &str) -> Option<NaiveDate> {
    let (year, month) = match presentation.split_at_checked(4)? {
        (year, "B") => (year, 2),
        (year, "J") => (year, 10),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year.parse().ok()?, month, 1)
}

fn find_course<'a>(courses: &'a [Course], module: &str, presentation: &str) -> Option<&'a Course> {
    courses.iter().find(|course| {
        let rest = course.id.as_str().strip_prefix(module);
        rest.and_then(|rest| rest.strip_prefix('-')) == Some(presentation)
    })
}
