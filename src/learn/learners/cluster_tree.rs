//! Clusters as a classifier: a tree names a row's cluster, and the cluster's outcomes answer.

use serde::{Deserialize, Serialize};

use super::shares;
use crate::learn::Dataset;
use crate::learn::c45::Tree;
use crate::learn::clusters::Clusters;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterTree {
    tree: Tree,
    /// Each cluster's class shares.
    outcomes: Vec<Vec<f64>>,
}

pub fn fit(data: &Dataset, clusters: usize) -> ClusterTree {
    let clusters = Clusters::find(data, clusters);
    let outcomes = clusters.class_weights(data).into_iter().map(shares).collect();
    ClusterTree { tree: clusters.tree, outcomes }
}

impl ClusterTree {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.outcomes[0].len()];
        for (chance, outcomes) in self.tree.probabilities(row).iter().zip(&self.outcomes) {
            totals.iter_mut().zip(outcomes).for_each(|(total, share)| *total += chance * share);
        }
        totals
    }
}
