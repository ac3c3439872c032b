//! Finished courses, as examples to learn from.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::evidence::{Case, Evidence};
use super::inputs::Values;
use crate::analysis::Settings;
use crate::domain::{CourseId, Week};
use crate::features::Cohort;

/// Ranks within a smaller class would always put someone last.
pub(super) const MIN_CLASS: usize = 8;
const MIN_TRAINING_ROWS: usize = 60;
const MIN_ROWS_OF_AN_OUTCOME: usize = 10;

/// Finished courses with outcomes, newest first.
#[derive(Clone, Default)]
pub struct History {
    /// Of every module.
    pub pooled: Vec<Arc<Past>>,
    /// Of the module of the course being scored.
    pub own: Vec<Arc<Past>>,
}

/// A finished course. It keeps what it has worked out, since many running courses ask the same.
pub struct Past {
    pub cohort: Arc<Cohort>,
    examples: Mutex<BTreeMap<Week, Arc<Examples>>>,
}

/// A finished course's students who were enrolled at some week, with whether each was at risk.
pub(super) struct Examples {
    pub course: CourseId,
    pub is_simulated: bool,
    pub rows: Vec<(Values, bool)>,
}

impl Past {
    pub fn new(cohort: Cohort) -> Self {
        Self { cohort: Arc::new(cohort), examples: Mutex::default() }
    }

    fn examples(&self, week: Week, attributes: &[String]) -> Arc<Examples> {
        let kept = || self.examples.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(examples) = kept().get(&week) {
            return examples.clone();
        }
        let then = self.cohort.known_at(week);
        let example = |case: &Case<'_>| {
            let was_at_risk = self.cohort.was_at_risk(self.cohort.student(&case.student.id)?)?;
            Some((Values::of(case, attributes), was_at_risk))
        };
        let is_usable =
            super::check_class(&then, week).is_ok() && then.enrolled_at(week).count() >= MIN_CLASS;
        let rows = if is_usable {
            Evidence::of(&then, week).cases.iter().filter_map(example).collect()
        } else {
            Vec::new()
        };
        let course = &self.cohort.course;
        let examples = Arc::new(Examples {
            course: course.id.clone(),
            is_simulated: course.is_simulated,
            rows,
        });
        kept().insert(week, examples.clone());
        examples
    }
}

/// Only a course that had finished by the week, and was long enough to have it, can teach it.
pub(super) fn usable(
    history: &[Arc<Past>],
    evidence: &Evidence<'_>,
    settings: &Settings,
) -> Vec<Arc<Examples>> {
    let (course, week) = (&evidence.cohort.course, evidence.week);
    let can_teach = |past: &&Arc<Past>| {
        let calendar = &past.cohort.course.calendar;
        let is_over = calendar.end.max(calendar.last_day(week)) <= course.calendar.last_day(week);
        past.cohort.course.id != course.id && is_over && week <= calendar.last_teaching_week()
    };
    let examples =
        history.par_iter().filter(can_teach).map(|past| past.examples(week, &settings.attributes));
    examples.filter(|examples| !examples.rows.is_empty()).collect()
}

pub(super) fn rows(courses: &[Arc<Examples>]) -> impl Iterator<Item = (&Values, bool)> + Clone {
    courses.iter().flat_map(|examples| &examples.rows).map(|(values, at_risk)| (values, *at_risk))
}

pub(super) fn has_enough(courses: &[Arc<Examples>]) -> bool {
    let (all, at_risk) =
        (rows(courses).count(), rows(courses).filter(|(_, at_risk)| *at_risk).count());
    all >= MIN_TRAINING_ROWS && at_risk.min(all - at_risk) >= MIN_ROWS_OF_AN_OUTCOME
}
