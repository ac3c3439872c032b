//! Grows only as much of a tree as it takes to find a leaf that pruning would keep.

use super::{Grower, NONE};
use crate::learn::c45::TOLERANCE;
use crate::learn::c45::case::Case;
use crate::learn::c45::decision_list::{ListRule, Step};
use crate::learn::c45::partition::Fork;
use crate::learn::stats::entropy;

impl<C: Case> Grower<'_, C> {
    /// The rule of the heaviest leaf of a partial tree. The cases that it covers leave the grower.
    pub fn take_rule(&mut self) -> Option<ListRule> {
        if self.training_rows == 0 {
            return None;
        }
        let all_many_valued = self.start(&Vec::from_iter(0..self.table.columns.len()));
        let (leaf, steps) = self.best_leaf(0, 0, all_many_valued);
        let shares = self.class_weights_at(leaf).iter().map(|it| it / self.weight_at(leaf));
        let rule = ListRule { steps, class_shares: shares.collect() };

        self.trim(0);
        let columns = &self.table.data.columns;
        self.pruner.lists.cases.retain_mut(|case| {
            let coverage = rule.coverage(|column| columns[column].values[case.row()]);
            let left = case.weight().into() * (1.0 - coverage);
            *case = C::new(case.row(), left);
            left > 0.0
        });
        self.training_rows = self.pruner.lists.cases.len();
        self.trained_levels.iter_mut().for_each(Vec::clear);
        Some(rule)
    }

    /// The best leaf under a node, and the steps up from it. With no steps, the node is a leaf.
    fn best_leaf(&mut self, index: usize, first: usize, all_many: bool) -> (usize, Vec<Step>) {
        let (node, own) = (self.nodes[index], self.contenders.len());
        let split = (node.first_slot != NONE).then(|| self.branch_out(index, first, all_many));
        let Some((column, chosen)) = split.flatten() else {
            self.contenders.truncate(own);
            return (index, Vec::new());
        };
        let (encoded, chosen) =
            (&self.table.columns[column as usize], self.candidates[chosen as usize]);
        let children =
            chosen.first_child as usize..chosen.first_child as usize + encoded.branches();

        // The purest child is the likeliest to end soon. The first that stays a subtree ends the search.
        let mut order = Vec::from_iter(children.clone().filter(|&it| self.weight_at(it) > 0.0));
        let impurity = |child: usize| entropy(self.class_weights_at(child));
        order.sort_by(|&a, &b| impurity(a).total_cmp(&impurity(b)));
        let (mut best, mut most, mut all_leaves) = ((index, Vec::new()), 0.0, true);
        for child in order {
            let (leaf, mut steps) = self.best_leaf(child, own, all_many);
            all_leaves = steps.is_empty();
            if self.weight_at(leaf) > most + TOLERANCE {
                steps.push(Step {
                    column: column as usize,
                    threshold: encoded.threshold_value(chosen.threshold),
                    branch: child - children.start,
                    share: self.weight_at(child) / self.weight_at(index),
                });
                (best, most) = ((leaf, steps), self.weight_at(leaf));
            }
            if !all_leaves {
                break;
            }
        }
        self.contenders.truncate(own);
        if all_leaves {
            self.pruner.pending.extend(self.nodes[children].iter().map(|child| child.leaf));
            let fork = Fork { column, threshold: chosen.threshold };
            if self.pruner.join(fork, node.leaf, node.list()) == node.leaf {
                return (index, Vec::new());
            }
        }
        best
    }

    fn weight_at(&self, node: usize) -> f64 {
        self.pruner.get(self.nodes[node].leaf).weight
    }

    fn class_weights_at(&self, node: usize) -> &[f64] {
        self.pruner.class_weights(self.pruner.get(self.nodes[node].leaf))
    }
}
