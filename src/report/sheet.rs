//! Results as CSV and XLSX, in which a name such as `=1+1` stays text.

use std::io::{self, Write};

use chrono::NaiveDate;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::{CourseReport, FollowUp};
use crate::domain::{Kind, Step, Trend};
use crate::features::Cohort;
use crate::learn::{Column, ColumnKind, Dataset};
use crate::tables::defused;

const FLAG_COLUMNS: [&str; 18] = [
    "course",
    "week",
    "student",
    "name",
    "tutor",
    "band",
    "change",
    "risk",
    "risk_is",
    "last_seen",
    "reasons",
    "simulated",
    "last_contact",
    "contacted_by",
    "contact_note",
    "came_back",
    "set_aside",
    "snoozed_until",
];

const MAX_COLUMN_PIXELS: u32 = 500;

enum Cell {
    Text(String),
    Number(f64),
}

pub(super) fn flags_csv(report: &CourseReport) -> csv::Result<Vec<u8>> {
    // Without the mark, a spreadsheet guesses the encoding and garbles names.
    let mut csv = csv::Writer::from_writer(Vec::from("\u{feff}"));
    csv.write_record(FLAG_COLUMNS)?;
    for row in flag_rows(report) {
        csv.write_record(row.map(|cell| match cell {
            Cell::Text(text) => defused(&text).into_owned(),
            Cell::Number(number) => number.to_string(),
        }))?;
    }
    Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

pub(super) fn flags_xlsx(report: &CourseReport) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Flags")?;
    sheet.write_row_with_format(0, 0, FLAG_COLUMNS, &Format::new().set_bold())?;
    for (row, cells) in (1..).zip(flag_rows(report)) {
        for (column, cell) in (0..).zip(cells) {
            match cell {
                Cell::Text(text) => sheet.write_string(row, column, text)?,
                Cell::Number(number) => sheet.write_number(row, column, number)?,
            };
        }
    }
    sheet.autofilter(0, 0, report.students.len() as u32, FLAG_COLUMNS.len() as u16 - 1)?;
    sheet.set_freeze_panes(1, 0)?.set_autofit_max_width(MAX_COLUMN_PIXELS).autofit();
    workbook.save_to_buffer()
}

/// The class is the last column, `outcome`.
pub fn dataset_csv(data: &Dataset) -> csv::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(
        data.columns
            .iter()
            .map(|column| defused(&column.name).into_owned())
            .chain(["outcome".to_owned()]),
    )?;
    for (row, &label) in data.labels.iter().enumerate() {
        let cell = |column: &Column| match (column.values[row], &column.kind) {
            (value, _) if value.is_nan() => String::new(),
            (value, ColumnKind::Numeric) => value.to_string(),
            (index, ColumnKind::Nominal(values)) => defused(&values[index as usize]).into_owned(),
        };
        csv.write_record(data.columns.iter().map(cell).chain([data.classes[label].clone()]))?;
    }
    Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Every student's every week, zeros included.
pub fn write_weeks_csv(cohort: &Cohort, output: impl Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(output);
    let mut write = || {
        csv.write_record(
            ["student", "week", "events", "active_days"]
                .into_iter()
                .chain(Kind::ALL.map(Kind::name)),
        )?;
        let calendar = &cohort.course.calendar;
        for student in &cohort.students {
            let id = defused(student.id.as_str());
            for (week, vector) in calendar.weeks().zip(student.weeks(calendar)) {
                csv.serialize((&id, week, vector.events(), vector.active_days, vector.counts))?;
            }
        }
        csv::Result::Ok(csv.flush()?)
    };
    // The caller tells a closed pipe from a failure by the error's kind.
    write().map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

fn flag_rows(report: &CourseReport) -> impl Iterator<Item = [Cell; FLAG_COLUMNS.len()]> {
    let day = |day: Option<NaiveDate>| Cell::Text(day.map(|it| it.to_string()).unwrap_or_default());
    let text = |text: Option<&str>| Cell::Text(text.unwrap_or_default().to_owned());
    report.students.iter().map(move |row| {
        let FollowUp { last_contact, came_back, set_aside } = &row.follow_up;
        let (contact, aside) = (last_contact.as_ref(), set_aside.as_ref().map(|it| it.step));
        [
            Cell::Text(report.course.id.to_string()),
            Cell::Number(report.week.into()),
            Cell::Text(row.flag.student.to_string()),
            text(row.name.as_deref()),
            text(row.tutor.as_deref()),
            Cell::Text(row.flag.band.name().to_owned()),
            text(row.flag.change.map(Trend::name)),
            Cell::Number((row.flag.risk * 1000.0).round() / 1000.0),
            Cell::Text(if report.is_probability() { "probability" } else { "score" }.to_owned()),
            day(row.last_seen),
            Cell::Text(row.flag.reasons.join(" ")),
            Cell::Text(report.is_simulated.to_string()),
            day(contact.map(|it| it.day)),
            text(contact.map(|it| it.author.as_str())),
            text(contact.map(|it| it.note.as_str())),
            text(came_back.map(|is_back| if is_back { "true" } else { "false" })),
            text(row.has_left.then_some("left").or(aside.map(Step::name))),
            day(aside.and_then(Step::until)),
        ]
    })
}
