//! Weeks in which the whole class fell quiet, as in a holiday or when the feed has stopped.

use std::collections::BTreeMap;

use crate::analysis::words::{count, percent};
use crate::domain::Week;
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

/// In week 1 nothing is usual yet. Silence is then a stopped feed if it lasts this long...
const MIN_SILENT_DAYS: usize = 4;
/// ...and came before this much of the class had been seen.
const MOST_OF_CLASS: f64 = 0.75;
/// After this many quiet weeks it is no holiday, and the absent have really gone, if...
const SHORT_HOLIDAY_WEEKS: usize = 2;
/// ...this part of the usual share still comes...
const REMAINING_PART: f64 = 0.3;
/// ...on this part of their usual days.
const STEADY_PART: f64 = 0.75;
/// After this many, it is enough that events still arrive.
const LONG_HOLIDAY_WEEKS: usize = 5;

#[derive(Clone, Copy, Default)]
struct Attendance {
    enrolled: f64,
    active: f64,
    /// Active students on each of the week's days.
    days: [f64; 7],
}

/// The quiet weeks up to `last`, each with the reason in words.
pub(super) fn weeks(cohort: &Cohort, last: Week) -> BTreeMap<Week, String> {
    let (mut ordinary, mut quiet, mut run) = (Vec::new(), BTreeMap::new(), 0);
    for week in 1..=last {
        let attendance = Attendance::of(cohort, week);
        let usual = &ordinary[ordinary.len().saturating_sub(USUAL_WEEKS)..];
        match attendance.why_quiet(week, usual) {
            Some(_) if attendance.is_new_normal(run, usual) => {
                quiet.retain(|earlier, _| *earlier < week - run as Week);
                (ordinary, run) = (vec![attendance], 0);
            }
            Some(reason) => {
                quiet.insert(week, reason);
                run += 1;
            }
            None => {
                ordinary.push(attendance);
                run = 0;
            }
        }
    }
    quiet
}

fn median(weeks: &[Attendance], figure: impl Fn(&Attendance) -> f64) -> f64 {
    Summary::of(weeks.iter().map(figure)).median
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

    fn student_days(&self) -> f64 {
        self.days.iter().sum()
    }

    /// `run` is the number of quiet weeks just before this one.
    fn is_new_normal(&self, run: usize, usual: &[Attendance]) -> bool {
        let days_each = |it: &Attendance| it.student_days() / it.active.max(1.0);
        let is_steady = self.share() >= REMAINING_PART * median(usual, Attendance::share)
            && days_each(self) >= STEADY_PART * median(usual, days_each);
        let weeks_needed = if is_steady { SHORT_HOLIDAY_WEEKS } else { LONG_HOLIDAY_WEEKS };
        self.active >= MIN_USUALLY_ACTIVE && run >= weeks_needed
    }

    fn why_quiet(&self, week: Week, usual: &[Attendance]) -> Option<String> {
        if self.active == 0.0 && self.enrolled >= MIN_USUALLY_ACTIVE {
            return Some(format!("nobody was active in week {week}"));
        }
        let usual_share = median(usual, Attendance::share);
        if median(usual, |it| it.active) >= MIN_USUALLY_ACTIVE
            && self.share() < QUIET_PART * usual_share
        {
            let (share, usual_share) = (percent(self.share()), percent(usual_share));
            return Some(format!(
                "{share} of the class was active in week {week}, against a usual {usual_share}"
            ));
        }
        let num_silent = self.days.iter().rev().take_while(|active| **active == 0.0).count();
        let is_cut_off = if usual.is_empty() {
            let each_day = self.student_days() / (7 - num_silent).max(1) as f64;
            week == 1
                && self.share() < MOST_OF_CLASS
                && num_silent >= MIN_SILENT_DAYS
                && each_day * num_silent as f64 >= 2.0 * MIN_SILENT_STUDENT_DAYS
        } else {
            let expected = median(usual, |it| it.days[7 - num_silent..].iter().sum());
            expected
                >= MIN_SILENT_STUDENT_DAYS
                    .max(SILENT_PART * median(usual, Attendance::student_days))
        };
        is_cut_off.then(|| {
            format!("nobody was seen in the last {} of week {week}", count(num_silent, "day"))
        })
    }
}
