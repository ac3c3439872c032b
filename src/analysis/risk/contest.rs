//! Learners compete on students whom neither they nor the selector saw, and the winner is
//! calibrated on the same predictions.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learn::c45::{self, Tree};
use crate::learn::learners::{BoostingTuning, ForestTuning, Learner, Model, Tuning};
use crate::learn::logistic::Logistic;
use crate::learn::stats::auc;
use crate::learn::validation::{Fold, stratified_folds};
use crate::learn::{Dataset, outliers, random, selector};

const MAX_FOLDS: usize = 4;
/// The selector sees a sample, since its time grows with the rows and its choice hardly changes.
const MAX_SEARCH_ROWS: usize = 1_500;
/// How much AUC a later entrant, a blend or dropping outliers must gain, for it not to be luck.
const MARGIN: f64 = 0.005;
const OUTLIER_SHARE: f64 = 0.02;
/// Keeps a sure leaf from giving infinite log-odds.
const LEAST_PROBABILITY: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Rules {
    /// Besides the selector's tree, which always takes part.
    pub learners: Vec<Learner>,
    pub search: selector::Options,
    /// This column and those after it are the weeks, among which the selector chooses.
    pub first_week_column: usize,
    /// How many rows each course has, in the order of the table.
    pub course_sizes: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Winner {
    pub fitted: Fitted,
    /// Turns the fitted log-odds into calibrated ones, up to an intercept.
    pub slope: f64,
    /// Each entrant, or blend, with its held-out AUC.
    pub standings: Vec<(Vec<Learner>, f64)>,
    pub auc: f64,
    /// For each course, where it has both outcomes.
    pub course_aucs: Vec<Option<f64>>,
    pub outliers_dropped: usize,
}

/// One learner, or the mean log-odds of several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fitted {
    pub week_columns: Vec<usize>,
    /// The summaries and attributes, then `week_columns`.
    pub columns: Vec<usize>,
    pub members: Vec<(Learner, Member)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Member {
    /// The paper's model: C4.5 on the selected weeks alone.
    WeeksTree(Tree),
    Other(Model),
}

struct Contest<'a> {
    data: &'a Dataset,
    rules: &'a Rules,
    /// Each with the weeks that the selector chose from its training rows.
    folds: Vec<(Fold, Vec<usize>)>,
    at_risk: Vec<bool>,
}

pub(super) fn hold(data: &Dataset, rules: &Rules) -> Winner {
    let with_weeks = |fold: Fold| {
        let weeks = choose_weeks(&data.with_rows(&fold.training), rules);
        (fold, weeks)
    };
    let folds = folds(data, rules).into_par_iter().map(with_weeks).collect();
    let contest = Contest {
        data,
        rules,
        folds,
        at_risk: data.labels.iter().map(|&label| label == 1).collect(),
    };

    let mut entrants: Vec<Learner> = Vec::new();
    for learner in rules.learners.iter().copied().chain([Learner::C45]) {
        entrants.extend(Some(learner).filter(|it| !entrants.contains(it)));
    }
    let entry = |team: Vec<Learner>, scores: Vec<f64>| (team, contest.auc(&scores), scores);
    let mut entries: Vec<_> = entrants
        .par_iter()
        .map(|&learner| entry(vec![learner], contest.held_out(&[learner], 0.0)))
        .collect();
    let mut by_auc: Vec<_> = entries.iter().collect();
    by_auc.sort_by(|a, b| b.1.total_cmp(&a.1));
    if let [(first, _, ones), (second, _, others), ..] = by_auc[..] {
        let blend = ones.iter().zip(others).map(|(one, other)| (one + other) / 2.0).collect();
        entries.push(entry([first.as_slice(), second].concat(), blend));
    }
    let standings = entries.iter().map(|(team, auc, _)| (team.clone(), *auc)).collect();
    let best =
        entries.into_iter().reduce(|best, next| if next.1 > best.1 + MARGIN { next } else { best });
    let (team, auc, scores) = best.expect("the tree always enters");

    let (_, trimmed_auc, trimmed) = entry(team.clone(), contest.held_out(&team, OUTLIER_SHARE));
    let (auc, scores, outlier_share) = if trimmed_auc > auc + MARGIN {
        (trimmed_auc, trimmed, OUTLIER_SHARE)
    } else {
        (auc, scores, 0.0)
    };
    Winner {
        fitted: Fitted::new(data, &team, choose_weeks(data, rules), outlier_share, rules),
        slope: contest.slope(&scores),
        standings,
        auc,
        course_aucs: contest.course_aucs(&scores),
        outliers_dropped: num_outliers(data, outlier_share),
    }
}

