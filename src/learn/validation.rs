//! Folds, and scores on rows that a model has not seen.

use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Dataset;
use super::c45::heaviest;
use super::stats::weighted_auc;

/// Row numbers, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub training: Vec<usize>,
    pub test: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Score {
    pub accuracy: f64,
    /// With many classes, the mean of each against the rest, weighted by its number of rows.
    pub auc: f64,
}

/// Why nothing can be learnt from a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unsuitable {
    #[error("there are no columns to learn from")]
    NoColumns,
    #[error("there are too few rows to learn from: {rows}, and at least {needed} are needed")]
    TooFewRows { rows: usize, needed: usize },
    #[error("there is only one class, {class:?}, so there is nothing to tell apart")]
    OneClass { class: String },
}

/// Checks that a table has columns, two classes and at least `needed` rows.
pub fn check_suitable(data: &Dataset, needed: usize) -> Result<(), Unsuitable> {
    if data.columns.is_empty() {
        return Err(Unsuitable::NoColumns);
    }
    if data.num_rows() < needed.max(1) {
        return Err(Unsuitable::TooFewRows { rows: data.num_rows(), needed });
    }
    if data.labels.iter().all(|&label| label == data.labels[0]) {
        return Err(Unsuitable::OneClass { class: data.classes[data.labels[0]].clone() });
    }
    Ok(())
}

/// Random folds that each have their share of every class. There are no more folds than rows.
pub fn stratified_folds(labels: &[usize], folds: usize, random: &mut impl Rng) -> Vec<Fold> {
    let folds = folds.min(labels.len());
    let mut fold_of = vec![0; labels.len()];
    for (row, fold) in shuffled_by_class(labels, random).into_iter().zip((0..folds).cycle()) {
        fold_of[row] = fold;
    }
    let fold = |fold| {
        let mut training = Vec::from_iter(0..labels.len());
        let test = training.extract_if(.., |row| fold_of[*row] == fold).collect();
        Fold { training, test }
    };
    (0..folds).map(fold).collect()
}

/// A random split in which both sides have their share of every class, and a row if there are two.
pub(super) fn stratified_split(
    labels: &[usize],
    training_share: f64,
    random: &mut impl Rng,
) -> Fold {
    let rows = labels.len();
    let wanted = ((rows as f64 * training_share).round() as usize).min(rows.max(1) - 1).max(1);
    let mut is_training = vec![false; rows];
    for (place, row) in shuffled_by_class(labels, random).into_iter().enumerate() {
        is_training[row] = place * wanted % rows < wanted;
    }
    let (training, test) = (0..rows).partition(|&row| is_training[row]);
    Fold { training, test }
}

/// Puts class probabilities, given fold by fold for the test rows, into the order of the rows.
pub(super) fn in_row_order(
    folds: &[Fold],
    by_fold: impl IntoIterator<Item = Vec<Vec<f64>>>,
) -> Vec<Vec<f64>> {
    let rows = folds.iter().flat_map(|fold| &fold.test);
    let mut all: Vec<_> = rows.zip(by_fold.into_iter().flatten()).collect();
    all.sort_unstable_by_key(|(row, _)| **row);
    all.into_iter().map(|(_, probabilities)| probabilities).collect()
}

impl Fold {
    /// Trains and tests on every row.
    pub fn whole(rows: usize) -> Self {
        Self { training: (0..rows).collect(), test: (0..rows).collect() }
    }
}

impl Score {
    /// Scores each row's class probabilities against its class.
    pub fn of(data: &Dataset, probabilities: &[Vec<f64>]) -> Self {
        let rows = probabilities.iter().zip(&data.labels).zip(&data.weights);
        let correct =
            rows.map(|((row, &label), weight)| weight * f64::from(heaviest(row) == label));
        let total: f64 = data.weights.iter().sum();
        let class_auc = |(class, weight): (usize, f64)| {
            let scores: Vec<f64> = probabilities.iter().map(|row| row[class]).collect();
            let positive: Vec<bool> = data.labels.iter().map(|&label| label == class).collect();
            weighted_auc(&scores, &positive, &data.weights).unwrap_or(0.5) * weight
        };
        let auc_sum: f64 = data.class_weights().into_iter().enumerate().map(class_auc).sum();
        Self {
            accuracy: correct.sum::<f64>() / total.max(f64::MIN_POSITIVE),
            auc: auc_sum / total.max(f64::MIN_POSITIVE),
        }
    }

    /// The score of always naming the largest class. It is not cross-validated: with balanced
    /// classes, a fold's training majority is its test minority, which would lower the bar.
    pub fn of_majority(data: &Dataset) -> Self {
        let weights = data.class_weights();
        let total: f64 = weights.iter().sum();
        Self { accuracy: weights[heaviest(&weights)] / total.max(f64::MIN_POSITIVE), auc: 0.5 }
    }
}

fn shuffled_by_class(labels: &[usize], random: &mut impl Rng) -> Vec<usize> {
    let mut order = Vec::from_iter(0..labels.len());
    order.shuffle(random);
    order.sort_by_key(|&row| labels[row]);
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_test_each_row_once_and_share_out_each_class() {
        let labels: Vec<usize> = (0..103).map(|row| usize::from(row % 5 == 0)).collect();
        let folds = stratified_folds(&labels, 10, &mut crate::learn::random(1, 0));
        for fold in &folds {
            assert!((2..=3).contains(&fold.test.iter().map(|&row| labels[row]).sum::<usize>()));
            assert!(fold.training.iter().all(|row| !fold.test.contains(row)));
        }
        let numbers = folds.iter().map(|f| f.test.iter().map(|&row| vec![row as f64]).collect());
        assert_eq!(in_row_order(&folds, numbers).concat(), Vec::from_iter((0..103).map(f64::from)));
    }

    #[test]
    fn a_split_shares_out_each_class_and_leaves_neither_side_empty() {
        let labels: Vec<usize> = (0..100).map(|row| usize::from(row % 5 == 0)).collect();
        let split = |share| stratified_split(&labels, share, &mut crate::learn::random(1, 0));
        let Fold { training, test } = split(0.6);
        assert_eq!((training.len(), test.iter().map(|&row| labels[row]).sum()), (60, 8));
        assert_eq!((split(0.001).training.len(), split(0.999).test.len()), (1, 1));
    }
}
