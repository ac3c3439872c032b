//! Breiman's random forest, which averages its leaves' class shares.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::binary_tree::{BinaryTree, Limits, Objective, rows_where};
use super::binned::bin_columns;
use super::{ForestTuning, shares};
use crate::learn::{Dataset, random};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    classes: usize,
    trees: Vec<BinaryTree>,
}

/// Gini impurity. The sums are the classes' weights.
struct Purity<'a, S> {
    zero: &'a S,
    labels: &'a [usize],
    weights: Vec<f64>,
}

pub fn fit(data: &Dataset, tuning: &ForestTuning, seed: u64) -> Forest {
    let trees = match data.classes.len() {
        2 => grow(data, tuning, seed, [0.0; 2]),
        3 => grow(data, tuning, seed, [0.0; 3]),
        4 => grow(data, tuning, seed, [0.0; 4]),
        classes => grow(data, tuning, seed, vec![0.0; classes]),
    };
    Forest { classes: data.classes.len(), trees }
}

impl Forest {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        for tree in &self.trees {
            for (total, &share) in totals.iter_mut().zip(tree.leaf(|column| row[column])) {
                *total += f64::from(share);
            }
        }
        shares(totals)
    }
}

fn grow<S>(data: &Dataset, tuning: &ForestTuning, seed: u64, zero: S) -> Vec<BinaryTree>
where
    S: AsRef<[f64]> + AsMut<[f64]> + Clone + Sync,
{
    let (columns, num_rows) = (bin_columns(data), data.num_rows());
    let columns_tried = (columns.len() as f64).sqrt().ceil() as usize;
    let limits = Limits { min_leaf: tuning.min_leaf, max_depth: tuning.max_depth, columns_tried };
    let tree = |tree: usize| {
        let mut random = random(seed, tree as u64);
        let mut weights = vec![0.0; num_rows];
        for _ in 0..num_rows {
            let row = random.random_range(0..num_rows);
            weights[row] += data.weights[row];
        }
        let mut rows = rows_where(num_rows, |row| weights[row] > 0.0);
        let purity = Purity { zero: &zero, labels: &data.labels, weights };
        BinaryTree::grow(&columns, &mut rows, &purity, limits, &mut random, &mut |_, _| ())
    };
    (0..tuning.trees).into_par_iter().map(tree).collect()
}

impl<S: AsRef<[f64]> + AsMut<[f64]> + Clone> Objective for Purity<'_, S> {
    type Sums = S;

    #[inline]
    fn zero(&self) -> S {
        self.zero.clone()
    }

    #[inline]
    fn adder(&self, row: usize) -> impl Fn(&mut [f64]) {
        let (label, weight) = (self.labels[row], self.weights[row]);
        move |sums| sums[label] += weight
    }

    #[inline]
    fn weight(&self, sums: &[f64]) -> f64 {
        sums.iter().sum()
    }

    #[inline]
    fn merit(&self, sums: &[f64]) -> f64 {
        sums.iter().map(|sum| sum * sum).sum::<f64>() / self.weight(sums)
    }

    fn is_settled(&self, sums: &[f64]) -> bool {
        sums.iter().filter(|&&sum| sum > 0.0).count() < 2
    }

    fn leaf(&self, sums: &[f64], values: &mut Vec<f32>) {
        let weight = self.weight(sums);
        values.extend(sums.iter().map(|sum| (sum / weight) as f32));
    }
}
