//! C4.5 (Quinlan's release 8), giving the trees that Weka's J48 gives.
//!
//! [`Tree::fit`] and [`CrossValidator`] run the same `Grower`. It keeps every node that it has
//! met, so the search pays only for the nodes that no earlier subset of columns led to.

mod case;
mod cross_validator;
mod decision_list;
mod encoded;
mod grower;
mod partition;
mod prune;
mod rules;
mod split;
mod svg;
#[cfg(test)]
mod tests;
mod tree;

pub use cross_validator::CrossValidator;
pub use decision_list::DecisionList;
pub use encoded::Encoded;
pub use rules::{Condition, Rule, Test};
pub use tree::Tree;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The least weight that two branches of a test must have. It is above 0.
    pub min_leaf: f64,
    /// The confidence of the pessimistic error, above 0 and at most 0.5. Lower prunes more.
    pub confidence: f64,
    pub prune: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { min_leaf: 2.0, confidence: 0.25, prune: true }
    }
}

/// Weights, gains and probabilities this close count as equal, so rounding never breaks a tie.
const TOLERANCE: f64 = 1e-6;

/// The index of the greatest weight; the first of equals.
pub fn heaviest(weights: &[f64]) -> usize {
    (1..weights.len())
        .fold(0, |best, next| if weights[next] > weights[best] + TOLERANCE { next } else { best })
}
