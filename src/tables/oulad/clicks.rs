//! Streams the data set's clicks as events.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use chrono::TimeDelta;

use super::{MAX_DAY_OFFSET, find_course, read_courses, read_file};
use crate::domain::{Course, Event, Fingerprint, Kind, MAX_EVENT_COUNT, Site};
use crate::tables::error::quoted;
use crate::tables::fields::Columns;
use crate::tables::table::is_same_name;
use crate::tables::{Occurrences, Table, TableError};

pub const CLICKS_FILE: &str = "studentVle.csv";

const COLUMNS: [&str; 6] =
    ["code_module", "code_presentation", "id_student", "id_site", "date", "sum_click"];

/// A published row has about 40.
const MAX_LINE_BYTES: usize = 4096;

/// One event for each row of `studentVle.csv`.
///
/// No published cell holds a comma or a line end, so a row is a line split at its commas. A CSV
/// parser would let one stray quote swallow the rows after it.
pub struct Clicks<R> {
    input: BufReader<R>,
    text: Vec<u8>,
    line: u64,
    has_failed: bool,
    /// For each cell of a row, its place in [`COLUMNS`].
    layout: Vec<Option<usize>>,
    courses: Vec<Course>,
    kinds: foldhash::HashMap<String, Kind>,
    occurrences: Occurrences,
}

#[derive(Debug, thiserror::Error)]
pub enum ClickError {
    /// This row is lost, and the rest go on.
    #[error("{CLICKS_FILE}, row {line}: {problem}")]
    BadRow { line: u64, problem: String },
    /// The input failed, and nothing follows.
    #[error("{CLICKS_FILE} can't be read to its end: {0}")]
    Input(io::Error),
}

/// `input` is the text of [`CLICKS_FILE`]. The courses and the kinds come from the files in `dir`.
pub fn read_clicks<R: Read>(dir: &Path, input: R) -> Result<Clicks<R>, TableError> {
    let kinds = read_file(dir, "vle.csv", &["id_site", "activity_type"], |fields| {
        let kind = fields.text("activity_type").map_or(Kind::Other, kind_of);
        Some((fields.text("id_site")?.to_owned(), kind))
    })?;
    let mut clicks = Clicks {
        input: BufReader::with_capacity(1 << 16, input),
        text: Vec::new(),
        line: 0,
        has_failed: false,
        layout: Vec::new(),
        courses: read_courses(dir)?,
        kinds: kinds.into_iter().collect(),
        occurrences: Occurrences::default(),
    };
    clicks.read_header()?;
    Ok(clicks)
}

impl<R: Read> Iterator for Clicks<R> {
    type Item = Result<Event, ClickError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        match self.read_line() {
            Ok(has_line) => has_line.then(|| {
                self.event().map_err(|problem| ClickError::BadRow { line: self.line, problem })
            }),
            Err(error) => {
                self.has_failed = true;
                Some(Err(ClickError::Input(error)))
            }
        }
    }
}

impl<R: Read> Clicks<R> {
    fn read_header(&mut self) -> Result<(), TableError> {
        self.read_line()
            .map_err(|error| TableError::new(CLICKS_FILE, format!("can't be read ({error})")))?;
        Columns::find(
            &Table::from_bytes(CLICKS_FILE, &self.text, &COLUMNS)?,
            &COLUMNS,
            COLUMNS.len(),
        )?;
        let header = String::from_utf8_lossy(&self.text);
        let place = |cell| COLUMNS.iter().position(|name| is_same_name(name, cell));
        self.layout = header.split(',').map(place).collect();
        if self.layout.iter().flatten().count() < COLUMNS.len() {
            return Err(TableError::new(CLICKS_FILE, "must be separated by commas, as published"));
        }
        Ok(())
    }

    /// Moves to the next line that isn't blank, and says whether there was one.
    fn read_line(&mut self) -> io::Result<bool> {
        loop {
            self.text.clear();
            self.line += 1;
            let mut limited = (&mut self.input).take(MAX_LINE_BYTES as u64);
            if limited.read_until(b'\n', &mut self.text)? == 0 {
                return Ok(false);
            }
            if self.text.len() == MAX_LINE_BYTES && !self.text.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
            }
            if !self.text.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    fn event(&mut self) -> Result<Event, String> {
        let [module, presentation, student, resource, day, count] =
            cells(&self.text, &self.layout)?;
        let course = find_course(&self.courses, module, presentation).ok_or_else(|| {
            format!("course {} is not in courses.csv", quoted(&format!("{module}-{presentation}")))
        })?;
        let kind = *self
            .kinds
            .get(resource)
            .ok_or_else(|| format!("id_site {} is not in vle.csv", quoted(resource)))?;
        let student_number = whole_number("id_student", student, 0..=i64::MAX)?;
        let day = whole_number("date", day, -MAX_DAY_OFFSET..=MAX_DAY_OFFSET)?;
        let count = whole_number("sum_click", count, 1..=i64::from(MAX_EVENT_COUNT))?;
        let fields = Fingerprint::of_site(&Site::default())
            .and(course.id.as_str())
            .and_number(student_number)
            .and(resource)
            .and_number(day)
            .and_number(count);
        Ok(Event {
            student: student.into(),
            course: course.id.clone(),
            day: course.calendar.start + TimeDelta::days(day),
            fingerprint: self.occurrences.number(fields),
            kind,
            count: count as u32,
        })
    }
}

fn cells<'a>(line: &'a [u8], layout: &[Option<usize>]) -> Result<[&'a str; 6], String> {
    if line.len() == MAX_LINE_BYTES {
        return Err(format!("reaches the limit of {MAX_LINE_BYTES} bytes"));
    }
    let line = str::from_utf8(line).map_err(|_| "is not UTF-8 text")?;
    let mut cells = [""; COLUMNS.len()];
    let mut width = 0;
    for cell in line.split(',') {
        if let Some(Some(place)) = layout.get(width) {
            cells[*place] = cell.trim_ascii().trim_matches('"');
        }
        width += 1;
    }
    if width != layout.len() {
        return Err(format!("has {width} cells, but the header has {}", layout.len()));
    }
    Ok(cells)
}

fn whole_number(column: &str, cell: &str, range: RangeInclusive<i64>) -> Result<i64, String> {
    cell.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (from, to) = range.into_inner();
        format!("{column} {} must be a whole number from {from} to {to}", quoted(cell))
    })
}

fn kind_of(activity_type: &str) -> Kind {
    match activity_type {
        "oucontent" | "resource" | "url" | "page" | "folder" | "dualpane" | "htmlactivity" => {
            Kind::Content
        }
        // These two are live online tutorials and their recordings.
        "oucollaborate" | "ouelluminate" => Kind::Video,
        "forumng" => Kind::Forum,
        "quiz" | "externalquiz" => Kind::Quiz,
        "homepage" | "subpage" | "sharedsubpage" => Kind::Navigation,
        // The published rest are dataplus, glossary, ouwiki, questionnaire and repeatactivity.
        _ => Kind::Other,
    }
}
