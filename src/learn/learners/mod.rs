//! Every learner behind one interface: [`Learner::fit`] makes a [`Model`].

mod bayes_net;
mod binary_tree;
mod binned;
mod boosting;
mod cluster_tree;
mod discrete;
mod forest;
mod naive_bayes;
mod network;
mod regression;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Dataset, c45};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Learner {
    C45,
    NaiveBayes,
    Forest,
    Part,
    BayesNet,
    Network,
    ClusterTree,
    Logistic,
    Boosting,
}

/// The defaults suit a table of unknown kind. A leaf's size is a total of row weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub seed: u64,
    /// For `c45` and `part`.
    pub tree: c45::Options,
    pub forest: ForestTuning,
    pub boosting: BoostingTuning,
    /// The L2 penalty on the coefficients of standardised columns, against the summed log loss.
    /// It is above 0.
    pub logistic_penalty: f64,
    /// For `cluster-tree`.
    pub clusters: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForestTuning {
    pub trees: usize,
    pub min_leaf: f64,
    pub max_depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoostingTuning {
    pub rounds: usize,
    pub rate: f64,
    pub min_leaf: f64,
    pub max_depth: usize,
}

/// What a learner learnt. It is plain data, and all its numbers are finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model(Fitted);

#[derive(Debug, thiserror::Error)]
#[error("there is no learner {0:?}; choose from {names}", names = Learner::ALL.map(Learner::name).join(", "))]
pub struct UnknownLearner(String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fitted {
    /// The classes' shares, where there was nothing to tell apart.
    Shares(Vec<f64>),
    C45(c45::Tree),
    NaiveBayes(naive_bayes::NaiveBayes),
    Forest(forest::Forest),
    Part(c45::DecisionList),
    BayesNet(bayes_net::BayesNet),
    Network(network::Network),
    ClusterTree(cluster_tree::ClusterTree),
    Logistic(regression::Regression),
    Boosting(boosting::Boosting),
}

impl Learner {
    pub const ALL: [Self; 9] = [
        Self::C45,
        Self::NaiveBayes,
        Self::Forest,
        Self::Part,
        Self::BayesNet,
        Self::Network,
        Self::ClusterTree,
        Self::Logistic,
        Self::Boosting,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::C45 => "c45",
            Self::NaiveBayes => "naive-bayes",
            Self::Forest => "forest",
            Self::Part => "part",
            Self::BayesNet => "bayes-net",
            Self::Network => "network",
            Self::ClusterTree => "cluster-tree",
            Self::Logistic => "logistic",
            Self::Boosting => "boosting",
        }
    }

    /// The model depends on neither the order of the rows nor the number of threads.
    pub fn fit(self, data: &Dataset, tuning: &Tuning) -> Model {
        let weights = data.class_weights();
        if data.columns.is_empty() || weights.iter().filter(|&&weight| weight > 0.0).count() < 2 {
            return Model(Fitted::Shares(shares(weights)));
        }
        let mut data = Cow::Borrowed(data);
        if data.weights.contains(&0.0) {
            let counted = (0..data.num_rows()).filter(|&row| data.weights[row] > 0.0);
            data = Cow::Owned(data.with_rows(&Vec::from_iter(counted)));
        }
        // Naive Bayes orders the rows itself, since a sorted copy would take most of its time.
        if self != Self::NaiveBayes {
            data = Cow::Owned(data.sorted());
        }
        let (data, seed) = (&*data, tuning.seed);
        Model(match self {
            Self::C45 => Fitted::C45(c45::Tree::fit(data, &tuning.tree)),
            Self::NaiveBayes => Fitted::NaiveBayes(naive_bayes::fit(data)),
            Self::Forest => Fitted::Forest(forest::fit(data, &tuning.forest, seed)),
            Self::Part => Fitted::Part(c45::DecisionList::fit(data, &tuning.tree)),
            Self::BayesNet => Fitted::BayesNet(bayes_net::fit(data)),
            Self::Network => Fitted::Network(network::fit(data, seed)),
            Self::ClusterTree => Fitted::ClusterTree(cluster_tree::fit(data, tuning.clusters)),
            Self::Logistic => Fitted::Logistic(regression::fit(data, tuning.logistic_penalty)),
            Self::Boosting => Fitted::Boosting(boosting::fit(data, &tuning.boosting, seed)),
        })
    }
}

impl Model {
    /// The probability of each class, for a row with a value for each column of the training table.
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        match &self.0 {
            Fitted::Shares(shares) => shares.clone(),
            Fitted::C45(model) => model.probabilities(row),
            Fitted::NaiveBayes(model) => model.probabilities(row),
            Fitted::Forest(model) => model.probabilities(row),
            Fitted::Part(model) => model.probabilities(row),
            Fitted::BayesNet(model) => model.probabilities(row),
            Fitted::Network(model) => model.probabilities(row),
            Fitted::ClusterTree(model) => model.probabilities(row),
            Fitted::Logistic(model) => model.probabilities(row),
            Fitted::Boosting(model) => model.probabilities(row),
        }
    }

    /// The probabilities of each row of a table.
    pub fn probabilities_in(&self, data: &Dataset) -> Vec<Vec<f64>> {
        (0..data.num_rows()).map(|row| self.probabilities(&data.row(row))).collect()
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            seed: 1,
            tree: c45::Options::default(),
            forest: ForestTuning { trees: 100, min_leaf: 1.0, max_depth: 64 },
            boosting: BoostingTuning { rounds: 100, rate: 0.08, min_leaf: 5.0, max_depth: 4 },
            logistic_penalty: 1.0,
            clusters: 2,
        }
    }
}

impl FromStr for Learner {
    type Err = UnknownLearner;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|learner| learner.name() == name);
        found.ok_or_else(|| UnknownLearner(name.to_owned()))
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

/// Weights scaled to a sum of 1. If there is no weight, the shares are equal.
pub(super) fn shares<W: AsMut<[f64]>>(mut weights: W) -> W {
    let all = weights.as_mut();
    let (total, equal) = (all.iter().sum::<f64>(), 1.0 / all.len() as f64);
    for weight in all {
        *weight = if total > 0.0 { *weight / total } else { equal };
    }
    weights
}

/// Probabilities in place of their logarithms, which are known up to a constant.
fn softmax<W: AsMut<[f64]>>(mut logs: W) -> W {
    let greatest = logs.as_mut().iter().copied().fold(f64::MIN, f64::max);
    logs.as_mut().iter_mut().for_each(|log| *log = (*log - greatest).exp());
    shares(logs)
}

/// Turns weights into the logarithms of their shares, with `prior` added so that none is zero.
fn to_log_shares(weights: &mut [f64], prior: f64) {
    let total = weights.iter().sum::<f64>() + prior * weights.len() as f64;
    weights.iter_mut().for_each(|weight| *weight = ((*weight + prior) / total).ln());
}
