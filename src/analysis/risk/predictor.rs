//! A calibrated model for one class, learned from every module's history or from its own module's.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::contest::{self, Rules, Trial, Winner};
use super::evidence::{Case, Evidence};
use super::history::{Examples, History, MIN_CLASS, has_enough, rows, usable};
use super::inputs::{Layout, Values};
use super::reasons::{self, Detail, Topic};
use super::{Basis, Outline};
use crate::analysis::words::{count, list, percent};
use crate::analysis::{Settings, Workbench};
use crate::domain::{Band, CourseId, Flag, Week};
use crate::learn::learners::Learner;
use crate::learn::logistic::sigmoid;
use crate::learn::{Dataset, selector};

/// Below this held-out AUC, the history has taught nothing.
const MIN_AUC: f64 = 0.55;
/// It must also be this many standard errors above chance. The best of several entrants is lucky
/// more often than one would be.
const MIN_STANDARD_ERRORS: f64 = 2.6;
/// How much AUC the module's own courses must gain over the pool, for it not to be luck.
const OWN_MARGIN: f64 = 0.01;
/// An even sample of this many students is enough to fix the overall rate.
const MAX_RATE_ROWS: usize = 2_000;
/// The least rise in log-odds that counts as having driven a score.
const MIN_EFFECT: f64 = 0.03;
/// Besides those who are flagged, this much of the class, from the top, is given reasons.
const EXPLAINED_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Pooled,
    Module,
    Engagement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModelFacts {
    /// More than one is a blend.
    pub learners: Vec<Learner>,
    pub courses: Vec<CourseId>,
    pub students: usize,
    /// Those that the selector chose.
    pub weeks: Vec<Week>,
    pub attributes: Vec<String>,
    pub outliers_dropped: usize,
    /// On past students whom neither the search nor the model saw: the module's own, if it has
    /// some. They also picked the winner, so it flatters slightly.
    pub held_out_auc: f64,
    pub standings: Vec<Entry>,
    /// Absent from reports that earlier versions stored.
    #[serde(default)]
    pub outline: Option<Outline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    pub learners: Vec<Learner>,
    pub held_out_auc: f64,
}

pub(super) struct Predictor {
    source: Source,
    courses: Vec<Arc<Examples>>,
    layout: Layout,
    winner: Winner,
    /// On the courses that the model is calibrated for.
    trial: Trial,
    /// Whether those are the module's own.
    knows_module: bool,
    intercept: f64,
}

impl Predictor {
    /// The best model for the class, or why there is none.
    pub fn find(
        evidence: &Evidence<'_>,
        history: &History,
        bench: &Workbench<'_>,
    ) -> Result<Self, String> {
        if evidence.cases.len() < MIN_CLASS {
            return Err(format!("a class of under {MIN_CLASS} is too small for a model"));
        }
        let [pooled, own] =
            [&history.pooled, &history.own].map(|past| usable(past, evidence, bench.settings));
        let train =
            |source, courses: &[Arc<Examples>]| Self::train(source, courses, evidence, bench);
        let is_all_own = pooled.iter().all(|it| own.iter().any(|own| own.course == it.course));
        let mut best = if is_all_own {
            train(Source::Module, &own)?
        } else {
            match rayon::join(|| train(Source::Pooled, &pooled), || train(Source::Module, &own)) {
                (Ok(pooled), Ok(alone))
                    if alone.winner.auc > pooled.trial_on(&own).auc + OWN_MARGIN =>
                {
                    alone
                }
                (Err(_), Ok(alone)) => alone,
                (pooled, _) => pooled?,
            }
        };
        if !best.beats_chance() && !bench.settings.is_tree_only() {
            return Err("nothing known by this week foretold the outcome in the finished courses"
                .to_owned());
        }
        // Modules differ in their pass rates, and in how foreseeable a failure is.
        best.knows_module = has_enough(&own);
        let judges = if best.knows_module { own } else { best.courses.clone() };
        best.trial = best.trial_on(&judges);
        best.intercept = best.intercept_for(&judges);
        Ok(best)
    }

