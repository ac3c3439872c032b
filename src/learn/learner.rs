//! The learners that can be compared, and their cross-validation.

use rayon::prelude::*;

use super::c45::{self, CrossValidator, Encoded};
use super::stats::Summary;
use super::validation::{Fold, Score, in_row_order, stratified_folds};
use super::{Dataset, random};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learner {
    C45,
}

/// Every learner meets the same folds.
#[derive(Clone, Copy, Debug)]
pub struct Protocol {
    pub folds: usize,
    pub repeats: usize,
    pub seed: u64,
}

impl Learner {
    pub const ALL: [Self; 1] = [Self::C45];

    pub fn name(self) -> &'static str {
        match self {
            Self::C45 => "c45",
        }
    }

    /// The mean score over the repeats. It calls `progress` after each.
    pub fn cross_validate(self, data: &Dataset, protocol: &Protocol, progress: &dyn Fn()) -> Score {
        let data = data.sorted();
        let repeat = |repeat: usize| {
            let mut random = random(protocol.seed, repeat as u64);
            let folds = stratified_folds(&data.labels, protocol.folds, &mut random);
            let score = Score::of(&data, &in_row_order(&folds, self.predict_folds(&data, &folds)));
            progress();
            score
        };
        let scores: Vec<Score> = (0..protocol.repeats).map(repeat).collect();
        Score {
            accuracy: Summary::of(scores.iter().map(|score| score.accuracy)).mean,
            auc: Summary::of(scores.iter().map(|score| score.auc)).mean,
        }
    }

    /// For each fold, the class probabilities of its test rows.
    fn predict_folds(self, data: &Dataset, folds: &[Fold]) -> Vec<Vec<Vec<f64>>> {
        match self {
            Self::C45 => {
                let table = Encoded::new(data, &c45::Options::default());
                let columns = Vec::from_iter(0..data.columns.len());
                let predict =
                    |fold| CrossValidator::new(&table, fold, 0).probabilities(0, &columns);
                folds.par_chunks(1).map(predict).collect()
            }
        }
    }
}
