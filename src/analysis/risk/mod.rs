//! Flags at week N, from a C4.5 tree on the weeks that the selector chose among those up to N.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Workbench;
use super::words::{count, list};
use crate::domain::{Band, Calendar, Flag, Week};
use crate::features::{Cohort, Student};
use crate::learn::c45::{self, Test, Tree};
use crate::learn::stats::{Summary, mid_ranks};
use crate::learn::{Column, Dataset, selector};

const MAX_REASONS: usize = 3;

/// The flags, or why the course can't be scored.
pub type Scoring = Result<Scored, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    /// What the flags rest on, as a sentence.
    pub basis: String,
    pub simulated: bool,
    /// Every enrolled student, highest risk first.
    pub flags: Vec<Flag>,
}

/// `cohort` is as known at the end of `week`, and `history` had finished by then.
pub fn score(
    cohort: &Cohort,
    week: Week,
    history: &[Arc<Cohort>],
    bench: &Workbench<'_>,
) -> Scoring {
    let students = enrolled(cohort, week);
    if students.is_empty() || !cohort.has_activity() {
        return Err("no enrolled student has any activity yet; check the course's dates and aliases, and that its events arrive".to_owned());
    }
    let history: Vec<Cohort> = history
        .iter()
        .map(|past| past.known_on(cohort.known_until))
        .filter(|past| past.covers(week) && past.has_activity())
        .collect();
    if history.is_empty() {
        return Err(format!(
            "the module {} has no finished course with outcomes and activity to learn from",
            cohort.course.module
        ));
    }
    let data = training_table(&history, week);
    let options = selector::Options { outer_folds: 0, ..bench.selector_options() };
    let selection = bench
        .select(&data, options)
        .map_err(|why| format!("the module's finished courses cannot train a model: {why}"))?;
    let chosen = selection.chosen.columns;
    let tree = Tree::fit(&data.with_columns(&chosen), &c45::Options::default());

    let events = weekly_events(cohort, &students, week);
    let ranks: Vec<Vec<f64>> = chosen.iter().map(|&column| mid_ranks(&events[column])).collect();
    let medians: Vec<f64> =
        events.iter().map(|column| Summary::of(column.iter().copied()).median).collect();
    let flag = |(row, student): (usize, &&Student)| {
        let rule = tree.path(&ranks.iter().map(|column| column[row]).collect::<Vec<_>>());
        // Laplace's correction keeps a small leaf from claiming certainty.
        let risk = (rule.class_weights[1] + 1.0) / (rule.class_weights.iter().sum::<f64>() + 2.0);
        let band = bench.settings.band(risk);
        let low = rule
            .conditions
            .iter()
            .filter(|it| matches!(it.test, Test::AtMost(_)))
            .map(|it| chosen[it.column]);
        let mut low: Vec<usize> = low
            .filter(|&column| band != Band::Low && events[column][row] < medians[column])
            .collect();
        low.sort_by(|a, b| b.cmp(a));
        low.dedup();
        let reason = |column: usize| {
            format!(
                "{} in week {}; the class's median was {:.0}.",
                count(events[column][row], "event"),
                week_of(column),
                medians[column]
            )
        };
        Flag {
            student: student.id.clone(),
            risk,
            band,
            reasons: low.into_iter().take(MAX_REASONS).map(reason).collect(),
        }
    };
    let mut flags: Vec<Flag> = students.iter().enumerate().map(flag).collect();
    flags.sort_by(|a, b| b.risk.total_cmp(&a.risk));
    Ok(Scored {
        basis: format!(
            "The chance of failing or withdrawing, from a decision tree on week {}, learned from {} in {}.",
            list(chosen.iter().map(|&column| week_of(column))),
            count(data.num_rows(), "student"),
            list(history.iter().map(|past| &past.course.id)),
        ),
        simulated: history.iter().any(|past| past.course.is_simulated),
        flags,
    })
}

fn training_table(history: &[Cohort], week: Week) -> Dataset {
    let mut columns: Vec<Column> = (Calendar::FIRST_WEEK..=week)
        .map(|week| Column::numeric(format!("week {week}"), Vec::new()))
        .collect();
    let mut labels = Vec::new();
    for past in history {
        let students = enrolled(past, week);
        let outcomes: Vec<Option<bool>> =
            students.iter().map(|student| past.was_at_risk(student)).collect();
        labels.extend(outcomes.iter().flatten().map(|&at_risk| usize::from(at_risk)));
        for (column, events) in columns.iter_mut().zip(weekly_events(past, &students, week)) {
            column.values.extend(
                mid_ranks(&events)
                    .into_iter()
                    .zip(&outcomes)
                    .filter_map(|(rank, outcome)| outcome.map(|_| rank)),
            );
        }
    }
    Dataset::new(columns, labels, vec!["passed".to_owned(), "at risk".to_owned()])
}

fn enrolled(cohort: &Cohort, week: Week) -> Vec<&Student> {
    let last_day = cohort.course.calendar.last_day(week);
    cohort.students.iter().filter(|student| student.is_enrolled_on(last_day)).collect()
}

/// For each week up to `last`, each student's events.
fn weekly_events(cohort: &Cohort, students: &[&Student], last: Week) -> Vec<Vec<f64>> {
    let vectors: Vec<_> =
        students.iter().map(|student| student.weeks(&cohort.course.calendar)).collect();
    let num_weeks = (Calendar::FIRST_WEEK..=last).count();
    (0..num_weeks)
        .map(|column| vectors.iter().map(|weeks| weeks[column].events() as f64).collect())
        .collect()
}

fn week_of(column: usize) -> Week {
    Calendar::FIRST_WEEK + column as Week
}
