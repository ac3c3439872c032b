//! Breiman's random forest, which averages its leaves' class shares.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::binary_tree::{BinaryTree, Limits, Objective};
use super::binned::bin_columns;
use super::{ForestTuning, shares};
use crate::learn::{Dataset, random};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    classes: usize,
    trees: Vec<BinaryTree>,
}

/// Gini impurity. The sums are the classes' weights. `CLASSES` is their number, which lets the
/// compiler unroll the loops over them, or 0 for any number.
struct Purity<'a, const CLASSES: usize> {
    data: &'a Dataset,
    weights: Vec<f64>,
}

pub fn fit(data: &Dataset, tuning: &ForestTuning, seed: u64) -> Forest {
    let trees = match data.classes.len() {
        2 => grow::<2>(data, tuning, seed),
        3 => grow::<3>(data, tuning, seed),
        _ => grow::<0>(data, tuning, seed),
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

fn grow<const CLASSES: usize>(data: &Dataset, tuning: &ForestTuning, seed: u64) -> Vec<BinaryTree> {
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
        let drawn = (0..num_rows as u32).filter(|&row| weights[row as usize] > 0.0);
        let mut rows = Vec::from_iter(drawn);
        let purity = Purity::<CLASSES> { data, weights };
        BinaryTree::grow(&columns, &mut rows, &purity, limits, &mut random)
    };
    (0..tuning.trees).into_par_iter().map(tree).collect()
}

impl<const CLASSES: usize> Objective for Purity<'_, CLASSES> {
    #[inline]
    fn num_sums(&self) -> usize {
        if CLASSES == 0 { self.data.classes.len() } else { CLASSES }
    }

    #[inline]
    fn add(&self, row: usize, sums: &mut [f64]) {
        sums[self.data.labels[row]] += self.weights[row];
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