impl Fitted {
    /// `row` has all the table's columns.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        let row: Vec<f64> = self.columns.iter().map(|&column| row[column]).collect();
        let log_odds = |(_, member): &(Learner, Member)| {
            let probability = match member {
                Member::Other(model) => model.probabilities(&row)[1],
                Member::WeeksTree(tree) => {
                    // Laplace's correction keeps a small leaf from claiming certainty.
                    let weights =
                        tree.path(&row[row.len() - self.week_columns.len()..]).class_weights;
                    (weights[1] + 1.0) / (weights[0] + weights[1] + 2.0)
                }
            };
            let probability = probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
            (probability / (1.0 - probability)).ln()
        };
        self.members.iter().map(log_odds).sum::<f64>() / self.members.len() as f64
    }

    fn new(
        data: &Dataset,
        team: &[Learner],
        week_columns: Vec<usize>,
        outlier_share: f64,
        rules: &Rules,
    ) -> Self {
        let columns: Vec<usize> =
            (0..rules.first_week_column).chain(week_columns.iter().copied()).collect();
        let mut data = data.with_columns(&columns);
        if outlier_share > 0.0 {
            data = outliers::without(&data, num_outliers(&data, outlier_share));
        }
        let member = |&learner: &Learner| match learner {
            Learner::C45 => {
                let weeks =
                    data.with_columns(&Vec::from_iter(rules.first_week_column..columns.len()));
                (learner, Member::WeeksTree(Tree::fit(&weeks, &c45::Options::default())))
            }
            _ => (
                learner,
                Member::Other(learner.fit(&data, &tuning(data.num_rows(), rules.search.seed))),
            ),
        };
        Self { members: team.iter().map(member).collect(), week_columns, columns }
    }
}

impl Contest<'_> {
    /// Each row's log-odds, from the fold that left it out.
    fn held_out(&self, team: &[Learner], outlier_share: f64) -> Vec<f64> {
        let predict = |(fold, weeks): &(Fold, Vec<usize>)| {
            let fitted = Fitted::new(
                &self.data.with_rows(&fold.training),
                team,
                weeks.clone(),
                outlier_share,
                self.rules,
            );
            fold.test
                .iter()
                .map(|&row| (row, fitted.log_odds(&self.data.row(row))))
                .collect::<Vec<_>>()
        };
        let mut scores = vec![0.0; self.data.num_rows()];
        for (row, score) in self.folds.par_iter().flat_map(predict).collect::<Vec<_>>() {
            scores[row] = score;
        }
        scores
    }

    fn course_aucs(&self, scores: &[f64]) -> Vec<Option<f64>> {
        self.rules.courses().map(|rows| auc(&scores[rows.clone()], &self.at_risk[rows])).collect()
    }

    /// Flags rank students within a course, so that is where they are judged.
    fn auc(&self, scores: &[f64]) -> f64 {
        mean_auc(self.course_aucs(scores).into_iter().zip(self.rules.course_sizes.iter().copied()))
    }

    /// Each course gets an intercept of its own, so that their pass rates don't bend the slope.
    fn slope(&self, scores: &[f64]) -> f64 {
        let in_course = |rows: std::ops::Range<usize>| {
            (0..scores.len()).map(|row| f64::from(rows.contains(&row))).collect()
        };
        let columns: Vec<Vec<f64>> =
            [scores.to_vec()].into_iter().chain(self.rules.courses().map(in_course)).collect();
        // The floor keeps the students' order even when the history says little.
        Logistic::fit(&columns, &self.at_risk, &self.data.weights, 0.1).coefficients[0]
            .clamp(0.05, 3.0)
    }
}

impl Rules {
    fn courses(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.course_sizes
            .iter()
            .scan(0, |start, size| Some(std::mem::replace(start, *start + size)..*start))
    }
}

/// The mean of the AUCs that exist, weighted by their students.
pub(super) fn mean_auc(courses: impl Iterator<Item = (Option<f64>, usize)>) -> f64 {
    let known = courses.filter_map(|(auc, size)| Some((auc? * size as f64, size as f64)));
    let (sum, students) =
        known.fold((0.0, 0.0), |(sum, all), (weighted, size)| (sum + weighted, all + size));
    if students > 0.0 { sum / students } else { 0.5 }
}

/// Whole courses are held out. Where one course is nearly all there is, its students are.
fn folds(data: &Dataset, rules: &Rules) -> Vec<Fold> {
    let largest = rules.course_sizes.iter().max().copied().unwrap_or(0);
    if largest * 10 > data.num_rows() * 9 {
        return stratified_folds(&data.labels, MAX_FOLDS, &mut random(rules.search.seed, 0));
    }
    let num_folds = rules.course_sizes.len().min(MAX_FOLDS);
    let fold = |number: usize| {
        let mut fold = Fold { training: Vec::new(), test: Vec::new() };
        for (course, rows) in rules.courses().enumerate() {
            (if course % num_folds == number { &mut fold.test } else { &mut fold.training })
                .extend(rows);
        }
        fold
    };
    (0..num_folds).map(fold).collect()
}

/// Where the selector can't run, the latest week stands in.
fn choose_weeks(data: &Dataset, rules: &Rules) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..data.num_rows());
    rows.shuffle(&mut random(rules.search.seed, 1));
    rows.truncate(MAX_SEARCH_ROWS);
    let weeks = Vec::from_iter(rules.first_week_column..data.columns.len());
    match selector::select(&data.with_rows(&rows).with_columns(&weeks), &rules.search) {
        Ok(selection) => selection.chosen.columns.iter().map(|&column| weeks[column]).collect(),
        Err(_) => vec![data.columns.len() - 1],
    }
}

fn num_outliers(data: &Dataset, share: f64) -> usize {
    (data.num_rows() as f64 * share) as usize
}

/// With hundreds of students and a noisy outcome, heavy regularisation wins.
fn tuning(num_rows: usize, seed: u64) -> Tuning {
    let min_leaf = (num_rows as f64 / 100.0).max(20.0);
    Tuning {
        seed,
        logistic_penalty: 80.0,
        forest: ForestTuning { trees: 60, min_leaf, max_depth: 8 },
        boosting: BoostingTuning { rounds: 100, rate: 0.04, min_leaf, max_depth: 2 },
        ..Tuning::default()
    }
}