    pub fn flags(&self, evidence: &Evidence<'_>, settings: &Settings, detail: Detail) -> Vec<Flag> {
        let row = |case: &Case<'_>| self.layout.row(&Values::of(case, &settings.attributes));
        let log_odds: Vec<f64> =
            evidence.cases.par_iter().map(|case| self.log_odds(&row(case))).collect();
        let mut ranked = log_odds.clone();
        ranked.sort_by(|a, b| b.total_cmp(a));
        let explained_above = ranked[(ranked.len() as f64 * EXPLAINED_SHARE) as usize];
        let (active_share, weeks) = (evidence.active_share(), self.weeks());
        let flag = |(case, &log_odds): (&Case<'_>, &f64)| {
            if case.is_newcomer {
                // In a module where many fail, even a blank record would otherwise be flagged.
                let risk = sigmoid(log_odds).min(0.95 * settings.medium_risk);
                return Flag::new(case.student.id.clone(), risk, Band::Low, Vec::new());
            }
            let risk = sigmoid(log_odds);
            let band = Band::of(risk, settings.medium_risk, settings.high_risk);
            let is_explained = band.is_flagged() || log_odds > explained_above;
            if detail == Detail::RiskOnly || !is_explained {
                return Flag::new(case.student.id.clone(), risk, band, Vec::new());
            }
            let row = row(case);
            let effect = |topic| {
                Some(log_odds - self.log_odds(&self.layout.without(topic, &row)))
                    .filter(|it| *it >= MIN_EFFECT)
            };
            let topics = Topic::SUMMARIES.into_iter().chain(weeks.iter().copied().map(Topic::Week));
            let mut reasons = reasons::explain(case, active_share, topics, effect);
            if reasons.is_empty() && band.is_flagged() {
                reasons.push(format!("Nothing stands out, but about {} of past students with such a record did not pass.", percent(risk)));
            }
            Flag::new(case.student.id.clone(), risk, band, reasons)
        };
        evidence.cases.par_iter().zip(&log_odds).map(flag).collect()
    }

    pub fn basis(&self) -> Basis {
        let entry = |(learners, auc): &(Vec<Learner>, f64)| Entry {
            learners: learners.clone(),
            held_out_auc: *auc,
        };
        let facts = ModelFacts {
            learners: self.winner.fitted.members.iter().map(|(learner, _)| *learner).collect(),
            courses: self.courses.iter().map(|it| it.course.clone()).collect(),
            students: rows(&self.courses).count(),
            weeks: self.weeks(),
            attributes: self.layout.attribute_names(),
            outliers_dropped: self.winner.outliers_dropped,
            held_out_auc: self.trial.auc,
            standings: self.winner.standings.iter().map(entry).collect(),
            outline: Some(self.winner.outline.clone()),
        };
        let whose = if self.source == Source::Module { "of this module" } else { "of all modules" };
        let mut text = format!(
            "The chance of failing or withdrawing, learned from {} in {} {whose}. In the trial that chose it, on past students it had not seen, the model ranked one who did not pass as riskier than one who did {} of the time.",
            count(facts.students, "student"),
            count(facts.courses.len(), "finished course"),
            percent(facts.held_out_auc),
        );
        if !self.knows_module {
            text += " This module has little history of its own, so trust the order more than the percentages.";
        }
        if !facts.attributes.is_empty() {
            text += &format!(" It also uses the roster's {}.", list(&facts.attributes));
        }
        let simulated = self.courses.iter().any(|it| it.is_simulated);
        Basis { source: self.source, text, model: Some(facts), held: None, simulated }
    }

    pub fn inputs(&self, evidence: &Evidence<'_>) -> (Dataset, Dataset) {
        let attributes = self.layout.attribute_names();
        let values: Vec<Values> =
            evidence.cases.iter().map(|case| Values::of(case, &attributes)).collect();
        let scored = self.layout.dataset(values.iter().map(|values| (values, false)));
        let columns = &self.winner.fitted.columns;
        (
            self.layout.dataset(rows(&self.courses)).with_columns(columns),
            scored.with_columns(columns),
        )
    }

