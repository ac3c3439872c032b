//! A made-up student: their habit, how hard they work each week, and what comes of it.

use chrono::{NaiveDate, TimeDelta};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::chance::{Seed, normal, weighted};
use super::syllabus::Syllabus;
use crate::domain::{Calendar, DEFAULT_PASS_MARK, FinalResult, Outcome, Week};
use crate::learn::logistic::sigmoid;

/// Each habit with its share of a hundred students.
const HABITS: [(Habit, u32); 7] = [
    (Habit::Steady, 38),
    (Habit::DeadlineDriven, 17),
    (Habit::Weekend, 14),
    (Habit::Fading, 12),
    (Habit::LateStarter, 8),
    (Habit::Lurker, 9),
    (Habit::NeverLogsIn, 2),
];

// These set how well the outcome can be foretold.
const ENGAGEMENT_SPREAD: f64 = 0.45;
const WEEKLY_SPREAD: f64 = 0.6;
const BASE_MARK: f64 = 58.5;
const MARKS_PER_LOG_EFFORT: f64 = 5.5;
const MARKS_PER_APTITUDE: f64 = 5.0;
const EXAM_LUCK: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Habit {
    Steady,
    DeadlineDriven,
    Weekend,
    Fading,
    LateStarter,
    Lurker,
    NeverLogsIn,
}

/// The whole of a student's course, including what hasn't happened yet.
#[derive(Clone, Debug)]
pub(super) struct Student {
    /// Unique in the university, from 1.
    pub number: u32,
    pub seed: Seed,
    pub habit: Habit,
    pub enrolled: NaiveDate,
    pub withdrawn: Option<NaiveDate>,
    pub hand_ins: Vec<HandIn>,
    /// Standard normal, as is `aptitude`. Engagement shows in clicks, and aptitude only in marks.
    engagement: f64,
    aptitude: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HandIn {
    pub deadline: Week,
    pub day: NaiveDate,
    pub mark: f64,
    pub marked: NaiveDate,
}

impl Student {
    pub fn new(number: u32, seed: Seed, syllabus: &Syllabus, calendar: &Calendar) -> Self {
        let rng = &mut seed.rng();
        let habit = weighted(rng, &HABITS);
        let (engagement, aptitude) = (normal(rng), normal(rng));
        let day = |offset: i32| calendar.start + TimeDelta::days(offset.into());
        let is_late = rng.random_bool(0.06);
        let enrolment = rng.random_range(if is_late { 1..14 } else { -60..-14 });
        let leaving_log_odds = match habit {
            Habit::NeverLogsIn => 0.5,
            Habit::Fading => -1.2 - 0.8 * engagement,
            _ => -2.3 - 0.8 * engagement,
        };
        let withdrawn = rng
            .random_bool(sigmoid(leaving_log_odds))
            .then(|| day(rng.random_range(enrolment.max(0) + 4..syllabus.weeks * 7 - 7)));
        let mut student = Self {
            number,
            seed,
            habit,
            enrolled: day(enrolment),
            withdrawn,
            hand_ins: Vec::new(),
            engagement,
            aptitude,
        };
        let deadlines = syllabus.deadlines.iter();
        student.hand_ins =
            deadlines.filter_map(|week| student.hand_in(*week, syllabus, calendar, rng)).collect();
        student
    }

    pub fn is_enrolled_on(&self, day: NaiveDate) -> bool {
        self.enrolled <= day && self.withdrawn.is_none_or(|left| day < left)
    }

    /// How hard they work in a week beside their class, where a typical student's is 1.
    pub fn effort(&self, week: Week, syllabus: &Syllabus, calendar: &Calendar) -> f64 {
        let progress = f64::from(week.max(0)) / f64::from(syllabus.weeks);
        let by_habit = match self.habit {
            Habit::Steady => 1.15,
            Habit::DeadlineDriven if syllabus.deadlines.contains(&week) => 1.7,
            Habit::DeadlineDriven => 0.7,
            Habit::Weekend => 1.0,
            Habit::Fading => 1.3 * (-1.8 * progress).exp(),
            Habit::LateStarter => (0.05 + 3.5 * progress).min(1.1),
            Habit::Lurker => 0.7,
            Habit::NeverLogsIn => 0.0,
        };
        // Leavers drift away over their last month.
        let weeks_left = self.withdrawn.map_or(Week::MAX, |day| calendar.week_of(day) - week);
        let by_leaving = (0.2 + 0.2 * f64::from(weeks_left)).clamp(0.0, 1.0);
        let rng = &mut self.seed.part("effort", week).rng();
        let by_chance = (ENGAGEMENT_SPREAD * self.engagement + WEEKLY_SPREAD * normal(rng)).exp();
        let is_away = rng.random_bool(0.04);
        if is_away { 0.0 } else { by_habit * by_leaving * by_chance }
    }

    pub fn outcome(&self, syllabus: &Syllabus, calendar: &Calendar) -> Outcome {
        if self.withdrawn.is_some() {
            return Outcome { mark: None, result: Some(FinalResult::Withdrawn) };
        }
        let log_effort = |week: &Week| (self.effort(*week, syllabus, calendar) + 0.2).ln();
        let earned = BASE_MARK
            + MARKS_PER_LOG_EFFORT * syllabus.planted.iter().map(log_effort).sum::<f64>()
            + MARKS_PER_APTITUDE * self.aptitude
            + EXAM_LUCK * normal(&mut self.seed.part("exam", 0).rng());
        let mark = if self.habit == Habit::NeverLogsIn { 0.0 } else { whole_mark(earned) };
        let result = if mark < DEFAULT_PASS_MARK { FinalResult::Fail } else { FinalResult::Pass };
        Outcome { mark: Some(mark), result: Some(result) }
    }

    fn hand_in(
        &self,
        deadline: Week,
        syllabus: &Syllabus,
        calendar: &Calendar,
        rng: &mut Pcg64Mcg,
    ) -> Option<HandIn> {
        let effort = self.effort(deadline, syllabus, calendar);
        let is_done =
            self.habit != Habit::NeverLogsIn && rng.random_bool(sigmoid(0.3 + 3.0 * effort));
        let days_late = match self.habit {
            Habit::DeadlineDriven => weighted(rng, &[(-1, 15), (0, 65), (1, 12), (3, 8)]),
            Habit::Weekend => weighted(rng, &[(-1, 40), (0, 50), (6, 10)]),
            _ => weighted(rng, &[(-4, 15), (-2, 25), (-1, 25), (0, 27), (2, 8)]),
        };
        let due = calendar.last_day(deadline);
        let day = due + TimeDelta::days(days_late);
        let mark = 64.0 + 4.0 * self.engagement + 7.0 * self.aptitude + 10.0 * normal(rng);
        let marked = day.max(due) + TimeDelta::days(rng.random_range(5..=12));
        let hand_in = HandIn { deadline, day, mark: whole_mark(mark), marked };
        (is_done && self.is_enrolled_on(day)).then_some(hand_in)
    }
}

fn whole_mark(mark: f64) -> f64 {
    mark.clamp(0.0, 100.0).round()
}
