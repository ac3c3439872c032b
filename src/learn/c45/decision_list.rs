//! Frank and Witten's PART: a list of rules, each the best leaf of a partial C4.5 tree on the rows
//! that the earlier rules left.

use serde::{Deserialize, Serialize};

use super::Options;
use super::case::{Case, Weighted, Whole};
use super::encoded::Encoded;
use super::grower::Grower;
use crate::learn::Dataset;

/// The last rule has no steps, so it covers every row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionList(Vec<ListRule>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ListRule {
    pub steps: Vec<Step>,
    pub class_shares: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    pub column: usize,
    /// None for a nominal column, whose values are its branches.
    pub threshold: Option<f64>,
    pub branch: usize,
    /// The share of the training weight that took the branch. So much of a missing value does too.
    pub share: f64,
}

impl DecisionList {
    /// The table needs a row with some weight.
    pub fn fit(data: &Dataset, options: &Options) -> Self {
        fn rules<C: Case>(table: &Encoded) -> Vec<ListRule> {
            let mut grower = Grower::<C>::new(table, 0..table.data.num_rows());
            std::iter::from_fn(|| grower.take_rule()).collect()
        }
        let table = Encoded::new(data, options);
        Self(if table.whole { rules::<Whole>(&table) } else { rules::<Weighted>(&table) })
    }

    pub fn probabilities(&self, row: &[f64]) -> Vec<f64> {
        let (mut totals, mut left) = (vec![0.0; self.0[0].class_shares.len()], 1.0);
        for rule in &self.0 {
            let covered = left * rule.coverage(|column| row[column]);
            totals.iter_mut().zip(&rule.class_shares).for_each(|(sum, it)| *sum += covered * it);
            left -= covered;
            if left == 0.0 {
                break;
            }
        }
        totals
    }
}

impl ListRule {
    /// How much of a row meets the rule: 0 or 1, unless values are missing.
    pub fn coverage(&self, value_in: impl Fn(usize) -> f64) -> f64 {
        let mut coverage = 1.0;
        for step in &self.steps {
            let value = value_in(step.column);
            if value.is_nan() {
                coverage *= step.share;
            } else if super::tree::branch(step.threshold, value) != step.branch {
                return 0.0;
            }
        }
        coverage
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Column;

    #[test]
    fn the_widest_pure_leaf_goes_first_and_a_missing_value_is_shared_out() {
        let column = Column::numeric("x", (0..40).map(f64::from).collect());
        let labels = (0..40).map(|x| usize::from((20..28).contains(&x))).collect();
        let data = Dataset::new(vec![column], labels, vec!["out".into(), "in".into()]);
        let list = DecisionList::fit(&data, &Options::default());
        let first = Step { column: 0, threshold: Some(19.0), branch: 0, share: 0.5 };
        assert_eq!((list.0.len(), &list.0[0].steps[..]), (3, &[first][..]));
        let chance = |x: f64| list.probabilities(&[x])[1];
        assert_eq!([19.0, 20.0, 27.0, 28.0].map(chance), [0.0, 1.0, 1.0, 0.0]);
        assert!((chance(f64::NAN) - 0.2).abs() < 1e-12);
    }
}
