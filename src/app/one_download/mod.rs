//! The instructor's report from one Moodle log download. It guesses what the reference tables would
//! have said, and then runs the same analysis as on a store, all in memory.

mod dates;
mod grades;
mod log;
mod people;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use chrono::NaiveDate;

use self::dates::{Attendance, Dates};
use self::grades::Join;
use self::log::Log;
use self::people::Class;
use super::training_pool;
use crate::analysis::risk::{self, History};
use crate::analysis::{Memo, Settings, Workbench, significant};
use crate::config::Config;
use crate::decode::Decoder;
use crate::domain::{
    Course, CourseRecords, DEFAULT_PASS_MARK, Role, RosterRow, StudentId, Week, local_day,
};
use crate::features::{Assembly, Cohort, assume_late_joining};
use crate::report::{CourseReport, Guesses};
use crate::tables::gradebook::Gradebook;

/// What the caller knows better than the guesses.
#[derive(Default)]
pub struct Corrections {
    pub start: Option<NaiveDate>,
    pub end: Option<NaiveDate>,
    pub week: Option<Week>,
    /// Ids or full names.
    pub staff: Vec<String>,
    pub students: Vec<String>,
}

/// Keeps nothing: no trace may be left behind, and one report never repeats its work.
struct NoMemo;

/// `name` is for errors.
pub fn report_on_download(
    name: &str,
    bytes: &[u8],
    decoder: &Decoder,
    gradebook: Option<&Gradebook>,
    told: &Corrections,
    config: &Config,
) -> Result<CourseReport> {
    let log = Log::read(name, bytes, decoder)?;
    let mut class = Class::guess(&log, &decoder.moodle.student_roles, told)?;
    let mut attendance = Attendance::new();
    for day in class.students.iter().flat_map(|id| &log.people[id].days) {
        *attendance.entry(*day).or_default() += 1;
    }
    ensure!(
        !attendance.is_empty(),
        "everyone who is active in {name} seems to be staff; download it for all participants, or \
         name the students with --students"
    );
    let dates =
        Dates::guess(&attendance, log.last_day, local_day(decoder.now, decoder.zone), told)?;
    class.keep_within(&log, &dates.calendar);
    let mut cohort = cohort(&log, &class, &dates, decoder);
    let week = dates.week(&cohort.course, told.week)?;

    // The flags' copy is taken before any grade is joined, so that none can reach them.
    let known_then = cohort.known_at(week);
    let join = gradebook.map(|book| Join::of(book, &log, &class, &dates)).transpose()?;
    if let Some(join) = join.as_ref().filter(|_| dates.is_finished) {
        for student in &mut cohort.students {
            student.outcome = join.outcomes.get(&student.id).copied().flatten();
        }
    }
    let history = Vec::from_iter(cohort.has_outcomes().then(|| Arc::new(cohort)));
    let settings = with_short_search(&config.analysis);
    let bench = Workbench { settings: &settings, seed: config.seed, memo: &NoMemo };
    let mut report = training_pool(config)?.install(|| {
        let scoring = risk::score(&known_then, week, &History::default(), &bench);
        let weeks = significant::of_module(&known_then.course.module, &history, &bench);
        CourseReport::new(&known_then, week, scoring, weeks)
    });
    if history.is_empty() {
        report.significant.summary = grades::why_no_weeks(join.as_ref(), &dates).to_owned();
    }

    let mut notes = dates.notes(week, told);
    notes.extend(class.notes(&log));
    notes.extend(join.iter().flat_map(|join| join.notes(&log, &dates, &settings)));
    notes.extend(log.notes);
    let Join { unmatched_grades, unmatched_students, .. } = join.unwrap_or_default();
    report.guesses = Some(Guesses {
        start: dates.calendar.start,
        end: dates.is_end_known.then_some(dates.calendar.end),
        students: class.students.into_iter().collect(),
        staff: class.staff.into_keys().collect(),
        doubtful: class.doubtful.into_keys().collect(),
        unmatched_grades,
        unmatched_students,
        notes,
    });
    Ok(report)
}

fn cohort(log: &Log, class: &Class, dates: &Dates, decoder: &Decoder) -> Cohort {
    let course = Course {
        id: log.course.clone(),
        module: log.course.as_str().into(),
        calendar: dates.calendar,
        title: log.title.clone(),
        aliases: Vec::new(),
        instructors: Vec::new(),
        pass_mark: DEFAULT_PASS_MARK,
        is_simulated: false,
    };
    let row = |id: &StudentId| RosterRow {
        course: course.id.clone(),
        student: id.clone(),
        role: Role::Student,
        name: log.people[id].name.clone(),
        tutor: None,
        aliases: Vec::new(),
        enrolled: log.people[id].enrolments.first().copied(),
        withdrawn: None,
        attributes: Default::default(),
    };
    let roster = class.students.iter().map(row).collect();
    let records = CourseRecords { roster, ..CourseRecords::default() };
    let mut days = log.days.clone();
    days.retain(|it| course.calendar.days().contains(&it.key.day));
    let assembly = Assembly::new(&course, &[], records, log.facts.clone(), days, decoder.zone);
    // With no aliases, no two sets overlap.
    let mut cohort = assembly.finish(&HashMap::new(), &[]);
    for student in cohort.students.iter_mut().filter(|it| it.enrolled.is_none()) {
        assume_late_joining(student, course.calendar.start);
    }
    cohort.forget_after(dates.known_until())
}

/// Someone is waiting, and only the test decides which weeks are significant. A search that the
/// settings have changed is left as it is.
fn with_short_search(settings: &Settings) -> Settings {
    let search = |it: &Settings| (it.runs, it.evaluations, it.outer_folds);
    let is_default = search(settings) == search(&Settings::default());
    if is_default { settings.clone().with_short_search() } else { settings.clone() }
}

impl Memo for NoMemo {
    fn get(&self, _: &str) -> Option<String> {
        None
    }

    fn put(&self, _: &str, _: String) {}
}
