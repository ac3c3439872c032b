//! Cross-validates subsets of a table's columns on fixed folds.

use super::case::{Case, Weighted, Whole};
use super::encoded::Encoded;
use super::grower::Grower;
use super::{heaviest, tree};
use crate::learn::validation::Fold;

/// Each subset reuses the work done for the earlier ones. The answers don't depend on that.
/// A subset lists its columns in ascending order.
pub struct CrossValidator<'a> {
    table: &'a Encoded<'a>,
    folds: &'a [Fold],
    growers: Vec<AnyGrower<'a>>,
    bytes_per_fold: usize,
}

enum AnyGrower<'a> {
    Whole(Grower<'a, Whole>),
    Weighted(Grower<'a, Weighted>),
}

impl<'a> CrossValidator<'a> {
    /// Between subsets, the work kept for reuse takes at most about `cache_bytes`.
    pub fn new(table: &'a Encoded<'a>, folds: &'a [Fold], cache_bytes: usize) -> Self {
        fn start<'a, C: Case>(table: &'a Encoded<'a>, fold: &Fold, limit: usize) -> Grower<'a, C> {
            let mut grower = Grower::new(table, fold.training.iter().copied());
            grower.reserve((limit / 4).clamp(8 << 10, 2 << 20));
            grower
        }
        let bytes_per_fold = cache_bytes / folds.len().max(1);
        let grower = |fold: &Fold| match table.whole {
            true => AnyGrower::Whole(start(table, fold, bytes_per_fold)),
            false => AnyGrower::Weighted(start(table, fold, bytes_per_fold)),
        };
        let growers = folds.iter().map(grower).collect();
        Self { table, folds, growers, bytes_per_fold }
    }

    /// The share of the weight that is classified correctly.
    pub fn accuracy(&mut self, columns: &[usize]) -> f64 {
        let data = self.table.data;
        let (mut correct, mut total) = (0.0, 0.0);
        for (index, fold) in self.folds.iter().enumerate() {
            if let AnyGrower::Whole(grower) = &mut self.growers[index] {
                let root = grower.grow(columns);
                let is_right = |&&row: &&usize| grower.classify(root, row) == data.labels[row];
                correct += fold.test.iter().filter(is_right).count() as f64;
                total += fold.test.len() as f64;
                grower.trim(self.bytes_per_fold);
                continue;
            }
            for (&row, probabilities) in fold.test.iter().zip(self.probabilities(index, columns)) {
                correct +=
                    data.weights[row] * f64::from(heaviest(&probabilities) == data.labels[row]);
                total += data.weights[row];
            }
        }
        if total > 0.0 { correct / total } else { 0.0 }
    }

    /// The class probabilities of one fold's test rows.
    pub fn probabilities(&mut self, fold: usize, columns: &[usize]) -> Vec<Vec<f64>> {
        fn grow<C: Case>(
            grower: &mut Grower<C>,
            columns: &[usize],
            limit: usize,
        ) -> Vec<tree::Node> {
            let root = grower.grow(columns);
            let nodes = grower.export(root);
            grower.trim(limit);
            nodes
        }
        let nodes = match &mut self.growers[fold] {
            AnyGrower::Whole(grower) => grow(grower, columns, self.bytes_per_fold),
            AnyGrower::Weighted(grower) => grow(grower, columns, self.bytes_per_fold),
        };
        let columns = &self.table.data.columns;
        let predict = |&row: &usize| tree::probabilities(&nodes, &|at| columns[at].values[row]);
        self.folds[fold].test.iter().map(predict).collect()
    }
}
