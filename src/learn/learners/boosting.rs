//! Gradient-boosted trees on the log loss, with Newton steps for leaves.

use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::binary_tree::{BinaryTree, Limits, Objective, rows_where};
use super::binned::bin_columns;
use super::{BoostingTuning, softmax, to_log_shares};
use crate::learn::{Dataset, random};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boosting {
    log_priors: Vec<f64>,
    /// Each class's trees. With two classes, the first needs none.
    trees: Vec<Vec<BinaryTree>>,
}

/// For each row: its weight, and its loss's downward slope and curvature in one class's score.
struct Loss {
    rows: Vec<[f64; 3]>,
    rate: f64,
}

/// Each tree sees this share of the rows, and each node this share of the columns.
const ROW_SHARE: f64 = 0.7;
const COLUMN_SHARE: f64 = 0.4;
/// The L2 penalty on a leaf's value.
const LEAF_PENALTY: f64 = 1.0;

pub fn fit(data: &Dataset, tuning: &BoostingTuning, seed: u64) -> Boosting {
    let (columns, classes) = (bin_columns(data), data.classes.len());
    let columns_tried = (columns.len() as f64 * COLUMN_SHARE).ceil() as usize;
    let limits = Limits { min_leaf: tuning.min_leaf, max_depth: tuning.max_depth, columns_tried };
    let mut log_priors = data.class_weights();
    to_log_shares(&mut log_priors, 0.5);
    let mut scores = Vec::from_iter(log_priors.iter().map(|&log| vec![log; data.num_rows()]));
    let mut trees = vec![Vec::new(); classes];
    let mut chances = vec![0.0; data.num_rows() * classes];
    for round in 0..tuning.rounds {
        for (row, chances) in chances.chunks_exact_mut(classes).enumerate() {
            chances.iter_mut().zip(&scores).for_each(|(log, scores)| *log = scores[row]);
            softmax(chances);
        }
        let each_class = scores.par_iter_mut().zip(&mut trees).enumerate();
        each_class.skip(usize::from(classes == 2)).for_each(|(class, (scores, trees))| {
            let mut random = random(seed, (round * classes + class) as u64);
            let derivatives = |row: usize| {
                let (chance, weight) = (chances[row * classes + class], data.weights[row]);
                let error = f64::from(data.labels[row] == class) - chance;
                [weight, weight * error, weight * chance * (1.0 - chance)]
            };
            let rows = (0..data.num_rows()).map(derivatives).collect();
            let loss = Loss { rows, rate: tuning.rate };
            let drawn = Vec::from_iter((0..data.num_rows()).map(|_| random.random_bool(ROW_SHARE)));
            let mut add_step = |rows: &[u32], step: &[f32]| {
                rows.iter().for_each(|&row| scores[row as usize] += f64::from(step[0]));
            };
            let mut rows = rows_where(drawn.len(), |row| drawn[row]);
            let tree =
                BinaryTree::grow(&columns, &mut rows, &loss, limits, &mut random, &mut add_step);
            // Only the rows that the tree didn't see have to find their leaves.
            for row in rows_where(drawn.len(), |row| !drawn[row]) {
                add_step(&[row], tree.leaf(|column| data.columns[column].values[row as usize]));
            }
            trees.push(tree);
        });
    }
    Boosting { log_priors, trees }
}

impl Boosting {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let step = |tree: &BinaryTree| f64::from(tree.leaf(|column| row[column])[0]);
        let classes = self.log_priors.iter().zip(&self.trees);
        softmax(Vec::from_iter(
            classes.map(|(log, trees)| log + trees.iter().map(step).sum::<f64>()),
        ))
    }
}

impl Objective for Loss {
    type Sums = [f64; 3];

    #[inline]
    fn zero(&self) -> [f64; 3] {
        [0.0; 3]
    }

    #[inline]
    fn adder(&self, row: usize) -> impl Fn(&mut [f64]) {
        let values = self.rows[row];
        move |sums| sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value)
    }

    #[inline]
    fn weight(&self, sums: &[f64]) -> f64 {
        sums[0]
    }

    #[inline]
    fn merit(&self, sums: &[f64]) -> f64 {
        sums[1] * sums[1] / (sums[2] + LEAF_PENALTY)
    }

    fn is_settled(&self, _sums: &[f64]) -> bool {
        false
    }

    fn leaf(&self, sums: &[f64], values: &mut Vec<f32>) {
        values.push((self.rate * sums[1] / (sums[2] + LEAF_PENALTY)) as f32);
    }
}
