//! A list of rules, each the largest leaf of a C4.5 tree on the rows that no earlier rule covers.

use serde::{Deserialize, Serialize};

use super::shares;
use crate::learn::Dataset;
use crate::learn::c45::{Options, Rule, Tree};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    rules: Vec<(Tree, Rule)>,
    otherwise: Vec<f64>,
}

pub fn fit(data: &Dataset, options: &Options) -> Part {
    let (mut rest, mut rules) = (data.clone(), Vec::new());
    loop {
        let tree = Tree::fit(&rest, options);
        let paths = Vec::from_iter((0..rest.num_rows()).map(|row| tree.path(&rest.row(row))));
        let weight = |rule: &Rule| rule.class_weights.iter().sum::<f64>();
        let tested = paths.iter().filter(|path| !path.conditions.is_empty());
        let Some(rule) = tested.max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
            return Part { rules, otherwise: shares(rest.class_weights()) };
        };
        rest = rest.with_rows(&Vec::from_iter((0..paths.len()).filter(|&row| paths[row] != *rule)));
        rules.push((tree, rule.clone()));
    }
}

impl Part {
    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let met = self.rules.iter().find(|(tree, rule)| tree.path(row) == *rule);
        met.map_or(self.otherwise.clone(), |(_, rule)| shares(rule.class_weights.clone()))
    }
}
