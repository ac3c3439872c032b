//! Cross-validates subsets of a table's columns on fixed folds.

use super::case::{Case, Weighted, Whole};
use super::encoded::Encoded;
use super::grower::Grower;
use super::{heaviest, tree};
use crate::learn::validation::Fold;

/// Each subset reuses the work done for the earlier ones. The answers don't depend on that.
pub struct CrossValidator<'a> {
    table: &'a Encoded<'a>,
    folds: &'a [Fold],
    growers: Growers<'a>,
    bytes_per_fold: usize,
}

enum Growers<'a> {
    Whole(Vec<Grower<'a, Whole>>),
    Weighted(Vec<Grower<'a, Weighted>>),
}

impl<'a> CrossValidator<'a> {
    /// Between subsets, the work kept for reuse takes at most about `cache_bytes`.
    pub fn new(table: &'a Encoded<'a>, folds: &'a [Fold], cache_bytes: usize) -> Self {
        fn growers<'a, C: Case>(table: &'a Encoded<'a>, folds: &[Fold]) -> Vec<Grower<'a, C>> {
            folds.iter().map(|fold| Grower::new(table, fold.training.iter().copied())).collect()
        }
        let growers = match table.whole {
            true => Growers::Whole(growers(table, folds)),
            false => Growers::Weighted(growers(table, folds)),
        };
        Self { table, folds, growers, bytes_per_fold: cache_bytes / folds.len().max(1) }
    }

    /// The share of the weight that is classified correctly. `columns` is in ascending order.
    pub fn accuracy(&mut self, columns: &[usize]) -> f64 {
        let data = self.table.data;
        let (mut correct, mut total) = (0.0, 0.0);
        let mut score = |row: usize, class: usize| {
            correct += data.weights[row] * f64::from(class == data.labels[row]);
            total += data.weights[row];
        };
        for (index, fold) in self.folds.iter().enumerate() {
            match &mut self.growers {
                Growers::Whole(growers) => {
                    let grower = &mut growers[index];
                    let root = grower.grow(columns);
                    fold.test.iter().for_each(|&row| score(row, grower.classify(root, row)));
                    grower.trim(self.bytes_per_fold);
                }
                Growers::Weighted(growers) => {
                    let grower = &mut growers[index];
                    let root = grower.grow(columns);
                    let nodes = grower.export(root);
                    for &row in &fold.test {
                        let value = |column: usize| data.columns[column].values[row];
                        score(row, heaviest(&tree::probabilities(&nodes, &value)));
                    }
                    grower.trim(self.bytes_per_fold);
                }
            }
        }
        if total > 0.0 { correct / total } else { 0.0 }
    }
}
