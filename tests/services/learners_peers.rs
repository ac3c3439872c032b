//! Each learner beside Weka's, for the tests and the benchmark.

use serde_json::Value;
use weekwise::learn::Dataset;
use weekwise::learn::comparison::{Entrant, Mode, Predictions, Trial};
use weekwise::learn::learners::Learner;
use weekwise::learn::validation::Fold;

use crate::weka::Weka;

/// Weka's learners at their defaults. Its Bayes network then has only the class as a parent, so it
/// also runs with as many parents as ours.
pub const PEERS: [(Learner, &str); 8] = [
    (Learner::C45, "trees.J48"),
    (Learner::NaiveBayes, "bayes.NaiveBayes"),
    (Learner::Forest, "trees.RandomForest"),
    (Learner::Part, "rules.PART"),
    (Learner::BayesNet, "bayes.BayesNet"),
    (Learner::BayesNet, "bayes.BayesNet -Q weka.classifiers.bayes.net.search.local.K2 -- -P 3"),
    (Learner::Logistic, "functions.Logistic"),
    (Learner::Network, "functions.MultilayerPerceptron"),
];

/// Our accuracy may be this far below Weka's.
pub const MARGIN: f64 = 0.02;

/// A peer's predictions on the loaded table, and Weka's metrics for them.
pub fn evaluate(weka: &mut Weka, peer: &str, folds: &[Fold]) -> (Predictions, Value) {
    let list = |rows: &[usize]| Vec::from_iter(rows.iter().map(usize::to_string)).join(",");
    let folds = folds.iter().map(|fold| format!("{}/{}", list(&fold.training), list(&fold.test)));
    let mut answer: Value =
        weka.ask(&format!("evaluate {} {peer}", Vec::from_iter(folds).join(";")));
    (serde_json::from_value(answer["predictions"].take()).unwrap(), answer)
}

/// Ten folds. One cross-validation of a small table is good to only about 2 points, so it has more.
pub fn trial(data: &Dataset) -> Trial<'_> {
    let repeats = (1_000 / data.num_rows()).max(1);
    Trial { data, mode: Mode::CrossValidation { folds: 10 }, repeats, seed: 1 }
}

/// Our accuracy and Weka's on the same folds of the loaded table.
pub fn accuracies(weka: &mut Weka, data: &Dataset, (learner, peer): (Learner, &str)) -> (f64, f64) {
    let theirs = trial(data).score(|folds| evaluate(weka, peer, folds).0);
    (trial(data).test(&Entrant::new(learner, 1)).accuracy, theirs.accuracy)
}