    fn train(
        source: Source,
        courses: &[Arc<Examples>],
        evidence: &Evidence<'_>,
        bench: &Workbench<'_>,
    ) -> Result<Self, String> {
        if courses.is_empty() {
            return Err("no finished course with outcomes covers this week".to_owned());
        }
        if !has_enough(courses) {
            return Err(
                "the finished courses have too few passes and failures to learn from".to_owned()
            );
        }
        let settings = bench.settings;
        let layout =
            Layout::new(evidence, rows(courses).map(|(values, _)| values), &settings.attributes);
        let data = layout.dataset(rows(courses));
        let rules = Rules {
            learners: settings.learners.clone(),
            search: selector::Options {
                runs: settings.flag_runs,
                evaluations: settings.flag_evaluations,
                outer_folds: 0,
                seed: bench.seed,
            },
            num_summaries: layout.num_summaries(),
            first_week_column: layout.first_week_column(),
            course_sizes: courses.iter().map(|it| it.rows.len()).collect(),
        };
        let winner = bench.remember(&data, ("contest", &rules), || contest::hold(&data, &rules));
        Ok(Self {
            source,
            courses: courses.to_vec(),
            layout,
            trial: Trial::mean(winner.trials.clone()),
            winner,
            knows_module: false,
            intercept: 0.0,
        })
    }

    fn beats_chance(&self) -> bool {
        let all = rows(&self.courses).count() as f64;
        let at_risk = rows(&self.courses).filter(|(_, at_risk)| *at_risk).count() as f64;
        let standard_error = ((all + 1.0) / (12.0 * at_risk * (all - at_risk))).sqrt();
        self.winner.auc >= MIN_AUC.max(0.5 + MIN_STANDARD_ERRORS * standard_error)
    }

    /// How the model does on these courses when held out, whether or not they were in the pool.
    fn trial_on(&self, courses: &[Arc<Examples>]) -> Trial {
        let trial = |examples: &Arc<Examples>| {
            if let Some(index) = self.courses.iter().position(|it| it.course == examples.course) {
                return self.winner.trials[index];
            }
            let score = |(values, at_risk): &(Values, bool)| {
                (self.winner.fitted.log_odds(&self.layout.row(values)), *at_risk)
            };
            let (log_odds, at_risk): (Vec<f64>, Vec<bool>) =
                examples.rows.iter().map(score).unzip();
            Trial::of(&log_odds, &at_risk)
        };
        Trial::mean(courses.iter().map(trial))
    }

    /// The intercept at which the mean risk in these courses is the share that really was at risk.
    fn intercept_for(&self, courses: &[Arc<Examples>]) -> f64 {
        let all: Vec<(&Values, bool)> = rows(courses).collect();
        let sample: Vec<_> = all.iter().step_by(all.len().div_ceil(MAX_RATE_ROWS)).collect();
        let scores: Vec<f64> =
            sample.par_iter().map(|(values, _)| self.log_odds(&self.layout.row(values))).collect();
        let rate = all.iter().filter(|(_, at_risk)| *at_risk).count() as f64 / all.len() as f64;
        let (mut low, mut high) = (-20.0, 20.0);
        for _ in 0..30 {
            let middle: f64 = (low + high) / 2.0;
            let mean = scores.iter().map(|score| sigmoid(score + middle)).sum::<f64>()
                / scores.len() as f64;
            *(if mean < rate { &mut low } else { &mut high }) = middle;
        }
        low
    }

    fn log_odds(&self, row: &[f64]) -> f64 {
        self.trial.slope * self.winner.fitted.log_odds(row) + self.intercept
    }

    fn weeks(&self) -> Vec<Week> {
        self.winner.fitted.week_columns.iter().map(|&column| self.layout.week_of(column)).collect()
    }
}
