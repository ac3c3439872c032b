//! Tests learners on the same rows, in the evaluation paper's three modes.

use rayon::prelude::*;

use super::c45::{CrossValidator, Encoded};
use super::learners::{Learner, Model, Tuning};
use super::metrics::{Metrics, Tally};
use super::validation::{Fold, stratified_folds, stratified_split};
use super::{Dataset, outliers, random};

/// A learner, and how it is to be trained.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub learner: Learner,
    pub tuning: Tuning,
    /// This many outliers leave the training rows. None ever leaves the test rows.
    pub dropped_outliers: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Mode {
    CrossValidation { folds: usize },
    Split { training_share: f64 },
    TrainingSet,
}

/// A way to test, which gives every entrant the same folds. These go by row number, so sort the
/// table first if its order is not to matter.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub data: &'a Dataset,
    pub mode: Mode,
    pub repeats: usize,
    pub seed: u64,
}

/// For each fold, the class probabilities of its test rows.
pub type Predictions = Vec<Vec<Vec<f64>>>;

impl Entrant {
    pub fn new(learner: Learner, seed: u64) -> Self {
        Self { learner, tuning: Tuning { seed, ..Tuning::default() }, dropped_outliers: 0 }
    }

    pub fn fit(&self, data: &Dataset) -> Model {
        match self.dropped_outliers {
            0 => self.learner.fit(data, &self.tuning),
            count => self.learner.fit(&outliers::without(data, count), &self.tuning),
        }
    }

    pub fn predict(&self, data: &Dataset, folds: &[Fold]) -> Predictions {
        if self.learner == Learner::C45 && self.dropped_outliers == 0 {
            // The folds can share one encoding, which takes longer to make than a tree does.
            let table = Encoded::new(data, &self.tuning.tree);
            let columns = Vec::from_iter(0..data.columns.len());
            let predict = |fold| CrossValidator::new(&table, fold, 0).probabilities(0, &columns);
            return folds.par_chunks(1).map(predict).collect();
        }
        let predict = |fold: &Fold| {
            self.fit(&data.with_rows(&fold.training)).probabilities_in(&data.with_rows(&fold.test))
        };
        folds.par_iter().map(predict).collect()
    }
}

impl Trial<'_> {
    pub fn folds(&self, repeat: usize) -> Vec<Fold> {
        let (labels, random) = (&self.data.labels, &mut random(self.seed, repeat as u64));
        match self.mode {
            Mode::CrossValidation { folds } => stratified_folds(labels, folds, random),
            Mode::Split { training_share } => {
                vec![stratified_split(labels, training_share, random)]
            }
            Mode::TrainingSet => vec![Fold::whole(labels.len())],
        }
    }

    pub fn fewest_training_rows(&self) -> usize {
        self.folds(0).iter().map(|fold| fold.training.len()).min().unwrap_or(0)
    }

    pub fn test(&self, entrant: &Entrant) -> Metrics {
        self.score(|folds| entrant.predict(self.data, folds))
    }

    /// The baseline that gives every row the whole table's class shares, and so its largest class.
    /// [`Score::of_majority`](super::validation::Score::of_majority) says why not each fold's.
    pub fn majority(&self) -> Metrics {
        let shares = super::learners::shares(self.data.class_weights());
        self.score(|folds| folds.iter().map(|it| vec![shares.clone(); it.test.len()]).collect())
    }

    /// Calls `predict` once for each repeat.
    pub fn score(&self, mut predict: impl FnMut(&[Fold]) -> Predictions) -> Metrics {
        let mut tally = Tally::new(self.data);
        for folds in (0..self.repeats).map(|repeat| self.folds(repeat)) {
            tally.add(&folds, predict(&folds));
        }
        tally.metrics()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::simulated;

    #[test]
    fn outliers_leave_only_the_training_rows() {
        let data = simulated::weekly_counts(100, 4, &mut random(1, 0));
        let data = simulated::planted(&data, &[0], 2.0, &mut random(1, 1));
        let trial =
            Trial { data: &data, mode: Mode::Split { training_share: 0.6 }, repeats: 1, seed: 1 };
        let plain = Entrant::new(Learner::Logistic, 1);
        let dropping = trial.test(&Entrant { dropped_outliers: 20, ..plain.clone() });
        assert_eq!(
            (trial.fewest_training_rows(), dropping.correct + dropping.incorrect),
            (60, 40.0)
        );
        assert_ne!(dropping.log_likelihood, trial.test(&plain).log_likelihood);
    }

    #[test]
    fn no_learner_finds_a_signal_in_chance_though_a_forest_fits_it() {
        let data = simulated::weekly_counts(1000, 5, &mut random(2, 0));
        let data = simulated::planted(&data, &[], 0.0, &mut random(2, 1));
        let trial = |mode| Trial { data: &data, mode, repeats: 1, seed: 1 };
        for learner in Learner::ALL {
            let auc = trial(Mode::CrossValidation { folds: 3 }).test(&Entrant::new(learner, 1)).auc;
            assert!(auc < 0.6, "{learner}: {auc}");
        }
        assert!(trial(Mode::TrainingSet).test(&Entrant::new(Learner::Forest, 1)).accuracy > 0.95);
    }
}
