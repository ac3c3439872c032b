//! Whether the rosters and outcomes name the same people as the events.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use chrono::{NaiveDate, TimeDelta};

use super::{Findings, Level};
use crate::analysis::words::count;
use crate::app::App;
use crate::domain::{Change, Course, Role, RosterRow, StudentId};
use crate::store::CourseData;

/// A few visitors, and staff who only look, are on no roster.
const MAX_STRANGERS: f64 = 0.2;
/// Exam boards take about this long.
const OUTCOMES_DUE: TimeDelta = TimeDelta::weeks(6);

/// `courses` are those that have events.
pub(super) async fn check(
    app: &App,
    courses: &[&Course],
    today: NaiveDate,
    findings: &mut Findings,
) -> Result<()> {
    let (mut no_roster, mut mismatched, mut strangers) = (Vec::new(), Vec::new(), Vec::new());
    let (mut no_outcomes, mut stray_outcomes) = (Vec::new(), Vec::new());
    let mut num_learned = 0;
    for course in courses {
        let mut data = app.store.course_data((*course).clone(), today).await?;
        // An id that was used again has other runs' students in the weeks around this one.
        data.days.retain(|totals| course.calendar.is_running(totals.key.day));
        let (id, records) = (&course.id, &data.records);
        let listed: HashSet<&StudentId> = records.roster.iter().flat_map(RosterRow::ids).collect();
        match Match::of(&data, &listed) {
            None if course.calendar.is_running(today) => no_roster.push(id.to_string()),
            Some(it) if it.would_flag_falsely() && course.calendar.is_running(today) => {
                mismatched.push(it.describe(course));
            }
            Some(it) if it.has_many_strangers() => strangers.push(it.describe(course)),
            _ => {}
        }
        if course.calendar.end < today {
            let active: HashSet<_> = data.days.iter().map(|totals| &totals.key.student).collect();
            let outcomes = records.outcomes.iter().map(|row| &row.student);
            let num_known =
                outcomes.filter(|it| listed.contains(it) || active.contains(it)).count();
            match records.outcomes.len() {
                0 if today - course.calendar.end > OUTCOMES_DUE => no_outcomes.push(id.to_string()),
                0 => {}
                all if num_known * 2 < all => {
                    stray_outcomes.push(format!("{id} ({num_known} of {all} match)"))
                }
                _ => num_learned += 1,
            }
        }
    }
    let fix = "put the LMS's id for each student in the roster's `aliases`, and check `site`";
    let heading = "the roster's students would look absent";
    findings.add_cases(Level::Problem, "roster_ids", heading, mismatched, fix);
    let heading = "many active ids are on no roster";
    findings.add_cases(Level::Warning, "roster_ids", heading, strangers, fix);

    let heading = "with no roster, students who never log in are missed";
    let fix = "run `weekwise import roster`";
    findings.add_cases(Level::Warning, "no_roster", heading, no_roster, fix);

    let (heading, fix) = ("finished courses have no outcomes", "run `weekwise import outcomes`");
    findings.add_cases(Level::Warning, "no_outcomes", heading, no_outcomes, fix);

    let heading = "outcomes name students who are not in the course";
    let fix = "use the roster's ids in the outcomes table";
    findings.add_cases(Level::Warning, "outcome_ids", heading, stray_outcomes, fix);

    if num_learned > 0 {
        findings.ok("history", format!("{} to learn from", count(num_learned, "finished course")));
    } else {
        let message = "with no finished course to learn from, flags rest on engagement alone";
        let fix = "import an earlier term's courses, events and outcomes";
        findings.add(Level::Warning, "history", message.to_owned(), fix);
    }
    Ok(())
}

/// A class that its roster has emptied gets no flags, whatever its events.
pub(super) async fn check_enrolled(
    app: &App,
    running: &[&Course],
    today: NaiveDate,
    findings: &mut Findings,
) -> Result<()> {
    let mut emptied = Vec::new();
    for course in running {
        let mut students = app.store.records(course.id.clone()).await?.roster;
        students.retain(|row| row.role == Role::Student);
        let is_enrolled = |row: &RosterRow| {
            row.enrolled <= Some(today) && row.withdrawn.is_none_or(|day| today < day)
        };
        if !students.is_empty() && !students.iter().any(is_enrolled) {
            emptied.push(&course.id);
        }
    }
    let heading = "running courses have nobody enrolled";
    let fix = "correct the roster's `enrolled` and `withdrawn` dates, or the course's end";
    findings.add_cases(Level::Problem, "nobody_enrolled", heading, emptied, fix);
    Ok(())
}

/// How a course's roster and its events agree.
struct Match<'a> {
    num_students: usize,
    num_active: usize,
    /// Students with no events.
    unseen: Vec<&'a StudentId>,
    /// Active, but neither on the roster nor seen teaching.
    strangers: BTreeSet<&'a StudentId>,
}

impl<'a> Match<'a> {
    /// `None` with no roster.
    fn of(data: &'a CourseData, listed: &HashSet<&StudentId>) -> Option<Self> {
        let mut active: BTreeSet<_> = data.days.iter().map(|totals| &totals.key.student).collect();
        for fact in data.facts.iter().filter(|fact| fact.change == Change::Taught) {
            active.remove(&fact.student);
        }
        let students = data.records.roster.iter().filter(|row| row.role == Role::Student);
        let unseen = students.clone().filter(|row| !row.ids().any(|id| active.contains(id)));
        Some(Self {
            num_students: Some(students.count()).filter(|count| *count > 0)?,
            num_active: active.len(),
            unseen: unseen.map(|row| &row.student).collect(),
            strangers: active.iter().copied().filter(|id| !listed.contains(id)).collect(),
        })
    }

    fn has_many_strangers(&self) -> bool {
        self.strangers.len() > 2
            && self.strangers.len() as f64 > MAX_STRANGERS * self.num_active as f64
    }

    /// The strangers are probably the unseen students under other ids.
    fn would_flag_falsely(&self) -> bool {
        self.has_many_strangers()
            && self.unseen.len() as f64 > MAX_STRANGERS * self.num_students as f64
    }

    fn describe(&self, course: &Course) -> String {
        let like =
            |id: Option<&&StudentId>| id.map_or(String::new(), |id| format!(", such as {id}"));
        format!(
            "{} ({} of {} active ids are unlisted{}; {} of {} students are unseen{})",
            course.id,
            self.strangers.len(),
            self.num_active,
            like(self.strangers.first()),
            self.unseen.len(),
            self.num_students,
            like(self.unseen.first()),
        )
    }
}
