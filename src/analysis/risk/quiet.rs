//! Weeks in which the whole class fell quiet, as in a holiday or when the feed has stopped.

use std::collections::BTreeMap;

use crate::analysis::words::{count, percent};
use crate::domain::{Calendar, Week};
use crate::features::Cohort;
use crate::learn::stats::Summary;

/// How many ordinary weeks make what is usual.
const USUAL_WEEKS: usize = 4;
/// A week is quiet below this part of the usual share of active students.
const QUIET_PART: f64 = 0.45;
/// In a class with fewer usually active, a quiet week may well be chance.
const MIN_USUALLY_ACTIVE: f64 = 4.0;
/// Silence at a week's end is a stopped feed if those days usually hold this part of its activity...
const SILENT_PART: f64 = 0.35;
/// ...and at least this many active students, added up.
const MIN_SILENT_STUDENT_DAYS: f64 = 10.0;

#[derive(Clone, Copy, Default)]
struct Attendance {
    enrolled: f64,
    active: f64,
    /// Active students on each of the week's days.
    days: [f64; 7],
}

/// The quiet weeks up to `last`, each with the reason in words.
pub(super) fn weeks(cohort: &Cohort, last: Week) -> BTreeMap<Week, String> {
    let (mut ordinary, mut quiet) = (Vec::new(), BTreeMap::new());
    for week in Calendar::FIRST_WEEK..=last {
        let attendance = Attendance::of(cohort, week);
        let usual = &ordinary[ordinary.len().saturating_sub(USUAL_WEEKS)..];
        match attendance.why_quiet(week, usual).filter(|_| week >= 1) {
            Some(reason) => drop(quiet.insert(week, reason)),
            None => ordinary.push(attendance),
        }
    }
    quiet
}

impl Attendance {
    fn of(cohort: &Cohort, week: Week) -> Self {
        let (first, last) =
            (cohort.course.calendar.first_day(week), cohort.course.calendar.last_day(week));
        let mut attendance = Self::default();
        for student in cohort.enrolled_at(week) {
            let days = student.days_in(first..=last);
            attendance.enrolled += 1.0;
            attendance.active += f64::from(!days.is_empty());
            days.iter().for_each(|active| {
                attendance.days[(active.day - first).num_days() as usize] += 1.0
            });
        }
        attendance
    }

    fn share(&self) -> f64 {
        self.active / self.enrolled.max(1.0)
    }

    fn why_quiet(&self, week: Week, ordinary: &[Attendance]) -> Option<String> {
        let usual =
            |figure: &dyn Fn(&Attendance) -> f64| Summary::of(ordinary.iter().map(figure)).median;
        let usual_share = usual(&Attendance::share);
        if usual(&|it| it.active) >= MIN_USUALLY_ACTIVE && self.share() < QUIET_PART * usual_share {
            let (share, usual_share) = (percent(self.share()), percent(usual_share));
            return Some(format!(
                "{share} of the class was active in week {week}, against a usual {usual_share}"
            ));
        }
        let num_silent = self.days.iter().rev().take_while(|active| **active == 0.0).count();
        let expected = usual(&|it| it.days[7 - num_silent..].iter().sum());
        let is_cut_off = expected
            >= MIN_SILENT_STUDENT_DAYS.max(SILENT_PART * usual(&|it| it.days.iter().sum()));
        is_cut_off.then(|| {
            format!("nobody was seen in the last {} of week {week}", count(num_silent, "day"))
        })
    }
}
