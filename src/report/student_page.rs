//! One student's page, inside the site's frame.

use askama::Template;
use chrono::NaiveDate;

use super::follow_up::WRONG_FLAG_WEEKS;
use super::plot::Plot;
use super::wording::{chance, change, date};
use super::{HandIn, StudentView, links};
use crate::analysis::words::{capitalised, count};
use crate::domain::{Calendar, MAX_NOTE_CHARS, Step, Week};

const CHART_WIDTH: f64 = 900.0;
/// Fewer would make the bars too wide to read as weeks.
const MIN_CHART_WEEKS: Week = 10;
const SNOOZE_WEEKS: [u8; 3] = [1, 2, 4];

#[derive(Template)]
#[template(path = "student.html")]
pub struct StudentPage<'a> {
    pub view: &'a StudentView,
    pub today: NaiveDate,
    pub may_act: bool,
}

impl StudentPage<'_> {
    fn chart(&self) -> Plot {
        let (weeks, calendar) = (&self.view.weeks, self.view.course.calendar);
        let last = weeks.last().map_or(0, |it| it.week).max(MIN_CHART_WEEKS);
        let description = "This student's active days in each week, beside the class's mean";
        let slots = Calendar::FIRST_WEEK..=last;
        let mut plot = Plot::new(description, CHART_WIDTH, slots, 0.0..=7.0, days_label);
        for it in weeks {
            let class = if it.week == calendar.week_of(self.today) { "plain" } else { "main" };
            let hint = format!("Week {}: {}", it.week, count(it.active_days, "active day"));
            plot.bar(class, it.week, 0.0..=it.active_days.into(), hint);
        }
        let means = weeks.iter().filter_map(|it| Some((it.week.into(), it.class_active_days?)));
        plot.line("other", means);
        plot.number_slots("Week");
        plot
    }

    /// Whether they have come since the flag was made.
    fn is_seen_since_flag(&self) -> bool {
        let last_day = self.view.week.map(|week| self.view.course.calendar.last_day(week));
        last_day.is_some() && self.view.last_seen > last_day
    }

    fn ago(&self, day: &NaiveDate) -> String {
        match (self.today - *day).num_days() {
            ..=0 => "today".to_owned(),
            1 => "yesterday".to_owned(),
            days => format!("{days} days ago"),
        }
    }

    fn state_of(&self, work: &HandIn) -> String {
        match (work.submitted, work.due) {
            _ if work.is_excused => "Excused".to_owned(),
            (Some(submitted), Some(due)) if submitted > due => {
                format!("{}, {} late", date(&submitted), count((submitted - due).num_days(), "day"))
            }
            (Some(submitted), _) => date(&submitted),
            (None, _) if work.mark.is_some() => "Marked".to_owned(),
            (None, Some(due)) if due >= self.today => "Not due yet".to_owned(),
            (None, Some(_)) => "No hand-in on record".to_owned(),
            (None, None) => "None yet; no deadline is known".to_owned(),
        }
    }

    fn is_overdue(&self, work: &HandIn) -> bool {
        let is_open = !work.is_excused && work.submitted.is_none() && work.mark.is_none();
        is_open && work.due.is_some_and(|due| due < self.today)
    }
}

/// The axis is rounded up past the days that a week has.
fn days_label(days: f64) -> String {
    if days <= 7.0 { days.to_string() } else { String::new() }
}

fn deed(step: &Step) -> String {
    match step {
        Step::Contacted => "Contacted".to_owned(),
        Step::Snoozed { until } => format!("Snoozed until {}", date(until)),
        Step::WrongFlag => "Marked as a wrong flag".to_owned(),
        Step::Reopened => "Put back on the list".to_owned(),
    }
}
