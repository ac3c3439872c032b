//! A Bayes network over discretised columns, whose shape comes from Cooper and Herskovits's K2.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::ln_gamma;

use super::discrete::Levels;
use super::{softmax, to_log_shares};
use crate::learn::Dataset;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BayesNet {
    log_priors: Vec<f64>,
    levels: Vec<Levels>,
    /// One for each of `levels`.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    /// Earlier nodes. The class is a parent of every node too.
    parents: Vec<usize>,
    /// Log probabilities, indexed by each parent's level (last first), the class and the level.
    table: Vec<f32>,
}

/// A node's table while its parents are being chosen.
struct Family {
    parents: Vec<usize>,
    weights: Vec<f64>,
    score: f64,
}

/// Besides the class.
const MAX_PARENTS: usize = 2;
const MAX_CELLS: usize = 1 << 14;
/// The weight that every cell of a table starts with.
const PRIOR: f64 = 0.5;

pub fn fit(data: &Dataset) -> BayesNet {
    let discretise = |column| Levels::new(data, column);
    let (levels, values): (Vec<_>, Vec<_>) =
        (0..data.columns.len()).into_par_iter().filter_map(discretise).unzip();
    let nodes = (0..levels.len()).into_par_iter().map(|node| search(data, &levels, &values, node));
    let mut log_priors = data.class_weights();
    to_log_shares(&mut log_priors, PRIOR);
    BayesNet { log_priors, nodes: nodes.collect(), levels }
}

impl BayesNet {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let values = Vec::from_iter(self.levels.iter().map(|levels| levels.of(row)));
        let mut logs = self.log_priors.clone();
        for ((node, levels), value) in self.nodes.iter().zip(&self.levels).zip(&values) {
            let parents = node.parents.iter().rev();
            let context = parents.fold(0, |sum, &at| sum * self.levels[at].count + values[at]);
            let by_class = node.table.chunks_exact(levels.count).skip(context * logs.len());
            logs.iter_mut().zip(by_class).for_each(|(log, table)| *log += f64::from(table[*value]));
        }
        softmax(logs)
    }
}

/// Adds the earlier node that raises the score most, for as long as one does.
fn search(data: &Dataset, levels: &[Levels], values: &[Vec<u32>], node: usize) -> Node {
    let count = levels[node].count;
    let own = data.labels.iter().zip(&values[node]);
    let mut cells = Vec::from_iter(own.map(|(label, &value)| label * count + value as usize));
    let mut weights = vec![0.0; data.classes.len() * count];
    cells.iter().zip(&data.weights).for_each(|(&cell, weight)| weights[cell] += weight);
    let mut family = Family { parents: Vec::new(), score: score(&weights, count), weights };
    while family.parents.len() < MAX_PARENTS {
        let size = family.weights.len();
        let with = |parent: usize| {
            let mut weights = vec![0.0; size * levels[parent].count];
            for ((cell, &value), weight) in cells.iter().zip(&values[parent]).zip(&data.weights) {
                weights[value as usize * size + cell] += weight;
            }
            let parents = [&family.parents[..], &[parent]].concat();
            Family { parents, score: score(&weights, count), weights }
        };
        let is_open = |parent: &usize| {
            !family.parents.contains(parent) && size * levels[*parent].count <= MAX_CELLS
        };
        let best = (0..node).filter(is_open).map(with).max_by(|a, b| a.score.total_cmp(&b.score));
        let Some(better) = best.filter(|best| best.score > family.score) else { break };
        let added = &values[better.parents[family.parents.len()]];
        cells.iter_mut().zip(added).for_each(|(cell, &value)| *cell += value as usize * size);
        family = better;
    }
    family.weights.chunks_exact_mut(count).for_each(|weights| to_log_shares(weights, PRIOR));
    Node { table: family.weights.iter().map(|&log| log as f32).collect(), parents: family.parents }
}

/// The logarithm of the chance of a node's values given its parents', under a Dirichlet prior.
fn score(weights: &[f64], levels: usize) -> f64 {
    let whole_prior = PRIOR * levels as f64;
    let (empty_cell, empty_context) = (ln_gamma(PRIOR), ln_gamma(whole_prior));
    let mut score = 0.0;
    for context in weights.chunks_exact(levels) {
        let total: f64 = context.iter().sum();
        if total > 0.0 {
            let filled = context.iter().filter(|&&weight| weight > 0.0);
            score += filled.map(|weight| ln_gamma(weight + PRIOR) - empty_cell).sum::<f64>();
            score += empty_context - ln_gamma(total + whole_prior);
        }
    }
    score
}
